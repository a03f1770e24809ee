"""Read the cues of SubRip and WebVTT subtitles."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_TIME = r"\d{1,3}(?::\d{1,2}){1,2}(?:[,.]\d{1,3})?"
_TIMING = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})")
#: The blocks of WebVTT that are not cues.
_NOT_A_CUE = re.compile(r"WEBVTT|NOTE\b|(?:STYLE|REGION)\s*$")


@dataclass
class Cue:
    #: The number of its line of times.
    line: int
    #: As the file writes them. Text that stands before the first cue has none.
    start: str | None = None
    end: str | None = None
    identifier: str | None = None
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def seconds(time: str) -> float:
    parts = time.replace(",", ".").split(":")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))


def _cues(lines: Iterable[str], is_webvtt: bool) -> Iterator[Cue]:
    cue, in_a_note = Cue(1), False
    # Whether the line before was blank, and whether the cue's last line followed a blank one.
    after_blank, last_stands_apart = True, False
    for number, line in enumerate(lines, 1):
        if timing := _TIMING.match(line):
            last = cue.lines[-1].strip() if cue.lines else ""
            named = last.isdecimal() or (is_webvtt and last_stands_apart and not after_blank)
            identifier = cue.lines.pop().strip() if last and named else None
            yield cue
            cue = Cue(number, timing[1], timing[2], identifier)
            in_a_note = last_stands_apart = False
        elif line.strip():
            if after_blank:
                in_a_note = is_webvtt and bool(_NOT_A_CUE.match(line))
            last_stands_apart = after_blank and not in_a_note
            if not in_a_note:
                cue.lines.append(line.rstrip("\n"))
        after_blank = not line.strip()
    yield cue


def read_cues(lines: Iterable[str], *, is_webvtt: bool) -> Iterator[Cue]:
    """Stray text joins the cue before it, so that a blank line inside a cue loses nothing."""
    return (cue for cue in _cues(lines, is_webvtt) if cue.lines)
