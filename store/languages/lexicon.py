"""From a language's words to the synsets that they may mean."""

import importlib.util
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from metasense.store.languages import prose
from metasense.store.languages.codes import wider_codes
from metasense.store.languages.wordnets import ForeignWordnet, synset_id
from metasense.store.senses.inventory import Inventory, Pos
from metasense.store.senses.lexicon import Lexicon
from metasense.store.text.rules import TextRules

Lemmatiser = Callable[[str], Sequence[str]]

_RULES = TextRules(prose.ForeignProse, prose.role, full_grammar=False)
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


class ForeignLexicon(Lexicon):
    inventory: ForeignInventory
    is_english = False
    fold = staticmethod(prose.fold)
    _word = prose.PART

    def __init__(self, inventory: ForeignInventory, lemmatiser: Lemmatiser | None) -> None:
        super().__init__(inventory, _RULES)
        self.lemmatiser = lemmatiser
        self._by_stem: dict[str, list[str]] = {}
        for lemma in inventory.lemma_to_rows:
            if "ぁ" <= lemma[-1:] <= "ん" and (stem := _STEM.fullmatch(lemma)):
                self._by_stem.setdefault(stem[1], []).append(lemma)

    def has(self, word: str) -> bool:
        form = self.fold(word)
        return form in self.inventory.lemma_to_rows or form in self._by_stem

    def _bases(self, written: str) -> list[str]:
        form = self.fold(written)
        if not form:
            return []
        bases = [form, *self._by_stem.get(form, ())]
        bases += map(self.fold, self.lemmatiser(written) if self.lemmatiser else ())
        if not any(base in self.inventory.lemma_to_rows for base in bases):
            bases += (form[at:] for at in range(1, 5) if _PROCLITICS.fullmatch(form, 0, at))
        return list(dict.fromkeys(bases))

    def _word_readings(self, written: str) -> list[tuple[str, Pos | None]]:
        return [(base, None) for base in self._bases(written)]

    def _candidates(self, written: str) -> tuple[int, ...]:
        rows = [row for base in self._bases(written) for row in self.inventory.senses(base)]
        if not rows and not written.isalnum() and len(tokens := self.read(written).tokens) > 1:
            whole = (p for p in self._phrases_from(tokens, 0) if len(p.tokens) == len(tokens))
            rows = [row for phrase in whole for row in phrase.rows]
        # Two of a form's lemmas may share a synset, which must not compete with itself.
        by_synset: dict[str, int] = {}
        for row in rows:
            by_synset.setdefault(self.inventory.synsets[row], row)
        return tuple(by_synset.values())
