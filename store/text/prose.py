"""A text as a reader sees it, with the way back to the text as it was sent."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

#: Start and exclusive end, in code points of the text as it was sent.
Offsets = tuple[int, int]


class Token(NamedTuple):
    """A word or a clitic."""

    start: int
    end: int
    #: Its spelling for the lexicon.
    form: str
    #: What stands between it and the token before it.
    gap: str


@dataclass(frozen=True)
class PlainText:
    """A respelled text. Its character i came from `source[starts[i]:ends[i]]`."""

    source: str
    text: str
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, source: str) -> "PlainText":
        places = np.arange(len(source) + 1)
        return cls(source, source, places[:-1], places[1:])


class Prose(Protocol):
    """One text under one version of the text rules."""

    @property
    def plain(self) -> PlainText:
        """What the encoder reads."""

    @property
    def sentence_starts(self) -> list[int]: ...

    @property
    def tokens(self) -> list[Token]: ...

    def spelling(self, start: int, end: int) -> str:
        """A span's spelling for the lexicon."""


class Role(Enum):
    """What a token's spelling alone says of whether it carries a sense."""

    FUNCTION_WORD = auto()
    #: Numerals and single letters are in WordNet, but in running text rarely mean its senses.
    SYMBOL = auto()
    #: A function word or a content word, as the sentence decides.
    EITHER = auto()
