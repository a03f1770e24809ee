"""Stage 1: take a text's markup out, cut it into bounded parts, and find their words."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil

from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.markup import without_markup
from metasense.store.lang.prose import Offsets, PlainText, Prose
from metasense.store.lang.tokenised import TokenisedProse
from metasense.store.pipeline.request import check_text

#: The later stages hold about so many characters at a time, however long a text is.
CHARACTERS_IN_A_BATCH = 50_000
_REACH_FOR_A_BREAK = 5000
#: The places to cut a long text, from the best to the worst.
_BREAKS = [re.compile(r"\n[ \t\r]{0,9}\n"), re.compile(r"[.!?。][\"”’]?\s"), re.compile(r"\s")]


def _cut_near(text: str, at: int) -> int:
    found = (pattern.search(text, at, at + _REACH_FOR_A_BREAK) for pattern in _BREAKS)
    return next((match.end() for match in found if match), at)


def _parts(plain: PlainText) -> list[PlainText]:
    """The parts are of about one length, so that the last is not taken for a short text."""
    size = len(plain.text)
    if (count := ceil(size / CHARACTERS_IN_A_BATCH)) < 2:
        return [plain]
    cuts = (_cut_near(plain.text, size * at // count) for at in range(1, count))
    return [plain.part(*ends) for ends in pairwise([0, *cuts, size])]


class TextParts:
    """One text in parts. A part is tokenised when it is first needed."""

    def __init__(self, text: str | PlainText | Sequence[str], lexicon: Lexicon) -> None:
        #: The spans of the tokens that the caller gave, in their text joined by spaces.
        self.given_tokens: list[Offsets] | None = None
        if isinstance(text, list | tuple):
            for token in text:
                check_text("each token", token)
            starts = accumulate((len(token) + 1 for token in text), initial=0)
            self.given_tokens = [(start, after - 1) for start, after in pairwise(starts)]
            text = " ".join(text)
        if not isinstance(text, PlainText):
            check_text("text", text)
            text = without_markup(str(text))
        self.source, self.plain_text = text.source, text.text
        self._lexicon, self._parts = lexicon, _parts(text)
        self._starts = [part.span[0] if part.span else 0 for part in self._parts]
        self._kept: dict[int, Prose] = {}

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, at: int) -> Prose:
        """Tokenise a part and keep it, for targets that may point at it again."""
        if at not in self._kept:
            self._kept[at] = self._read(at)
        return self._kept[at]

    def __iter__(self) -> Iterator[Prose]:
        """Tokenise each part in turn, and keep none."""
        return map(self._read, range(len(self)))

    def holding(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _read(self, at: int) -> Prose:
        language = self._lexicon.language
        prose = language.read(self._parts[at], self._lexicon)
        if self.given_tokens is None:
            return prose
        own = [span for span in self.given_tokens if self.holding(span[0]) == at]
        return TokenisedProse(prose, own, language.role)
