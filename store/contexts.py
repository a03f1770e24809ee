"""Text and spans in, context vectors out: the one path that training and serving share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np

from metasense.store.errors import InputError
from metasense.store.pieces import PieceCutter
from metasense.store.text import Span, sentence_starts
from metasense.store.windows import Window, plan_windows, sentence_bounds

Encode = Callable[[Sequence[np.ndarray]], Iterable[np.ndarray]]


@dataclass(frozen=True)
class Reading:
    """How a store reads text. It must be the same in training and in serving."""

    #: One weight for each layer that the encoder returns.
    layer_weights: tuple[float, ...]
    #: Sentences share a window up to this many pieces; 0 gives each its own.
    packed_pieces: int = 128
    #: The topic vector averages a span's window and this many on each side.
    topic_reach: int = 0


@dataclass(frozen=True)
class Contexts:
    """Three (spans, width) arrays: means over each span, its sentence and its surroundings."""

    word: np.ndarray
    sentence: np.ndarray
    topic: np.ndarray

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, which: np.ndarray | slice) -> "Contexts":
        return Contexts(self.word[which], self.sentence[which], self.topic[which])

    @staticmethod
    def join(parts: Sequence["Contexts"]) -> "Contexts":
        names = [field.name for field in fields(Contexts)]
        return Contexts(*(np.concatenate([getattr(p, name) for p in parts]) for name in names))


class Passage:
    """One text cut into windows, with the spans whose vectors are wanted."""

    def __init__(
        self,
        cutter: PieceCutter,
        reading: Reading,
        text: str,
        spans: Sequence[Span],
        starts: Sequence[int] | None = None,
    ) -> None:
        self._reading = reading
        self._pieces = cutter.cut(text)
        self._ranges = self._pieces.covering(np.array(spans, np.int64).reshape(-1, 2))
        for at in np.flatnonzero(self._ranges[:, 0] == self._ranges[:, 1])[:1]:
            start, end = spans[at]
            raise InputError(
                f"The span {start} to {end} covers {text[start:end][:40]!a}, which holds no "
                "word. Offsets count code points, and the end is exclusive."
            )
        starts = sentence_starts(text) if starts is None else starts
        self._bounds = sentence_bounds(self._pieces, starts)
        self.windows = plan_windows(self._bounds, reading.packed_pieces)
        kept_from = np.array([window.keep_lo for window in self.windows])
        self._homes = np.searchsorted(kept_from, self._ranges[:, 0], side="right") - 1

    def ids(self, window: Window) -> np.ndarray:
        return self._pieces.ids[window.lo : window.hi]

    def read(self, encode: Encode) -> Contexts:
        """Encode only the windows that the spans need. Their states may arrive one by one."""
        reach = self._reading.topic_reach
        near = np.unique(self._homes)[:, None] + np.arange(-reach, reach + 1)
        needed = np.unique(near.clip(0, len(self.windows) - 1)).tolist()
        states = encode([self.ids(self.windows[at]) for at in needed])
        return self.pool(zip(needed, states, strict=True))

    def pool(self, encoded: Iterable[tuple[int, np.ndarray]]) -> Contexts:
        """Average (window's index, its states) into the spans' vectors."""
        weights = np.array(self._reading.layer_weights, np.float32)
        weights /= weights.sum()
        word = sentence = totals = np.empty((0, 0), np.float32)
        for at, states in encoded:
            window = self.windows[at]
            mixed = np.einsum("l,plw->pw", weights, states.astype(np.float32, copy=False))
            if not totals.size:
                totals = np.zeros((len(self.windows), mixed.shape[1]), np.float32)
                word, sentence = np.zeros((2, len(self._ranges), mixed.shape[1]), np.float32)
            totals[at] = mixed[window.keep_lo - window.lo : window.keep_hi - window.lo].sum(axis=0)
            here = np.flatnonzero(self._homes == at)
            after = np.searchsorted(self._bounds, self._ranges[here, 0], side="right")
            around = np.stack([self._bounds[after - 1], self._bounds[after]], axis=1)
            word[here] = _means(mixed, self._ranges[here] - window.lo)
            sentence[here] = _means(mixed, around - window.lo)
        return Contexts(word, sentence, self._topics(totals))

    def _topics(self, totals: np.ndarray) -> np.ndarray:
        reach = self._reading.topic_reach
        sizes = np.array([window.keep_hi - window.keep_lo for window in self.windows], np.float32)
        homes, of_span = np.unique(self._homes, return_inverse=True)
        near = [slice(max(0, home - reach), home + reach + 1) for home in homes.tolist()]
        return np.stack([totals[some].sum(axis=0) / sizes[some].sum() for some in near])[of_span]


def _means(states: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """The mean of each range of rows; the part of a range outside the window is left out."""
    lo, hi = ranges.clip(0, len(states)).T[:, :, None]
    places = np.arange(len(states))
    return np.asarray((((lo <= places) & (places < hi)) / (hi - lo)).astype(np.float32) @ states)
