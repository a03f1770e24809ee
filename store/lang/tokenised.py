"""A text that its sender has already cut into tokens."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from metasense.store.lang.prose import Offsets, PlainText, Prose, Role, Token


@dataclass(frozen=True)
class TokenisedProse:
    """It is read as `prose` is, but each given token stays one word."""

    prose: Prose
    given: Sequence[Offsets]
    role: Callable[[str], Role]

    @property
    def plain(self) -> PlainText:
        return self.prose.plain

    @property
    def sentence_starts(self) -> list[int]:
        return self.prose.sentence_starts

    @cached_property
    def tokens(self) -> list[Token]:
        own, tokens, done = self.prose.tokens, [], 0
        starts = [token.start for token in own]
        for start, end in self.given:
            if not any(map(str.isalnum, form := self.spelling(start, end))):
                continue
            gap, at = self.plain.source[done:start], bisect_right(starts, start) - 1
            around = own[at] if at >= 0 and start < own[at].end else None
            if around and around.start == start and end <= around.end:
                # Raw text reads the "ca" of "ca n't" as "can", and so does this.
                tokens.append(around._replace(end=end))
            elif around and around.start < start:
                tokens.append(Token(start, end, form, gap, Role.FUNCTION_WORD))
            else:
                tokens.append(Token(start, end, form, gap, self.role(form)))
            done = end
        return tokens

    def spelling(self, start: int, end: int) -> str:
        return self.prose.spelling(start, end)

    def showing(self, spans: Sequence[Offsets]) -> Prose:
        return self.prose.showing(spans)
