"""Rows by name, in two arrays: a list for each of WordNet's names is slow to make, and large."""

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
        self._bounds = np.cumsum(sizes, dtype=np.int32)
        self._rows = rows[np.lexsort((*ranks, groups))].astype(np.int32)

    def __getitem__(self, name: str) -> list[int]:
        group, bound = self._group[name], self._bounds.item
        rows: list[int] = self._rows[bound(group) : bound(group + 1)].tolist()
        return rows

    def __contains__(self, name: Any) -> bool:
        return name in self._group

    def __iter__(self) -> Iterator[str]:
        return iter(self._group)

    def __len__(self) -> int:
        return len(self._group)
