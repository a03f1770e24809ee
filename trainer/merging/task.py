"""What a merging method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from metasense.store.arrays import unit
from metasense.store.pipeline.candidates import CUE_COUNT
from metasense.trainer.merging.pip_loss import PipLoss
from metasense.trainer.merging.supervision import Supervision
from metasense.trainer.recipe import MethodSettings, Recipe
from metasense.trainer.sources.building import PRIOR_FEATURES, SenseFeatures
from metasense.trainer.sources.source import Source, side_by_side

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Task:
    features: SenseFeatures
    #: None when there is no corpus.
    supervision: Supervision | None
    settings: MethodSettings
    #: Gives the sources' PIP loss, making its one pass over them on the first call.
    pip: Callable[[], PipLoss]
    seed: int = 0
    device: str = "cpu"
    #: A folder for this task alone, in which to keep progress for a later run.
    checkpoints: Path | None = None

    @classmethod
    def of(
        cls, recipe: Recipe, features: SenseFeatures, supervision: Supervision | None, device: str
    ) -> "Task":
        weights = {source.label: source.pip_weight for source in recipe.sources}
        pip = lazy_pip(features.sources, weights, device)
        return cls(features, supervision, recipe.method, pip, recipe.seed, device)

    @property
    def alpha(self) -> float:
        return self.settings.alphas[0]

    @property
    def width(self) -> int:
        """By default the widest source's, and never more than all of theirs together."""
        widths = [source.width for source in self.features.sources]
        return min(self.settings.width or max(widths), sum(widths))


def lazy_pip(
    sources: Sequence[Source], weights: Mapping[str, float], device: str
) -> Callable[[], PipLoss]:
    return cache(lambda: PipLoss(sources, weights, device))


@dataclass(frozen=True)
class Merger:
    #: The sources' projections P_j, transposed and stacked: (all source widths, width).
    projection: np.ndarray
    #: Q: (2 * encoder width, width).
    query_projection: np.ndarray
    temperature: float = 1.0
    prior_weights: np.ndarray = field(default_factory=lambda: np.zeros(PRIOR_FEATURES, np.float32))
    cue_weights: np.ndarray = field(default_factory=lambda: np.zeros(CUE_COUNT, np.float32))
    #: Each loss's value at the steps where it was computed.
    history: Mapping[str, list[float]] = field(default_factory=dict)

    def embed(self, sources: Sequence[Source], senses: np.ndarray | None = None) -> np.ndarray:
        """Meta-sense embeddings at unit length, of every sense by default; zero with no source."""
        senses = np.arange(len(sources[0].index)) if senses is None else senses
        vectors = np.empty((len(senses), self.projection.shape[1]), np.float32)
        for first in range(0, len(senses), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            vectors[some] = unit(side_by_side(sources, senses[some]) @ self.projection)
        return vectors
