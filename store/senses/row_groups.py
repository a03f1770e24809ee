"""Rows by name, in two arrays: a list for each of WordNet's names is slow to make, and large."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np


class RowGroups(Mapping[str, list[int]]):
    """The names stand in the order in which they first occur."""

    def __init__(
        self, names: Sequence[str], rows: np.ndarray, ranks: Sequence[np.ndarray] = ()
    ) -> None:
        """Each of `rows` goes under its name, in the order of `ranks`, of which the last rules."""
        self._group = dict(zip(names, range(len(names)), strict=True))
        groups = np.fromiter(map(self._group.__getitem__, names), np.int32, len(names))
        sizes = np.bincount(groups + 1, minlength=len(names) + 1)
        # A few numbers at a time are far quicker to take from these than from NumPy's arrays.
        self._bounds = array("i", np.cumsum(sizes, dtype=np.intc).tobytes())
        self._rows = array("i", rows[np.lexsort((*ranks, groups))].astype(np.intc).tobytes())

    def rows(self, name: str) -> list[int]:
        """Return the rows under a name, or none if there is no such name."""
        if (group := self._group.get(name)) is None:
            return []
        return self._rows[self._bounds[group] : self._bounds[group + 1]].tolist()

    def __getitem__(self, name: str) -> list[int]:
        if not (rows := self.rows(name)):
            raise KeyError(name)
        return rows

    def __contains__(self, name: Any) -> bool:
        return name in self._group

    def __iter__(self) -> Iterator[str]:
        return iter(self._group)

    def __len__(self) -> int:
        return len(self._group)
