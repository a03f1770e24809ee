"""Text and spans in, context vectors out: the one path that training and serving share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.encoder.pieces import PieceCutter
from metasense.store.errors import InputError
from metasense.store.text.prose import Offsets, PlainText
from metasense.store.text.windows import Window, WindowSizes, plan_windows

Encode = Callable[[Sequence[np.ndarray]], Iterable[np.ndarray]]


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


def no_word_error(text: str, start: int, end: int) -> InputError:
    return InputError(
        f"The span {start} to {end} covers {text[start:end][:40]!a}, which holds no word. "
        "Offsets count code points, and the end is exclusive."
    )


class Passage:
    """One text cut into windows, with the spans whose vectors are wanted."""

    def __init__(
        self,
        cutter: PieceCutter,
        reading: Reading,
        plain: PlainText,
        sentence_starts: Sequence[int],
        spans: Sequence[Offsets],
        *,
        strict: bool = True,
        most_pieces: int | None = None,
    ) -> None:
        """Unless `strict`, a span that the encoder has no piece for borrows a neighbour's."""
        self._weights = np.array(reading.layer_weights, np.float32) / sum(reading.layer_weights)
        places, pieces = np.array(spans, np.int64).reshape(-1, 2), cutter.cut(plain)
        self._pieces = pieces if most_pieces is None else pieces.thinned(places, most_pieces)
        self._ranges = self._pieces.covering(places)
        empty = np.flatnonzero(self._ranges[:, 0] == self._ranges[:, 1])
        if len(empty) and not strict and len(self._pieces):
            self._ranges[empty] = self._ranges[empty].clip(max=len(self._pieces) - 1) + np.arange(2)
            empty = empty[:0]
        if len(empty):
            raise no_word_error(plain.source, *spans[empty[0]])
        self._bounds = self._pieces.sentence_bounds(sentence_starts)
        self.windows = plan_windows(self._bounds, reading.windows)
        kept_from = np.array([window.keep_lo for window in self.windows])
        self._homes = np.searchsorted(kept_from, self._ranges[:, 0], side="right") - 1
        self._by_home = np.argsort(self._homes, kind="stable")
        self._firsts = np.searchsorted(self._homes[self._by_home], np.arange(len(kept_from) + 1))

    def __len__(self) -> int:
        return len(self._ranges)

    def ids(self, window: Window) -> np.ndarray:
        return self._pieces.ids[window.lo : window.hi]

    def ranges_in(self, window: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which spans a window holds, and there the ranges of their pieces and sentences."""
        here = self._by_home[self._firsts[window] : self._firsts[window + 1]]
        first = self.windows[window].lo
        after = np.searchsorted(self._bounds, self._ranges[here, 0], side="right")
        around = np.stack([self._bounds[after - 1], self._bounds[after]], axis=1)
        return here, self._ranges[here] - first, around - first

    def read(self, encode: Encode) -> Contexts:
        """Encode only the windows that hold a span. Their states may arrive one by one."""
        needed = np.unique(self._homes).tolist()
        states = encode([self.ids(self.windows[at]) for at in needed])
        return self.pool(zip(needed, states, strict=True))

    def pool(self, encoded: Iterable[tuple[int, np.ndarray]]) -> Contexts:
        """Average (window's index, its states) into the spans' vectors."""
        word = sentence = np.empty((0, 0), np.float32)
        for at, states in encoded:
            mixed = np.einsum("l,plw->pw", self._weights, states.astype(np.float32, copy=False))
            if not word.size:
                word, sentence = np.zeros((2, len(self._ranges), mixed.shape[1]), np.float32)
            here, own, around = self.ranges_in(at)
            means = averaging(np.concatenate([own, around]), len(mixed)) @ mixed
            word[here], sentence[here] = means[: len(here)], means[len(here) :]
        return Contexts(word, sentence)


def averaging(ranges: np.ndarray, pieces: int) -> np.ndarray:
    """The matrix that takes each range's mean. What lies outside the window is left out."""
    lo, hi = ranges.clip(0, pieces).T[:, :, None]
    places = np.arange(pieces)
    return np.asarray(((lo <= places) & (places < hi)) / (hi - lo), np.float32)
