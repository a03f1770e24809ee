"""A source: one set of sense embeddings, which need not cover every sense."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.arrays import unit

_SAMPLE = 40_000
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Source:
    name: str
    #: (vectors, width). Senses may share a row, as a synset's senses share its gloss.
    vectors: np.ndarray
    #: For each sense of the inventory, its row of `vectors`, or -1.
    index: np.ndarray

    @classmethod
    def of_rows(cls, name: str, rows: np.ndarray, vectors: np.ndarray, senses: int) -> "Source":
        index = np.full(senses, -1)
        index[rows] = np.arange(len(rows))
        return cls(name, vectors, index)

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    def rows(self, senses: np.ndarray) -> np.ndarray:
        """The senses' vectors, zero where the source lacks one."""
        places = self.index[senses]
        found = self.vectors[places]
        found[places < 0] = 0
        return np.asarray(found)

    def only(self, senses: np.ndarray) -> "Source":
        """A smaller copy that has no other senses."""
        senses = senses[self.index[senses] >= 0]
        kept, places = np.unique(self.index[senses], return_inverse=True)
        index = np.full_like(self.index, -1)
        index[senses] = places
        return Source(self.name, self.vectors[kept], index)


def side_by_side(sources: Sequence[Source], senses: np.ndarray) -> np.ndarray:
    return np.concatenate([source.rows(senses) for source in sources], axis=1, dtype=np.float32)


@dataclass(frozen=True)
class Basis:
    """Centres a source and keeps its principal axes, which makes every training step cheaper."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, vectors: np.ndarray, width: int) -> "Basis":
        sample = vectors[:: 1 + len(vectors) // _SAMPLE].astype(np.float32)
        centre = sample.mean(axis=0)
        centred = unit(sample - centre)
        _, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
        return cls(centre, np.ascontiguousarray(axes[:, ::-1][:, :width], np.float32))

    def __call__(self, source: Source) -> Source:
        parts = [
            unit(source.vectors[first : first + _ROWS_AT_ONCE] - self.centre) @ self.axes
            for first in range(0, max(1, len(source.vectors)), _ROWS_AT_ONCE)
        ]
        return Source(source.name, np.concatenate(parts), source.index)
