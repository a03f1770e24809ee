"""The sense inventory: which senses exist, what they are called, and how to find them."""

import operator
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Literal, get_args

import numpy as np

from metasense.store.errors import InputError, UnknownSenseError
from metasense.store.senses.dictionary import Dictionary
from metasense.store.senses.ili import ili_of, synset_of
from metasense.store.senses.meanings import meaning_by_key
from metasense.store.senses.row_groups import RowGroups
from metasense.store.senses.usage import offensive_keys

Pos = Literal["noun", "verb", "adj", "adv"]
PARTS_OF_SPEECH: tuple[Pos, ...] = get_args(Pos)
_SPELLINGS: dict[Pos, str] = {
    "noun": "noun n propn nn nns nnp nnps",
    "verb": "verb v aux vb vbd vbg vbn vbp vbz",
    "adj": "adj adjective a s j jj jjr jjs",
    "adv": "adv adverb r rb rbr rbs",
}
_POS_OF = {spelling: pos for pos, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_COLUMNS = ("keys", "forms", "parts_of_speech", "synsets", "numbers")
_NAME = re.compile(r"(.+)\.([nvasr])\.(\d{1,3})")
_SYNSET_ID = re.compile(r"(?:omw-en-)?(\d{8})-?([nvasr])")
_ILI = re.compile(r"i(\d{1,6})")
_ADJECTIVE_MARKER = re.compile(r"\((a|p|ip)\)")


def parse_pos(spelling: str) -> Pos:
    """Read a part of speech in our, WordNet's, the Universal or the Penn spelling."""
    try:
        return _POS_OF[str(spelling).strip().lower()]
    except KeyError:
        raise InputError(
            f"{spelling!r:.30} is not a part of speech that has senses. Use noun, verb, adj or adv."
        ) from None


def as_lemma(text: str) -> str:
    """Spell `text` as lemmas are spelled: lower case, with underscores for spaces."""
    return "_".join(text.lower().replace("’", "'").split())


@dataclass(frozen=True)
class Inventory:
    """Parallel columns with one row for each sense. A synset's first row holds its head word."""

    version: str
    keys: Sequence[str]
    #: The lemma as it is written, capitals included.
    forms: Sequence[str]
    #: Empty for a sense of which only the key is known.
    parts_of_speech: Sequence[Pos | Literal[""]]
    #: WordNet's offset and type. A sense from elsewhere is a synset of its own, named by its key.
    synsets: Sequence[str]
    #: The sense's rank among those of its lemma and part of speech, from 1.
    numbers: Sequence[int]
    #: (form, part of speech) to its base forms.
    irregular: Mapping[tuple[str, Pos], Sequence[str]]
    #: By key, other ways to write a sense's lemma.
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: So many of the last rows are the bundled modern senses, which no store holds.
    modern: int = 0
    #: None where the senses that are not a glossary's are WordNet 3.0's.
    dictionary: Dictionary | None = None

    def __post_init__(self) -> None:
        if len({len(getattr(self, column)) for column in _COLUMNS}) > 1:
            raise ValueError("the inventory's columns differ in length")

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def lemmas(self) -> list[str]:
        return [form if form.islower() else form.lower() for form in self.forms]

    @cached_property
    def key_to_row(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    def row_of_key(self, key: str) -> int:
        """For a glossary's own sense this needs no table of all the keys."""
        return self._own_rows[key] if key in self._own_rows else self.key_to_row[key]

    @cached_property
    def _own_rows(self) -> dict[str, int]:
        return {self.keys[row]: row for row in range(self.first_own, len(self))}

    @property
    def first_modern(self) -> int:
        return len(self) - self.modern

    def rows_shown(self, modern: bool) -> int:
        """So many of the first rows may be answers, to a request with or without `modern`."""
        return len(self) if modern else self.first_modern

    @cached_property
    def lemma_to_rows(self) -> RowGroups:
        """Every lemma's senses, by part of speech and then by sense number."""
        lemmas, aliased = list(self.lemmas), list[int]()
        for key, forms in self.aliases.items():
            row = self.row_of_key(key)
            others = {form.lower() for form in forms} - {self.lemmas[row]}
            lemmas += others
            aliased += [row] * len(others)
        rows = np.append(np.arange(len(self)), np.array(aliased, np.int64))
        unknown_last = self.pos_numbers % (len(PARTS_OF_SPEECH) + 1)
        return RowGroups(lemmas, rows, (np.array(self.numbers)[rows], unknown_last[rows]))

    @cached_property
    def synset_to_rows(self) -> RowGroups:
        return RowGroups(self.synsets, np.arange(len(self)))

    def prepare(self) -> None:
        """Make now the tables that answering a text needs."""
        _ = self.synset_to_rows, self.names_one_thing, self.is_proper_noun
        _ = self.is_offensive, self.meaning_rows

    def is_own(self, row: int) -> bool:
        """Whether the sense is a user's own rather than WordNet's."""
        return self.synsets[row] == self.keys[row]

    @cached_property
    def table_keys(self) -> Sequence[str]:
        """Each sense's key in the tables of meanings and usage labels, which use WordNet 3.0's."""
        if not self.dictionary:
            return self.keys
        linked = self.dictionary.wordnet_keys
        return [theirs or ours for ours, theirs in zip_longest(self.keys, linked)]

    def ili(self, synset: str) -> str | None:
        return self.dictionary.ilis.get(synset) if self.dictionary else ili_of(synset)

    def wordnet_synset(self, synset: str) -> str:
        """Return WordNet 3.0's id of a synset, with a satellite as an adjective, if it has one."""
        if not self.dictionary:
            return synset[:-1] + "a" if synset.endswith("-s") else synset
        ili = _ILI.fullmatch(self.ili(synset) or "")
        return (ili and synset_of(int(ili[1]))) or synset

    @cached_property
    def names_one_thing(self) -> np.ndarray:
        """Whether a name may carry the sense. Cook may be anyone; Abraham Lincoln may not."""
        marks, capitalised = np.zeros(len(self), bool), np.flatnonzero(self.has_capitals).tolist()
        marks[capitalised] = ["_" in self.forms[row] for row in capitalised]
        marks[self.first_own : self.first_modern] = True
        marks[self.first_modern :] = [not f.islower() for f in self.forms[self.first_modern :]]
        return marks

    @cached_property
    def has_capitals(self) -> np.ndarray:
        return np.fromiter(map(operator.ne, self.forms, self.lemmas), bool, len(self))

    @cached_property
    def is_proper_noun(self) -> np.ndarray:
        """Whether WordNet writes the sense with a capital."""
        return np.asarray(
            self.has_capitals & (self.pos_numbers == 0) & (np.arange(len(self)) < self.first_own)
        )

    @cached_property
    def is_offensive(self) -> np.ndarray:
        return np.fromiter(map(offensive_keys().__contains__, self.table_keys), bool, len(self))

    @cached_property
    def meaning_rows(self) -> np.ndarray:
        """For each sense, the row of the first sense of its meaning."""
        meaning_of, rows = meaning_by_key(), np.arange(len(self))
        joined = {*meaning_of, *meaning_of.values()}
        row_of = {key: row for row, key in enumerate(self.table_keys) if key in joined}
        for key, row in row_of.copy().items():
            # Where the store lacks a meaning's first sense, the next one stands for it.
            rows[row] = row_of.setdefault(meaning_of.get(key, key), row)
        return rows

    def space_row(self, row: int) -> int:
        """Return the sense's row in the sense space. Only another language's table differs."""
        return row

    def space_rows(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def neutral_synonym(self, row: int) -> int:
        """Return the row itself; or, if it is offensive, the first of its synset that is not."""
        if not self.is_offensive[row]:
            return row
        others = self.synset_to_rows[self.synsets[row]]
        return next((other for other in others if not self.is_offensive[other]), row)

    @cached_property
    def pos_numbers(self) -> np.ndarray:
        """Each sense's place in `PARTS_OF_SPEECH`, or -1."""
        numbers: dict[str, int] = {pos: at for at, pos in enumerate(PARTS_OF_SPEECH)} | {"": -1}
        return np.fromiter(map(numbers.__getitem__, self.parts_of_speech), np.int64, len(self))

    @cached_property
    def first_own(self) -> int:
        """WordNet's senses come first, and a user's own from this row on."""
        return bisect_left(range(len(self)), True, key=self.is_own)

    def select(self, rows: Sequence[int]) -> "Inventory":
        columns: dict[str, Any] = {c: [getattr(self, c)[row] for row in rows] for c in _COLUMNS}
        kept = self.aliases.keys() & columns["keys"]
        aliases = {key: self.aliases[key] for key in kept}
        return replace(self, aliases=aliases, dictionary=None, **columns)

    def extended(self, other: "Inventory", version: str) -> "Inventory":
        columns: dict[str, Any] = {c: [*getattr(self, c), *getattr(other, c)] for c in _COLUMNS}
        aliases = dict(self.aliases)
        for key, forms in other.aliases.items():
            aliases[key] = list(dict.fromkeys([*aliases.get(key, ()), *forms]))
        return replace(self, version=version, aliases=aliases, **columns)

    def senses(self, lemma: str, pos: str | None = None) -> list[int]:
        rows, parts = self.lemma_to_rows.rows(lemma), self.parts_of_speech
        return rows if pos is None else [row for row in rows if parts[row] == pos]

    def citation(self, row: int) -> str:
        """The lemma as an answer gives it."""
        return self.lemmas[row]

    def name(self, row: int) -> str:
        """The synset's name as NLTK writes it, such as `bank.n.01`."""
        synset = self.synsets[row]
        if self.dictionary or self.is_own(row):
            return synset
        head = self.synset_to_rows.rows(synset)[0]
        lemma, kind = self.lemmas[head], synset[-1]
        return f"{lemma}.{kind}.{self._number_in_name(head, kind):02}"

    def _number_in_name(self, row: int, kind: str) -> int:
        """NLTK counts a satellite adjective among its lemma's satellites alone."""
        if kind != "s":
            return self.numbers[row]
        others = self.senses(self.lemmas[row], "adj")
        heads = (other for other in others if not self.synsets[other].endswith("s"))
        number = self.numbers[row] - sum(self.numbers[other] < self.numbers[row] for other in heads)
        return number if self.synsets[row].endswith("s") else 0

    def resolve(self, key_or_name: str) -> int:
        """Find a sense by its key, a name, a synset's id, an ILI, or a key as others spell it."""
        if key_or_name in self.key_to_row:
            return self.key_to_row[key_or_name]
        wanted = _ADJECTIVE_MARKER.sub("", as_lemma(key_or_name))
        if self.dictionary:
            synset_id = self.dictionary.synset_by_ili.get(wanted, key_or_name)
            if synset_id in self.synset_to_rows:
                return self.synset_to_rows[synset_id][0]
            if wanted in self.table_keys:
                return self.table_keys.index(wanted)
        for key in (wanted, wanted.replace("%3:", "%5:")):
            if key in self.key_to_row:
                return self.key_to_row[key]
        if ili := _ILI.fullmatch(wanted):
            wanted = synset_of(int(ili[1])) or wanted
        if synset := _SYNSET_ID.fullmatch(wanted):
            # Other resources call a satellite an adjective.
            for kind in "as" if synset[2] in "as" else synset[2]:
                if rows := self.synset_to_rows.get(f"{synset[1]}-{kind}"):
                    return rows[0]
        lemma = wanted.partition("%")[0]
        if name := _NAME.fullmatch(wanted):
            lemma = name[1]
            for row in self.senses(lemma, parse_pos(name[2])):
                if self._number_in_name(row, name[2]) == int(name[3]) > 0:
                    return row
        keys = [self.keys[row] for row in self.senses(lemma) if row < self.first_modern]
        hint = (
            f"The keys of {lemma!r} are {', '.join(keys)}."
            if keys
            else "Give a key like bank%1:14:00::, a name like bank.n.01, or an id like 09213565-n."
        )
        raise UnknownSenseError(f"{self.version} has no sense {key_or_name[:100]!r}. {hint}")
