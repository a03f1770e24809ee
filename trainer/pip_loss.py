"""The exact PIP loss, at a cost for each step that does not depend on the number of senses.

Let a row of Z hold a sense's source vectors side by side, zero where a source lacks the sense
and divided by the number present, so that M = Z P. Over the senses that source X has,

    ||X X' - M M'||^2 = ||X'X||^2 - 2 ||(X'Z) P||^2 + ||P' (Z'Z) P||^2.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from metasense.trainer.source import Source

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class _Term:
    """The sources that have just the same senses, and so share Z'Z."""

    weight: float
    own: float
    crossed: torch.Tensor
    gram: torch.Tensor


class PipLoss:
    def __init__(
        self, sources: Sequence[Source], weights: Mapping[str, float], device: str = "cpu"
    ) -> None:
        edges = np.cumsum([0, *(source.width for source in sources)])
        present = np.stack([source.index >= 0 for source in sources], axis=1)
        patterns, pattern_of_row = np.unique(present, axis=0, return_inverse=True)
        # Sums are float64 because the loss's three terms nearly cancel.
        grams = [
            _gram(sources, np.flatnonzero(pattern_of_row == at), device)
            for at in range(len(patterns))
        ]
        counts = np.maximum(patterns.sum(axis=1), 1).tolist()
        groups: dict[tuple[int, ...], list[int]] = {}
        for at, source in enumerate(sources):
            if weights.get(source.name, 0) > 0 and patterns[:, at].any():
                groups.setdefault(tuple(np.flatnonzero(patterns[:, at])), []).append(at)
        self._terms = []
        for having, members in groups.items():
            own, crossed = 0.0, []
            for at in members:
                weight, block = weights[sources[at].name], slice(edges[at], edges[at + 1])
                plain = torch.stack([grams[p][block, block] for p in having]).sum(0)
                own += weight * float(plain.square().sum())
                mixed = torch.stack([grams[p][block] / counts[p] for p in having]).sum(0)
                crossed.append(weight**0.5 * mixed)
            gram = torch.stack([grams[p] / counts[p] ** 2 for p in having]).sum(0)
            total = sum(weights[sources[at].name] for at in members)
            self._terms.append(_Term(total, own, torch.cat(crossed), gram))

    def __call__(self, projection: torch.Tensor) -> torch.Tensor:
        """The weighted sum over sources, for the stacked (all source widths, width) projections."""
        exact = projection.double()
        loss = exact.new_zeros(())
        for term in self._terms:
            merged = (exact.T @ (term.gram @ exact)).square().sum()
            loss = loss + term.own - 2 * (term.crossed @ exact).square().sum() + term.weight * merged
        return loss


def _gram(sources: Sequence[Source], rows: np.ndarray, device: str) -> torch.Tensor:
    width = sum(source.width for source in sources)
    gram = torch.zeros(width, width, dtype=torch.float64, device=device)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        block = np.concatenate([source.rows(some) for source in sources], axis=1, dtype=np.float64)
        side_by_side = torch.from_numpy(block).to(device)
        gram.addmm_(side_by_side.T, side_by_side)
    return gram
