"""The table of meta-sense embeddings, at full precision or at four bits a dimension."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metasense.store.arrays import unit

_LEVELS = 16
_ROUNDS = 20
_SAMPLE = 20_000


@dataclass(frozen=True)
class SenseVectors:
    """Indexing gives float32 rows of unit length.

    With no `levels`, `values` is (senses, width) floats. Otherwise each byte of `values` holds
    two codes, the even dimension's in its high bits, into the (width, 16) table `levels`.
    """

    values: np.ndarray
    levels: np.ndarray

    @classmethod
    def exact(cls, vectors: np.ndarray) -> "SenseVectors":
        return cls(unit(vectors).astype(np.float32, copy=False), np.empty((0, _LEVELS), np.float32))

    @classmethod
    def four_bit(cls, vectors: np.ndarray) -> "SenseVectors":
        """Quantise each dimension on its own by Lloyd's algorithm."""
        sample = unit(vectors[:: 1 + len(vectors) // _SAMPLE])
        levels = np.stack([_lloyd(column) for column in sample.T]).astype(np.float32)
        return cls(_encode(vectors, levels), levels)

    def extended(self, vectors: np.ndarray) -> "SenseVectors":
        added = _encode(vectors, self.levels) if len(self.levels) else unit(vectors)
        return SenseVectors(np.concatenate([self.values, added]), self.levels)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return len(self.levels) or int(self.values.shape[1])

    @cached_property
    def _pairs(self) -> np.ndarray:
        """The two floats behind each byte of each column, as one 64-bit item."""
        byte, levels = np.arange(256), np.pad(self.levels, [(0, self.width % 2), (0, 0)])
        pairs = np.stack([levels[0::2][:, byte >> 4], levels[1::2][:, byte & 15]], axis=2)
        return np.ascontiguousarray(pairs).view(np.uint64).ravel()

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        values = self.values[rows]
        if not len(self.levels):
            return values.astype(np.float32, copy=False)
        places = values + np.arange(0, 256 * values.shape[1], 256)
        return unit(self._pairs.take(places).view(np.float32)[:, : self.width])


def _nearest(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values).astype(np.uint8)


def _encode(vectors: np.ndarray, levels: np.ndarray) -> np.ndarray:
    codes = np.stack(list(map(_nearest, np.ascontiguousarray(unit(vectors).T), levels)), axis=1)
    codes = np.pad(codes, [(0, 0), (0, len(levels) % 2)])
    return np.asarray(codes[:, 0::2] << 4 | codes[:, 1::2])


def _lloyd(values: np.ndarray) -> np.ndarray:
    lowest, highest = np.quantile(values, [0.003, 0.997])
    levels = np.linspace(lowest, highest, _LEVELS)
    for _ in range(_ROUNDS):
        codes = _nearest(values, levels)
        counts = np.bincount(codes, minlength=_LEVELS)
        sums = np.bincount(codes, values, _LEVELS)
        levels = np.where(counts > 0, sums / np.maximum(counts, 1), levels)
    return np.asarray(levels)
