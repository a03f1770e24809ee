"""The exact PIP loss, at a cost for each step that does not depend on the number of senses.

Let a row of Z hold a sense's source vectors side by side, zero where a source lacks the sense
and divided by the number present, so that M = Z P. Over the senses that source X has,

    ||X X' - M M'||^2 = ||X'X||^2 - 2 ||(X'Z) P||^2 + ||P' (Z'Z) P||^2.

Sums and losses are float64, because the three terms nearly cancel.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise
from typing import Any

import numpy as np
import torch

from metasense.trainer.sources.source import Source

_ROWS_AT_ONCE = 4096


def _blocks(sources: Sequence[Source]) -> list[slice]:
    edges = np.cumsum([0, *(source.width for source in sources)]).tolist()
    return [slice(lo, hi) for lo, hi in pairwise(edges)]


def grams_by_coverage(
    sources: Sequence[Source], device: str = "cpu"
) -> Iterator[tuple[list[int], torch.Tensor]]:
    """For each set of sources that some senses share: Y'Y, Y being their vectors side by side."""
    blocks = _blocks(sources)
    patterns = sum((source.index >= 0).astype(np.int64) << at for at, source in enumerate(sources))
    for pattern in np.unique(patterns).tolist():
        if not (present := [at for at in range(len(sources)) if pattern >> at & 1]):
            continue
        rows = np.flatnonzero(patterns == pattern)
        gram = torch.zeros(blocks[-1].stop, blocks[-1].stop, dtype=torch.float64, device=device)
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[first : first + _ROWS_AT_ONCE]
            parts = {
                at: torch.from_numpy(sources[at].rows(some)).to(device).double() for at in present
            }
            for i, j in combinations_with_replacement(present, 2):
                gram[blocks[i], blocks[j]].addmm_(parts[i].T, parts[j])
        for i, j in combinations_with_replacement(present, 2):
            if i < j:
                gram[blocks[j], blocks[i]] = gram[blocks[i], blocks[j]].T
        yield present, gram


@dataclass
class _Group:
    """Sources that have just the same senses, and so share Z'Z."""

    first: int
    weight: float
    gram: torch.Tensor | float = 0.0


class PipLoss:
    """The weighted sum over sources, as a function of the stacked projections P."""

    def __init__(
        self, sources: Sequence[Source], weights: Mapping[str, float], device: str = "cpu"
    ) -> None:
        blocks = _blocks(sources)
        counted = {at: w for at, s in enumerate(sources) if (w := weights.get(s.name, 1.0)) > 0}
        groups: dict[bytes, _Group] = {}
        for at, weight in counted.items():
            groups.setdefault((sources[at].index >= 0).tobytes(), _Group(at, 0)).weight += weight
        own: dict[int, Any] = dict.fromkeys(counted, 0)
        crossed: dict[int, Any] = dict.fromkeys(counted, 0)
        for present, gram in grams_by_coverage(sources, device):
            for at in counted.keys() & present:
                own[at] += gram[blocks[at], blocks[at]]
                crossed[at] += gram[blocks[at]] / len(present)
            for group in groups.values():
                if group.first in present:
                    group.gram += gram / len(present) ** 2
        self._own = sum(weight * float(own[at].square().sum()) for at, weight in counted.items())
        self._crossed = torch.cat([crossed.pop(at) * weight**0.5 for at, weight in counted.items()])
        self._grams = [(group.weight, torch.as_tensor(group.gram)) for group in groups.values()]

    def __call__(self, projection: torch.Tensor) -> torch.Tensor:
        """The gradient is in closed form too, at the precision of `projection`."""
        exact, kind = projection.detach().double(), projection.dtype
        met = self._crossed @ exact
        loss = self._own - 2 * met.square().sum()
        gradient = -4 * self._crossed.to(kind).T @ met.to(kind)
        for weight, gram in self._grams:
            spread = gram @ exact
            merged = exact.T @ spread
            loss += weight * merged.square().sum()
            gradient += 4 * weight * spread.to(kind) @ merged.to(kind)
        # Zero in value, this term hands the gradient to autograd.
        return loss + ((projection - projection.detach()) * gradient).sum()
