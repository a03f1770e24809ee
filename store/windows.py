"""Plan the encoder's passes over a text, so that no word is ever cut off."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.pieces import Pieces

LONGEST_WINDOW = 256
#: Pieces on each side of an overlong sentence's window that serve only as context.
MARGIN = 32


@dataclass(frozen=True)
class Window:
    """The encoder reads pieces `lo:hi`; the states of `keep_lo:keep_hi` are taken from it."""

    lo: int
    hi: int
    keep_lo: int
    keep_hi: int


def sentence_bounds(pieces: Pieces, sentence_starts: Sequence[int]) -> np.ndarray:
    """Rising piece indices from 0 to the end, with a sentence between each two."""
    firsts = np.searchsorted(pieces.starts, np.array(sentence_starts, np.int64))
    return np.unique(np.concatenate([[0], firsts, [len(pieces)]]))


def plan_windows(bounds: np.ndarray, packed_pieces: int) -> list[Window]:
    """Put whole sentences together up to `packed_pieces`. Each piece is kept exactly once."""
    runs: list[list[int]] = []
    for lo, hi in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        if runs and hi - runs[-1][0] <= packed_pieces:
            runs[-1][1] = hi
        else:
            runs.append([lo, hi])
    windows = []
    for lo, hi in runs:
        step = hi - lo if hi - lo <= LONGEST_WINDOW else LONGEST_WINDOW - 2 * MARGIN
        for first in range(lo, hi, step):
            last = min(first + step, hi)
            windows.append(Window(max(lo, first - MARGIN), min(hi, last + MARGIN), first, last))
    return windows
