"""Any language that has a lexicon, as a `Language` and a table of its lemmas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metasense.store.lang.east_asian import Chinese, Japanese
from metasense.store.lang.european import European, Russian
from metasense.store.lang.foreign_prose import PART, ForeignProse
from metasense.store.lang.language import BaseForm, Language
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.morphology import Morphology, Semitic
from metasense.store.lang.wordnets import ForeignWordnet
from metasense.store.senses.inventory import Inventory

_MORPHOLOGIES: dict[str, type[Morphology]] = {
    **dict.fromkeys(["de", "es", "fr", "it", "pt"], European),
    **dict.fromkeys(["ar", "he"], Semitic),
    "ru": Russian,
    "zh": Chinese,
    "ja": Japanese,
}
#: A word's place among the bundled lexicon's words for a synset is 0, 1 or 2. Otherwise it is one
#: of these: the lexicon lacks that synset, or has it and leaves this word out.
UNRANKED, LEFT_OUT = 3, 4


def morphology_of(code: str) -> Morphology:
    return _MORPHOLOGIES.get(code, Morphology)(code)


def _no_rows() -> np.ndarray:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class ForeignInventory(Inventory):
    """A row for each lemma of each synset, under the key of that synset's first neutral sense."""

    written: Sequence[str] = ()
    english_rows: np.ndarray = field(default_factory=_no_rows)
    proper: np.ndarray = field(default_factory=_no_rows)
    places: np.ndarray = field(default_factory=_no_rows)

    @classmethod
    def of(
        cls, wordnet: ForeignWordnet, english: Inventory, code: str, morphology: Morphology
    ) -> "ForeignInventory":
        rows, forms, written, places = [], [], [], []
        for own, members in english.synset_to_rows.items():
            synset, seen = english.wordnet_synset(own), set()
            ranked = min(len(wordnet.core.get(synset, ())), UNRANKED)
            for place, lemma in enumerate(wordnet.lemmas.get(synset, ())):
                found, cited = morphology.headword(lemma)
                if (form := morphology.fold(found)) and form not in seen:
                    seen.add(form)
                    rows.append(english.neutral_synonym(members[0]))
                    forms.append(form)
                    written.append(cited.replace(" ", "_"))
                    places.append(place if place < ranked else LEFT_OUT if ranked else UNRANKED)
        return cls(
            f"the lexicon of {code!r}",
            [english.keys[row] for row in rows],
            forms,
            [english.parts_of_speech[row] for row in rows],
            [english.synsets[row] for row in rows],
            [100 * place + english.numbers[row] for row, place in zip(rows, places, strict=True)],
            {},
            written=written,
            english_rows=np.array(rows, np.int64),
            # Letter case does not tell, in German or in a script that has none.
            proper=(english.is_proper_noun | english.names_one_thing)[rows],
            places=np.array(places, np.int8),
        )

    def space_row(self, row: int) -> int:
        return int(self.english_rows[row])

    def space_rows(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.english_rows[rows])

    def citation(self, row: int) -> str:
        return self.written[row]

    @cached_property
    def is_proper_noun(self) -> np.ndarray:
        return self.proper

    @cached_property
    def names_one_thing(self) -> np.ndarray:
        return np.asarray(self.proper & np.array(["_" in form for form in self.forms], bool))


def foreign_lexicon(
    wordnet: ForeignWordnet, english: Inventory, code: str, morphology: Morphology
) -> Lexicon:
    inventory, fold = ForeignInventory.of(wordnet, english, code, morphology), morphology.fold
    irregular = {fold(form): lemmas for form, lemmas in wordnet.irregular.items()}

    def is_word(written: str) -> bool:
        return (form := fold(written)) in inventory.lemma_to_rows or form in irregular

    def lemmatise(written: str, _: Inventory) -> Iterator[BaseForm]:
        readings = morphology.readings(written, is_word) if fold(written) else ()
        for base, pos in dict.fromkeys((fold(base), pos) for base, pos in readings):
            yield base, pos
            yield from ((fold(lemma), None) for lemma in irregular.get(base, ()))

    language = Language(
        code=code,
        read=lambda plain, _: ForeignProse(plain, morphology, is_word),
        role=morphology.role,
        fold=fold,
        word=PART,
        lemmatise=lemmatise,
        cite=morphology.cite,
        prefixes=morphology.prefixes,
    )
    return Lexicon(inventory, language)
