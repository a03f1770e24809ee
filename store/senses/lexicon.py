"""From words as they are written to the senses that they may carry."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos, as_lemma
from metasense.store.text.prose import Offsets, Prose, Token
from metasense.store.text.rules import TextRules
from metasense.store.text.version1 import WORD, tokens_as_written

_ENDINGS: dict[Pos, list[tuple[str, str]]] = {
    "noun": [
        *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
        *[("men", "man"), ("ies", "y")],
    ],
    "verb": [
        *[("s", ""), ("ies", "y"), ("es", "")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}
_ANY_ENDING = {pos: tuple(old for old, _ in rules) for pos, rules in _ENDINGS.items()}
_REMEMBERED_WORDS = 50_000


@dataclass(frozen=True)
class Phrase:
    """Tokens `first:last` of a text, which spell the lemmas of the senses in `rows`."""

    first: int
    last: int
    offsets: Offsets
    rows: tuple[int, ...]


def fold(text: str) -> str:
    """Spell `text` as a lemma, without its accents and invisible characters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).replace("‐", "-")
        text = "".join(c for c in letters if unicodedata.category(c) not in {"Mn", "Cf"})
    return as_lemma(text)


def regular_stems(form: str, pos: Pos) -> list[str]:
    """What WordNet's suffix rules make of `form`, whether or not those are words."""
    if form.endswith("ss") or not form.endswith(_ANY_ENDING[pos]):
        return []
    stems = (form.removesuffix(old) + new for old, new in _ENDINGS[pos] if form.endswith(old))
    return [stem for stem in stems if len(stem) > 1]


class Lexicon:
    def __init__(self, inventory: Inventory, rules: TextRules) -> None:
        self.rules = rules
        self.inventory = inventory
        self._phrase_lemmas: dict[str, list[str]] = defaultdict(list)
        self._openings: set[str] = set()
        for lemma in inventory.lemma_to_rows:
            if not lemma.isalnum() and len(words := WORD.findall(lemma)) > 1:
                self._phrase_lemmas[" ".join(words)].append(lemma)
                self._openings.update(" ".join(words[:at]) for at in range(1, len(words)))
        # A glossary may list "replica set" and not "set", which must inflect all the same.
        own = inventory.lemmas[inventory.first_own :]
        self._own_words = {word for lemma in own for word in WORD.findall(lemma)}
        self.candidates = lru_cache(_REMEMBERED_WORDS)(self._candidates)
        self._readings = lru_cache(_REMEMBERED_WORDS)(self._word_readings)

    def read(self, text: str) -> Prose:
        return self.rules.read(text)

    def _base_forms(self, form: str, pos: Pos) -> list[str]:
        """`form` itself and all that it may inflect: "saw" is both saw and see."""
        bases = self.inventory.irregular.get((form, pos)) or regular_stems(form, pos)
        return [base for base in dict.fromkeys([form, *bases]) if self.inventory.senses(base, pos)]

    def _candidates(self, written: str) -> tuple[int, ...]:
        """The senses of every lemma, of any part of speech, that `written` may be a form of."""
        form = fold(written)
        rows = self._word_senses(form)
        words = [word.span() for word in WORD.finditer(form)]
        for phrase in self._phrases_from(tokens_as_written(form.replace("_", " "), words), 0):
            if phrase.last == len(words):
                rows += phrase.rows
        bare = form.removesuffix("'s").strip(".'\"_,;:!?()[]“”‘")
        for respelled in (bare, f"{bare}.", bare.replace("-", "").replace("_", "")):
            rows = rows or self._word_senses(respelled)
        return tuple(dict.fromkeys(rows))

    def _word_senses(self, form: str) -> list[int]:
        return [
            row
            for pos in PARTS_OF_SPEECH
            for base in self._base_forms(form, pos)
            for row in self.inventory.senses(base, pos)
        ]

    def _word_readings(self, written: str) -> list[tuple[str, Pos | None]]:
        """A word as it stands, then each base form with the part of speech that it implies."""
        form = fold(written)
        inflected = [
            (base, pos)
            for pos in PARTS_OF_SPEECH[:2]
            for base in self._base_forms(form, pos)
            if base != form
        ]
        for pos in PARTS_OF_SPEECH[:2] if self._own_words else ():
            inflected += [(s, pos) for s in regular_stems(form, pos) if s in self._own_words]
        return [(form, None), *dict.fromkeys(inflected)]

    def phrases(self, tokens: Sequence[Token]) -> list[Phrase]:
        """Every run of words that spells a multiword lemma. Runs may overlap."""
        return [
            phrase for first in range(len(tokens)) for phrase in self._phrases_from(tokens, first)
        ]

    def _phrases_from(self, tokens: Sequence[Token], first: int) -> Iterator[Phrase]:
        paths: list[tuple[str, Pos | None]] = [("", None)]
        marks = set()
        for at in range(first, len(tokens)):
            _, end, form, gap = tokens[at]
            if at > first:
                if gap.count("\n") > 1 or gap == " - ":
                    return
                marks.add(gap.strip().replace("‐", "-").replace("‑", "-"))
            paths = [
                (f"{spelled} {base}".lstrip(), pos or implied)
                for spelled, pos in paths
                for base, implied in self._readings(form)
                if pos is None or implied in (None, pos)
            ]
            rows = [
                row
                for spelled, pos in paths
                for lemma in self._phrase_lemmas.get(spelled, ())
                if all(mark == "-" or mark in lemma for mark in marks)
                for row in self.inventory.senses(lemma, pos)
            ]
            if rows:
                yield Phrase(first, at + 1, (tokens[first].start, end), tuple(dict.fromkeys(rows)))
            if not (paths := [path for path in paths if path[0] in self._openings]):
                return
