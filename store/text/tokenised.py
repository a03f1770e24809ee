"""A text that its sender has already cut into tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from metasense.store.text.prose import Offsets, PlainText, Prose, Role, Token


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
        found, tokens, done = {token[:2]: token for token in self.prose.tokens}, [], 0
        for start, end in self.given:
            if any(map(str.isalnum, form := self.spelling(start, end))):
                gap = self.plain.source[done:start]
                tokens.append(
                    found.get((start, end)) or Token(start, end, form, gap, self.role(form))
                )
                done = end
        return tokens

    def spelling(self, start: int, end: int) -> str:
        return self.prose.spelling(start, end)

    def showing(self, spans: Sequence[Offsets]) -> Prose:
        return self.prose.showing(spans)
