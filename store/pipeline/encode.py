"""Stage 3: run the encoder over texts, and pool the vectors of their words and sentences."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metasense.store.encoder.pieces import PieceCutter, Pieces
from metasense.store.lang.prose import Offsets, PlainText
from metasense.store.pipeline.windows import Window, WindowSizes, plan_windows

#: Yields each window's index and its states, in any order.
Encode = Callable[[Sequence[np.ndarray]], Iterable[tuple[int, np.ndarray]]]
_PIECES_POOLED_AT_ONCE = 4096


@dataclass(frozen=True)
class Reading:
    """How a reader reads text. It must be the same in training and in serving."""

    #: One weight for each layer that the encoder returns.
    layer_weights: tuple[float, ...]
    windows: WindowSizes


@dataclass(frozen=True)
class Contexts:
    """Two (spans, width) arrays: the means over each span, and over its sentence."""

    word: np.ndarray
    sentence: np.ndarray

    def __len__(self) -> int:
        return len(self.word)

    def __getitem__(self, which: np.ndarray | slice) -> "Contexts":
        return Contexts(self.word[which], self.sentence[which])

    @staticmethod
    def join(parts: Sequence["Contexts"]) -> "Contexts":
        words, sentences = [part.word for part in parts], [part.sentence for part in parts]
        return Contexts(np.concatenate(words), np.concatenate(sentences))


class SpannedText(NamedTuple):
    """A text, with the spans whose vectors are wanted."""

    plain: PlainText
    sentence_starts: Sequence[int]
    spans: Sequence[Offsets]
    #: Past so many pieces, only those near a span are read.
    most_pieces: int | None = None
    #: Words that are read as if they opened the text's first sentence.
    context: str = ""

    def pieces(self, cutter: PieceCutter) -> Pieces:
        pieces = cutter.cut(self.plain)
        if self.most_pieces and len(pieces) > self.most_pieces:
            pieces = pieces.thinned(np.array(self.spans, np.int64).reshape(-1, 2), self.most_pieces)
        if self.spans and not len(pieces):  # A span needs some piece to stand for it.
            pieces = Pieces(*np.zeros((3, 1), np.int64))
        if self.context:
            ids = cutter.cut(PlainText.of(f"{self.context}:")).ids
            before = Pieces(ids, *np.zeros((2, len(ids)), np.int64))
            pieces = Pieces.joined([before, pieces], np.zeros(2, np.int64))
        return pieces


class Passage:
    """Texts laid end to end and cut into windows. No window holds parts of two texts."""

    def __init__(self, cutter: PieceCutter, reading: Reading, texts: Sequence[SpannedText]) -> None:
        """A span that has no piece of its own borrows a neighbour's."""
        self._weights = np.array(reading.layer_weights, np.float32) / sum(reading.layer_weights)
        each = [text.pieces(cutter) for text in texts]
        edges = np.cumsum([0, *map(len, each)])
        shifts = np.cumsum([0, *(len(text.plain.source) + 1 for text in texts[:-1])])
        self._pieces = Pieces.joined(each, shifts)

        owners = np.arange(len(texts)).repeat([len(text.spans) for text in texts])
        spans = np.array([span for text in texts for span in text.spans], np.int64).reshape(-1, 2)
        lo, hi = self._pieces.covering(spans + shifts[owners, None]).T
        lo = np.minimum(lo, edges[owners + 1] - 1)
        self._ranges = np.column_stack([lo, np.maximum(hi, lo + 1)])

        starts = [
            s + shift
            for t, shift in zip(texts, shifts.tolist(), strict=True)
            for s in t.sentence_starts
        ]
        bounds = np.union1d(self._pieces.starts.searchsorted(starts), edges)
        after = bounds.searchsorted(lo, "right")
        self._sentences = np.column_stack([bounds[after - 1], bounds[after]])
        self.windows = plan_windows(bounds, reading.windows, set(edges.tolist()))
        firsts = np.array([window.keep_lo for window in self.windows], np.int64)
        self._homes = np.asarray(firsts.searchsorted(lo, "right") - 1).reshape(-1)

    def __len__(self) -> int:
        return len(self._ranges)

    def ids(self, window: Window) -> np.ndarray:
        return self._pieces.ids[window.lo : window.hi]

    def ranges_in(self, window: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return which spans a window holds, and there the ranges of their pieces and sentences."""
        here, first = np.flatnonzero(self._homes == window), self.windows[window].lo
        return here, self._ranges[here] - first, self._sentences[here] - first

    def read(self, encode: Encode) -> Contexts:
        """Encode only the windows that hold a span."""
        needed = np.unique(self._homes).tolist()
        states = encode([self.ids(self.windows[at]) for at in needed])
        return self.pool((needed[at], own) for at, own in states)

    def pool(self, encoded: Iterable[tuple[int, np.ndarray]]) -> Contexts:
        """Average the windows' states into the spans' vectors, holding only a few at a time."""
        vectors, group, size = np.empty((2, 0, 0), np.float32), dict[int, np.ndarray](), 0
        for at, states in encoded:
            if not vectors.size:
                vectors = np.zeros((2, len(self), states.shape[2]), np.float32)
            group[at] = np.einsum("l,plw->pw", self._weights, states.astype(np.float32, copy=False))
            if (size := size + len(states)) >= _PIECES_POOLED_AT_ONCE:
                self._pool_group(group, vectors)
                group, size = {}, 0
        if group:
            self._pool_group(group, vectors)
        return Contexts(*vectors)

    def _pool_group(self, group: dict[int, np.ndarray], vectors: np.ndarray) -> None:
        states = np.concatenate(list(group.values()))
        places = np.full(len(self.windows), -1, np.int64)
        places[list(group)] = np.arange(len(group))
        here = np.flatnonzero(places[self._homes] >= 0)
        own = places[self._homes[here]].reshape(-1, 1)
        edges = np.cumsum([0, *map(len, group.values())])
        shifts = edges[:-1] - [self.windows[at].lo for at in group]
        words, sentences = (
            np.minimum(np.maximum(ranges[here] + shifts[own], edges[own]), edges[own + 1])
            for ranges in (self._ranges, self._sentences)
        )
        vectors[0, here] = _word_means(states, words)
        # A sentence's first piece tells it from every other.
        _, firsts, which = np.unique(sentences[:, 0], return_index=True, return_inverse=True)
        means = [states[lo:hi].sum(axis=0) / (hi - lo) for lo, hi in sentences[firsts].tolist()]
        vectors[1, here] = np.array(means, np.float32).reshape(-1, states.shape[1])[which]


def _word_means(states: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """Most words have one piece, so the second pieces of all words are added at once, and so on."""
    firsts, sizes = ranges[:, 0], ranges[:, 1] - ranges[:, 0]
    sums = states[firsts]
    for step in range(1, sizes.max(initial=0)):
        longer = np.flatnonzero(sizes > step)
        sums[longer] += states[firsts[longer] + step]
    return np.asarray(sums / sizes[:, None].astype(np.float32))


def averaging(ranges: np.ndarray, pieces: int) -> np.ndarray:
    """Return the matrix that takes each range's mean. What lies outside the window is left out."""
    lo, hi = ranges.clip(0, pieces).T[:, :, None]
    places = np.arange(pieces)
    return np.asarray(((lo <= places) & (places < hi)) / (hi - lo), np.float32)
