"""Plan the encoder's passes over a text, so that no word is ever cut off."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class WindowSizes:
    """All in word pieces."""

    #: Sentences share a window up to this length; 0 gives each its own.
    packed: int
    longest: int = 256
    #: Read on each side of an overlong sentence's window, and not kept.
    margin: int = 32


class Window(NamedTuple):
    """The encoder reads pieces `lo:hi`; the states of `keep_lo:keep_hi` are taken from it."""

    lo: int
    hi: int
    keep_lo: int
    keep_hi: int


def plan_windows(
    bounds: np.ndarray, sizes: WindowSizes, breaks: Container[int] = ()
) -> list[Window]:
    """Put whole sentences together as far as they fit, but never across one of `breaks`.

    Each piece is kept exactly once.
    """
    runs: list[list[int]] = []
    for lo, hi in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        if runs and lo not in breaks and hi - runs[-1][0] <= sizes.packed:
            runs[-1][1] = hi
        else:
            runs.append([lo, hi])
    windows = []
    for lo, hi in runs:
        step = hi - lo if hi - lo <= sizes.longest else sizes.longest - 2 * sizes.margin
        for first in range(lo, hi, step):
            last = min(first + step, hi)
            windows.append(
                Window(max(lo, first - sizes.margin), min(hi, last + sizes.margin), first, last)
            )
    return windows
