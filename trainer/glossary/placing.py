"""Place a glossary's senses in a trained store's space, through that store's projections."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.arrays import unit
from metasense.store.errors import ResourceError
from metasense.store.format.contents import Store
from metasense.store.io.files import sha256
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.lexicon import fold
from metasense.store.senses.space import SenseSpace, space_id
from metasense.store.senses.vectors import SenseVectors
from metasense.store.senses.wordnet import Synset, WordNet
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.uses import example_uses
from metasense.trainer.glossary.entries import Entry, read_glossary
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.building import kind_of
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

logger = logging.getLogger("metasense")


def _as_wordnet(entries: Sequence[Entry], base: Inventory) -> WordNet:
    ids, forms = (
        [entry.id for entry in entries],
        [entry.lemma.replace(" ", "_") for entry in entries],
    )
    # Spreadsheets capitalise every term; only inner capitals are taken to belong to it.
    forms = [fold(form) if form.istitle() or not form.isascii() else form for form in forms]
    seen: Counter[tuple[str, str]] = Counter()
    numbers = []
    for form, entry in zip(forms, entries, strict=True):
        seen[form.lower(), entry.pos] += 1
        numbers.append(len(base.senses(form.lower(), entry.pos)) + seen[form.lower(), entry.pos])
    parts = [entry.pos for entry in entries]
    inventory = Inventory("the glossary", ids, forms, parts, ids, numbers, base.irregular)
    synsets = [Synset(entry.id, 0, entry.definition, entry.examples, ()) for entry in entries]
    return WordNet(inventory, synsets, list(range(len(entries))), "", "")


class Placer:
    """Gives vectors to senses that a store never saw, from some of its kinds of source."""

    def __init__(self, base: Store, senses: WordNet, device: str) -> None:
        written = base.space.about["recipe"]["sources"]
        settings = [SourceSettings(**table) for table in written if "path" not in table]
        self._settings = [s for s in settings if Reads.RELATIVES not in kind_of(s).READS]
        reader = base.default_reader
        if reader is None or not self._reading(Reads.DEFINITIONS):
            raise ResourceError(
                "That store has no source that reads definitions. Use the bundled one."
            )
        self._space, self._senses, self.reader = base.space, senses, reader
        self.encoder = CorpusEncoder.of(reader, senses.inventory, device)
        self._inputs = SourceInputs(senses, self.encoder.cache, device, reader.standardiser)

    def _reading(self, what: Reads) -> list[SourceSettings]:
        return [settings for settings in self._settings if what in kind_of(settings).READS]

    def from_definitions(self) -> list[Source]:
        no_uses = SenseTotals(*np.empty((3, 0)))
        return [
            kind_of(s).build(self._inputs, s, no_uses) for s in self._reading(Reads.DEFINITIONS)
        ]

    def from_examples(self) -> list[Source]:
        senses = self._senses
        uses = example_uses(senses, self.encoder, ())
        if missed := sum(len(synset.examples) for synset in senses.synsets) - len(uses):
            logger.warning("%d examples do not hold their lemma, and are left out.", missed)
        totals = SenseTotals.of(uses.gold, uses.contexts.word)
        means = totals.sums / totals.counts[:, None]
        return [
            Source.of_rows(settings.label, totals.rows, means, len(senses.inventory))
            for settings in self._reading(Reads.USES)
            if len(uses)
        ]

    def project(self, sources: Sequence[Source]) -> np.ndarray:
        senses = np.arange(len(sources[0].index))
        total = np.zeros((len(senses), self._space.vectors.width), np.float32)
        for source in sources:
            record = self._space.sources[source.name]
            projected = unit(source.vectors - record.centre) @ record.projection.astype(np.float32)
            total += replace(source, vectors=projected).rows(senses)
        return unit(total)


def glossary_store(path: Path, base: Store, device: str, *, with_base: bool) -> Store:
    """A store of the glossary's senses, alone or after those of `base`, with all its readers."""
    entries, old = read_glossary(path), base.space
    kept = old.inventory if with_base else old.inventory.select([])
    for entry in entries:
        if entry.id in kept.key_to_row or entry.id in kept.synset_to_rows:
            raise ResourceError(
                f"{path}, line {entry.line}: the id {entry.id} is taken. Choose another."
            )
    glossary = _as_wordnet(entries, kept)
    placer = Placer(base, glossary, device)
    sources = placer.from_definitions() + placer.from_examples()
    had, records = {source.name: source.index >= 0 for source in sources}, {}
    for name, record in old.sources.items():
        before = np.unpackbits(record.coverage)[: len(kept)].astype(bool)
        added = had.get(name, np.zeros(len(entries), bool))
        records[name] = replace(record, coverage=np.packbits(np.append(before, added)))
    placed = placer.project(sources)
    definitions = {entry.id: entry.definition for entry in entries}
    if with_base:
        inventory = kept.extended(glossary.inventory, f"{kept.version} with a glossary")
        identity, vectors = old.id, old.vectors.extended(placed)
        definitions = {**old.definitions, **definitions}
    else:
        inventory, vectors = glossary.inventory, SenseVectors.exact(placed)
        identity = space_id(inventory, vectors, records)
    about = {**old.about, "glossary": {path.name: sha256(path)}}
    readers = {
        name: replace(reader.extended(inventory, len(kept)), space_id=identity)
        for name, reader in base.readers.items()
    }
    return Store(SenseSpace(identity, inventory, vectors, records, about, definitions), readers)
