"""Make the bundled modern senses: python -m metasense.trainer.glossary.supplement"""

from dataclasses import replace
from pathlib import Path

from metasense.store.format.modern import MODERN_FILE, write_supplement
from metasense.store.format.storage import BUNDLED_STORE, read_store
from metasense.trainer.glossary.teaching import checked_entries, taught_senses

GLOSSARY = Path(__file__).with_name("modern.csv")
#: A modern sense must not take an old use; chosen on the development sentences.
_WEIGHT = 0.25


def main() -> None:
    base = read_store(BUNDLED_STORE)
    entries, _ = checked_entries(GLOSSARY, base.space.inventory, with_base=True)
    entries = [replace(entry, weight=_WEIGHT * entry.weight) for entry in entries]
    added = taught_senses(entries, base, base.space.inventory, "cpu")
    about = {"origin": "Definitions and examples are model-written."}
    write_supplement(replace(added, about=about), MODERN_FILE)


if __name__ == "__main__":
    main()
