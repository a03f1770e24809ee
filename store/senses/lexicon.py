"""From words as they are written to the senses that they may carry."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse

from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos, as_lemma
from metasense.store.text.closed_classes import PARTICLES, STAND_INS
from metasense.store.text.prose import WORD, Offsets, Prose, Role, Text, Token
from metasense.store.text.rules import ENGLISH_RULES, TextRules
from metasense.store.text.slips import slips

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
_LONGEST_LEMMA = 25


#: Tried only on a word that no other rule explains.
_RARE_ENDINGS: list[tuple[str, str, Pos]] = [
    *[(old, new, "noun") for old, new in [("sful", "ful"), ("esful", "ful"), ("a", "um")]],
    *[(old, new, "noun") for old, new in [("ae", "a"), ("ices", "ex"), ("es", "is"), ("oes", "o")]],
    *[(old, "y", "adj") for old in ("ier", "iest")],
    ("ied", "y", "verb"),
]
_DOUBLED = re.compile(r"([b-df-hj-np-tvz])\1(ed|ing|er|est)$")
#: A noun's first word takes the plural only before one of these, as in "mothers-in-law".
_AFTER_A_HEAD_NOUN = PARTICLES | {"of", "at", "to", "general", "martial", "laureate", "public"}
_MOST_WORDS_BEFORE_A_PARTICLE = 5


@dataclass(frozen=True)
class Phrase:
    """Tokens of a text that spell the lemmas of the senses in `rows`."""

    tokens: Sequence[int]
    #: One span; or two, for a verb and the particle that stands apart from it.
    spans: tuple[Offsets, ...]
    rows: tuple[int, ...]

    @property
    def offsets(self) -> Offsets:
        return self.spans[0]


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


def _words_of(term: str) -> list[Token]:
    tokens, done = [], 0
    for word in WORD.finditer(term):
        tokens.append(Token(*word.span(), word[0], term[done : word.start()], Role.CONTENT))
        done = word.end()
    return tokens


class Lexicon:
    #: Only then does it know every form of a word, and so can say that one is none.
    is_english = True
    fold = staticmethod(fold)
    _word = WORD

    def __init__(self, inventory: Inventory, rules: TextRules = ENGLISH_RULES) -> None:
        self.rules = rules
        self.inventory = inventory
        self._by_first_word: dict[str, list[str]] = defaultdict(list)
        for lemma in filterfalse(str.isalnum, inventory.lemma_to_rows):
            first = lemma.partition("_")[0]
            if not first.isalnum():
                first = match[0] if (match := self._word.search(lemma)) else first
            self._by_first_word[first].append(lemma)
        self._phrase_table = lru_cache(_REMEMBERED_WORDS)(self._phrases_opening_with)
        # A glossary may list "replica set" and not "set", which must inflect all the same.
        aliases = (form.lower() for forms in inventory.aliases.values() for form in forms)
        own = [*inventory.lemmas[inventory.first_own :], *aliases]
        self._own_words = {word for lemma in own for word in WORD.findall(lemma)}
        self.candidates = lru_cache(_REMEMBERED_WORDS)(self._candidates)
        self.misspelt = lru_cache(_REMEMBERED_WORDS)(self._senses_if_misspelt)
        self._plain_senses = lru_cache(_REMEMBERED_WORDS)(lambda w: self._word_senses(fold(w)))
        self._base_senses = lru_cache(_REMEMBERED_WORDS)(self._base_forms)
        self._may_go_on = lru_cache(_REMEMBERED_WORDS)(self._may_open_with)
        self._readings = lru_cache(_REMEMBERED_WORDS)(self._word_readings)

    def _phrases_opening_with(self, first: str) -> tuple[dict[str, list[str]], set[str]]:
        """Such lemmas by their words, and every run of words that opens one of them."""
        lemmas, openings = defaultdict(list), set[str]()
        for lemma in self._by_first_word.get(first, ()):
            plain = lemma.replace("_", "").isalpha() and lemma.isascii()
            words = " ".join(
                lemma.replace("_", " ").split() if plain else self._word.findall(lemma)
            )
            if " " in words:
                lemmas[words].append(lemma)
                while (words := words.rpartition(" ")[0]) and words not in openings:
                    openings.add(words)
        return dict(lemmas), openings

    def _may_open_with(self, first: str, second: str) -> bool:
        """A quick test that spares most words a search. It errs only towards yes."""
        return any(
            f"{opening} {base}" in table
            for opening, _ in self._readings(first)
            for table in self._phrase_table(opening.partition(" ")[0])
            for base, _ in self._readings(second)
        )

    def _is_opening(self, words: str) -> bool:
        return words in self._phrase_table(words.partition(" ")[0])[1]

    def read(self, text: Text) -> Prose:
        return self.rules.read(text, self)

    def senses(self, word: str, pos: Pos | None, modern: bool) -> list[int]:
        """A lemma's senses in dictionary order; for an inflected form, its base forms'."""
        inventory = self.inventory
        shown = inventory.rows_shown(modern)
        own = [row for row in inventory.senses(self.fold(word), pos) if row < shown]
        # "banks" is more likely a plural than the botanist.
        if any(row < inventory.first_modern and not inventory.is_proper_noun[row] for row in own):
            return own
        rows = (row for row in dict.fromkeys([*own, *self.candidates(word)]) if row < shown)
        return [row for row in rows if pos in (None, inventory.parts_of_speech[row])]

    def has(self, word: str) -> bool:
        return bool(self._plain_senses(word))

    def has_in_lower_case(self, word: str) -> bool:
        return any(self.inventory.forms[row].islower() for row in self._plain_senses(word))

    def has_in_capitals(self, word: str) -> bool:
        return any(self.inventory.forms[row] == word for row in self._plain_senses(word))

    def has_phrase(self, *words: str) -> bool:
        tokens = [Token(0, 0, word, "-", Role.CONTENT) for word in words]
        return any(len(phrase.tokens) == len(words) for phrase in self._phrases_from(tokens, 0))

    def _base_forms(self, form: str) -> list[tuple[str, Pos, list[int]]]:
        """`form` itself and all that it may inflect, with their senses: "saw" is saw and see."""
        inventory, found = self.inventory, []
        for pos in PARTS_OF_SPEECH:
            bases = inventory.irregular.get((form, pos)) or regular_stems(form, pos)
            for base in dict.fromkeys([form, *bases]):
                if rows := inventory.senses(base, pos):
                    found.append((base, pos, rows))
        return found

    def _candidates(self, written: str) -> tuple[int, ...]:
        """The senses of every lemma, of any part of speech, that `written` may be a form of."""
        form = fold(written)
        rows = self._word_senses(form)
        if not (form.isascii() and form.isalpha()):
            words = _words_of(form.replace("_", " "))
            for phrase in self._phrases_from(words, 0):
                if len(phrase.tokens) == len(words):
                    rows += phrase.rows
        bare = form.removesuffix("'s").strip(".'\"_,;:!?()[]“”‘")
        for respelled in (bare, f"{bare}.", bare.replace("-", "").replace("_", "")):
            rows = rows or self._word_senses(respelled)
        if self.rules.full_grammar and not rows and len(bare) < _LONGEST_LEMMA:
            rows = self._rare_senses(bare)
        return tuple(dict.fromkeys(rows))

    def _rare_senses(self, form: str) -> list[int]:
        """Of a rare inflection, or of a compound that WordNet writes apart, as it does "x-ray"."""
        bases = [
            (form.removesuffix(old) + new, pos)
            for old, new, pos in _RARE_ENDINGS
            if form.endswith(old) and len(form) > 4
        ]
        if doubled := _DOUBLED.search(form):
            bases.append(
                (form[: doubled.start() + 1], "adj" if doubled[2] in {"er", "est"} else "verb")
            )
        rows = [row for base, pos in bases for row in self.inventory.senses(base, pos)]
        for mark in "-_":
            parted = (f"{form[:at]}{mark}{form[at:]}" for at in range(1, len(form) - 1))
            rows = rows or [row for spelling in parted for row in self._word_senses(spelling)]
        return rows

    def _senses_if_misspelt(self, written: str) -> tuple[int, ...]:
        """Of the one word that a slip of the fingers would have turned into this unknown one."""
        if not (self.rules.full_grammar and written.islower() and written.isalpha()):
            return ()
        meant = {
            self.inventory.lemmas[rows[0]]: rows
            for rows in map(self._word_senses, slips(written))
            if rows and not self.inventory.is_offensive[rows].all()
        }
        return tuple(*meant.values()) if len(meant) == 1 else ()

    def _word_senses(self, form: str) -> list[int]:
        return [row for _, _, rows in self._base_senses(form) for row in rows]

    def _word_readings(self, written: str) -> list[tuple[str, Pos | None]]:
        """A word as it stands, then each base form with the part of speech that it implies."""
        form = fold(written)
        inflected = [
            (base, pos)
            for base, pos, _ in self._base_senses(form)
            if base != form and pos in PARTS_OF_SPEECH[:2]
        ]
        for pos in PARTS_OF_SPEECH[:2] if self._own_words else ():
            inflected += [(s, pos) for s in regular_stems(form, pos) if s in self._own_words]
        stand_ins = STAND_INS.get(form, ()) if self.rules.full_grammar else ()
        return [*((same, None) for same in (form, *stand_ins)), *dict.fromkeys(inflected)]

    def phrases(self, tokens: Sequence[Token], run: range | None = None) -> list[Phrase]:
        """Every run of words that spells a multiword lemma, and split verbs. They may overlap."""
        run = range(len(tokens)) if run is None else run
        found = [
            phrase
            for first in run
            if first + 1 < len(tokens)
            and self._may_go_on(tokens[first].form, tokens[first + 1].form)
            for phrase in self._phrases_from(tokens, first)
        ]
        return found + list(self._split_verbs(tokens, run)) if self.rules.full_grammar else found

    def _split_verbs(self, tokens: Sequence[Token], run: range) -> Iterator[Phrase]:
        for last in run:
            particle = tokens[last]
            if (form := particle.form.lower()) not in PARTICLES or particle.gap != " ":
                continue
            for first in range(last - 2, max(last - 2 - _MOST_WORDS_BEFORE_A_PARTICLE, -1), -1):
                if tokens[first + 1].gap.strip("-") not in {" ", ""}:
                    break
                rows = [
                    row
                    for base, pos in self._readings(tokens[first].form)
                    if pos != "noun"
                    for row in self.inventory.senses(f"{base}_{form}", "verb")
                ]
                if rows:
                    spans = tokens[first][:2], particle[:2]
                    yield Phrase((first, last), spans, tuple(dict.fromkeys(rows)))

    def _may_inflect(self, pos: Pos, tokens: Sequence[Token], first: int, at: int) -> bool:
        """In a noun it is the head that does, so "cuts rates" is no form of "cut rate"."""
        if pos == "verb":
            return at == first or tokens[at].gap == "-"
        following = tokens[at + 1].form.lower() if at + 1 < len(tokens) else ""
        return at > first or following in _AFTER_A_HEAD_NOUN

    def _phrases_from(self, tokens: Sequence[Token], first: int) -> Iterator[Phrase]:
        paths: list[tuple[str, Pos | None]] = [("", None)]
        marks, strict = set(), self.rules.full_grammar
        for at in range(first, len(tokens)):
            _, end, form, gap, _ = tokens[at]
            if at > first:
                if gap.count("\n") > 1 or gap == " - ":
                    return
                marks.add(gap.strip().replace("‐", "-").replace("‑", "-"))
            paths = [
                (f"{spelled} {base}".lstrip(), pos or implied)
                for spelled, pos in paths
                for base, implied in self._readings(form)
                if implied is None
                or (
                    pos is None and self._may_inflect(implied, tokens, first, at)
                    if strict
                    else pos in (None, implied)
                )
            ]
            rows = [
                row
                for spelled, pos in paths
                for lemma in self._phrase_table(spelled.partition(" ")[0])[0].get(spelled, ())
                if all(mark == "-" or mark in lemma for mark in marks)
                for row in self.inventory.senses(lemma, pos)
            ]
            if rows and at > first:
                span = tokens[first].start, end
                yield Phrase(range(first, at + 1), (span,), tuple(dict.fromkeys(rows)))
            if not (paths := [path for path in paths if self._is_opening(path[0])]):
                return
