"""A text as a reader sees it, with the way back to the text as it was sent."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple, Protocol

import numpy as np

#: Start and exclusive end, in code points of the text as it was sent.
Offsets = tuple[int, int]
#: A span of a document that a parser has found to be prose, and what it says.
Excerpt = tuple[int, int, str]

_CLITIC = r"(?:n['’]t|['’](?:s|ll|d|re|ve|m))(?![^\W_])"
# Combining accents, soft hyphens and joiners stay inside their word.
_LETTER = r"(?:[^\W_][\u0300-\u036f\u00ad\u200c\u200d\u2060]*)"
#: A word or a clitic of a lemma.
WORD = re.compile(
    rf"(?:[a-z]\.){{2,}}|{_CLITIC}|{_LETTER}(?:(?!{_CLITIC})['’]?{_LETTER})*", re.IGNORECASE
)


class Role(IntEnum):
    """What a token's spelling alone says of whether it carries a sense."""

    FUNCTION_WORD = auto()
    #: Numerals, single letters and code. Of their senses, only a glossary's are ever meant.
    SYMBOL = auto()
    #: A function word or a content word, as the sentence decides.
    EITHER = auto()
    #: A content word or a name.
    CONTENT = auto()


class Token(NamedTuple):
    """A word or a clitic."""

    start: int
    end: int
    #: Its spelling for the lexicon.
    form: str
    #: What stands between it and the token before it. A blank line parts two sentences.
    gap: str
    role: Role


@dataclass(frozen=True)
class PlainText:
    """A respelled text. Its character i came from `source[starts[i]:ends[i]]`."""

    source: str
    text: str
    starts: np.ndarray
    ends: np.ndarray
    #: The part of the source that it stands for, if that is not the whole.
    span: Offsets | None = None

    @classmethod
    def of(cls, source: str) -> "PlainText":
        places = np.arange(len(source) + 1)
        return cls(source, source, places[:-1], places[1:])

    @classmethod
    def of_excerpts(cls, source: str, excerpts: Sequence[Excerpt]) -> "PlainText":
        """An excerpt that is not as long as its span comes, all of it, from the whole span."""
        starts, ends = list[int](), list[int]()
        for start, end, text in excerpts:
            is_verbatim = len(text) == end - start
            starts += range(start, end) if is_verbatim else [start] * len(text)
            ends += range(start + 1, end + 1) if is_verbatim else [end] * len(text)
        text = "".join(text for _, _, text in excerpts)
        return cls(source, text, np.array(starts, np.int64), np.array(ends, np.int64))

    def part(self, start: int, end: int) -> "PlainText":
        """Return a slice of the text. Slices that meet have spans that meet."""
        first = int(self.starts[start]) if start else 0
        last = int(self.starts[end]) if end < len(self.text) else len(self.source)
        own = slice(start, end)
        return PlainText(
            self.source, self.text[own], self.starts[own], self.ends[own], (first, last)
        )

    def as_written(self) -> "PlainText":
        """Return the same part of the source, with nothing taken out."""
        start, end = self.span or (0, len(self.source))
        places = np.arange(start, end + 1)
        return PlainText(self.source, self.source[start:end], places[:-1], places[1:], (start, end))

    def rewritten(
        self, pattern: re.Pattern[str], rewrite: Callable[[re.Match[str]], str]
    ) -> "PlainText":
        """Like `pattern.sub`. What changes its length comes, all of it, from the whole match."""
        texts, starts, ends, done = [], [], [], 0
        for match in pattern.finditer(self.text):
            if (new := rewrite(match)) == match[0]:
                continue
            lo, hi = match.span()
            kept = slice(done, hi if len(new) == hi - lo else lo)
            texts += [self.text[done:lo], new]
            starts.append(self.starts[kept])
            ends.append(self.ends[kept])
            if new and len(new) != hi - lo:
                starts.append(np.full(len(new), self.starts[lo]))
                ends.append(np.full(len(new), self.ends[hi - 1] if hi > lo else self.starts[lo]))
            done = hi
        if not texts:
            return self
        return PlainText(
            self.source,
            "".join([*texts, self.text[done:]]),
            np.concatenate([*starts, self.starts[done:]]),
            np.concatenate([*ends, self.ends[done:]]),
            self.span,
        )

    def covering(self, start: int, end: int) -> str:
        """What became of a span of the source."""
        return self.text[self.ends.searchsorted(start, "right") : self.starts.searchsorted(end)]


class Vocabulary(Protocol):
    """What the text rules may ask of a lexicon. Inflected forms count as their lemmas do."""

    def has(self, word: str) -> bool: ...

    def has_in_lower_case(self, word: str) -> bool:
        """Whether it is an ordinary word, and not only a proper noun."""

    def has_in_capitals(self, word: str) -> bool: ...

    def has_phrase(self, *words: str) -> bool: ...


class Prose(Protocol):
    """One text, as the rules of its language read it."""

    @property
    def plain(self) -> PlainText:
        """What the encoder reads."""

    @property
    def sentence_starts(self) -> list[int]: ...

    @property
    def tokens(self) -> list[Token]: ...

    def spelling(self, start: int, end: int) -> str:
        """A span's spelling for the lexicon."""

    def showing(self, spans: Sequence[Offsets]) -> "Prose":
        """The same text, with its markup left in if one of the spans lies inside that."""
