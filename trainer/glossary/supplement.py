"""Place the modern senses, which WordNet 3.0 lacks, in a store's space."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.arrays import unit
from metasense.store.format.contents import Store
from metasense.store.senses.space import SenseSpace
from metasense.trainer.glossary.teaching import checked_entries, taught_senses

GLOSSARY = Path(__file__).with_name("modern.csv")
#: A modern sense must not take an old use; chosen on the development sets.
_WEIGHT = 0.25
#: A name needs less holding back, since its capital already keeps it from most old uses.
_NAME_WEIGHT = 0.5


def modern_senses(base: Store, device: str) -> SenseSpace:
    entries, _ = checked_entries(GLOSSARY, base.space.inventory, with_base=True)
    entries = [
        replace(entry, weight=entry.weight * (_WEIGHT if entry.lemma.islower() else _NAME_WEIGHT))
        for entry in entries
    ]
    added = taught_senses(entries, base, base.space.inventory, device)
    # Unlike a spreadsheet's, this glossary's capitals are meant: they mark names.
    forms = [entry.lemma.replace(" ", "_") for entry in entries]
    # Each example was read by two readers. Their mean serves any, and halves the file.
    taught = {
        key: replace(sense, queries=unit(np.add(*np.split(sense.queries, 2))))
        for key, sense in added.taught.items()
    }
    return replace(
        added,
        taught=taught,
        inventory=replace(added.inventory, forms=forms),
        about={"origin": "Definitions and examples are model-written."},
    )
