"""Any language that has a wordnet, as a `Language` and a table of its lemmas."""

import importlib.util
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metasense.store.lang import foreign_prose as prose
from metasense.store.lang.codes import wider_codes
from metasense.store.lang.language import BaseForm, Language
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.wordnets import ForeignWordnet, synset_id
from metasense.store.senses.inventory import Inventory

Lemmatiser = Callable[[str], Sequence[str]]

#: A Japanese verb or adjective inflects in its last kana, so it is known by what comes before.
_STEM = re.compile(r"(.*[\u4e00-\u9fff][ぁ-ん]{0,2})[うくぐすつぬぶむるい]")
#: The article, conjunctions and prepositions that Arabic and Hebrew write onto a word.
_PROCLITICS = re.compile(r"[وف]?(?:[بك]?ال|لل|[بلك])?|[וש]?[הבלכמ]?")


@dataclass(frozen=True)
class ForeignInventory(Inventory):
    """A row for each lemma of each synset, under the key of that synset's first neutral sense."""

    written: Sequence[str] = ()
    english_rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    proper: np.ndarray = field(default_factory=lambda: np.empty(0, bool))

    @classmethod
    def of(cls, wordnet: ForeignWordnet, english: Inventory, code: str) -> "ForeignInventory":
        senses = [
            (english.neutral_synonym(rows[0]), lemma)
            for synset, rows in english.synset_to_rows.items()
            for lemma in wordnet.lemmas.get(synset_id(synset), ())
        ]
        rows = [row for row, _ in senses]
        return cls(
            f"the wordnet of {code!r}",
            [english.keys[row] for row in rows],
            [prose.fold(lemma) for _, lemma in senses],
            [english.parts_of_speech[row] for row in rows],
            [english.synsets[row] for row in rows],
            [english.numbers[row] for row in rows],
            {},
            written=[lemma.replace(" ", "_") for _, lemma in senses],
            english_rows=np.array(rows, np.int64),
            # Letter case does not tell, in German or in a script that has none.
            proper=english.is_proper_noun[rows],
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


def has_languages_extra() -> bool:
    return importlib.util.find_spec("simplemma") is not None


def lemmatiser_of(code: str) -> Lemmatiser | None:
    if not has_languages_extra():
        return None
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if not (known := [wider for wider in wider_codes(code) if wider in SUPPORTED_LANGUAGES]):
        return None
    simplemma.lemmatize("a", known[0])  # Loads its dictionary.
    return lambda word: [
        simplemma.lemmatize(spelling, known[0]) for spelling in dict.fromkeys([word, word.lower()])
    ]


def foreign_lexicon(
    wordnet: ForeignWordnet, english: Inventory, code: str, lemmatiser: Lemmatiser | None
) -> Lexicon:
    inventory = ForeignInventory.of(wordnet, english, code)
    by_stem: dict[str, list[str]] = {}
    for lemma in inventory.lemma_to_rows:
        if "ぁ" <= lemma[-1:] <= "ん" and (stem := _STEM.fullmatch(lemma)):
            by_stem.setdefault(stem[1], []).append(lemma)

    def is_word(written: str) -> bool:
        form = prose.fold(written)
        return form in inventory.lemma_to_rows or form in by_stem

    def lemmatise(written: str, _: Inventory) -> Iterator[BaseForm]:
        if not (form := prose.fold(written)):
            return
        bases = [form, *by_stem.get(form, ())]
        bases += map(prose.fold, lemmatiser(written) if lemmatiser else ())
        if not any(base in inventory.lemma_to_rows for base in bases):
            bases += (form[at:] for at in range(1, 5) if _PROCLITICS.fullmatch(form, 0, at))
        yield from ((base, None) for base in dict.fromkeys(bases))

    language = Language(
        code=code,
        read=lambda plain, _: prose.ForeignProse(plain, is_word),
        role=prose.role,
        fold=prose.fold,
        word=prose.PART,
        lemmatise=lemmatise,
    )
    return Lexicon(inventory, language)
