"""Each sense's words in one language, best first."""

from collections.abc import Mapping, Sequence

from metasense.store.lang.codes import ENGLISH_CODE
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.usage import offensive_translations


class Translations:
    def __init__(
        self, inventory: Inventory, code: str, lemmas: Mapping[str, Sequence[str]]
    ) -> None:
        self._inventory, self._code, self._lemmas = inventory, code, lemmas
        self._slurs = offensive_translations(code)

    def _of_synset(self, row: int) -> list[str]:
        """A neutral synset is given no slur."""
        inventory, synset = self._inventory, self._inventory.synsets[row]
        if self._code == ENGLISH_CODE:
            rows = inventory.synset_to_rows[synset]
            neutral = (one for one in rows if inventory.neutral_synonym(one) == one)
            return [inventory.forms[one].replace("_", " ") for one in neutral]
        words = self._lemmas.get(inventory.wordnet_synset(synset), ())
        return [
            word for word in words if (inventory.wordnet_synset(synset), word) not in self._slurs
        ]

    def __call__(self, row: int) -> list[str]:
        """A sense whose synset has no word takes those of another sense of its meaning."""
        inventory = self._inventory
        if words := self._of_synset(row):
            return words
        meanings, others = inventory.meaning_rows, inventory.senses(inventory.lemmas[row])
        kin = (other for other in others if meanings[other] == meanings[row])
        return next(filter(None, map(self._of_synset, kin)), [])
