"""What a merging method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from metasense.store.contexts import Contexts
from metasense.store.heads import unit
from metasense.store.scoring import CUE_COUNT, Candidates
from metasense.trainer.pip_loss import PipLoss
from metasense.trainer.recipe import MethodSettings
from metasense.trainer.source import Source, side_by_side

PRIOR_FEATURES = 5
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Knowledge:
    """What some tagged uses and WordNet tell of the senses."""

    sources: Sequence[Source]
    #: (senses, PRIOR_FEATURES), starting with log(1 + the corpus's count of the sense).
    prior_features: np.ndarray


@dataclass(frozen=True)
class Supervision:
    """Tagged uses. The arrays that say nothing else have one entry for each use."""

    contexts: Contexts
    gold: np.ndarray
    candidates: Candidates
    #: For each entry of `candidates`, whether it is a gold sense.
    right: np.ndarray
    is_example: np.ndarray
    fold: np.ndarray
    #: Gives, for each fold, the knowledge that the other folds hold.
    without_fold: Callable[[], Sequence[Knowledge]]
    #: For each sense, a number that its lemma's senses share.
    lemma_of_row: np.ndarray
    #: Maps a word vector into the first source's space, where that source is made of them.
    first_axes: np.ndarray | None


@dataclass(frozen=True)
class Task:
    knowledge: Knowledge
    #: None when there is no corpus.
    supervision: Supervision | None
    settings: MethodSettings
    #: Gives the sources' PIP loss, making its one pass over them on the first call.
    pip: Callable[[], PipLoss]
    seed: int = 0
    device: str = "cpu"
    #: A folder for this task alone, in which to keep progress for a later run.
    checkpoints: Path | None = None

    @property
    def alpha(self) -> float:
        return self.settings.alphas[0]

    @property
    def width(self) -> int:
        """By default the widest source's, and never more than all of theirs together."""
        widths = [source.width for source in self.knowledge.sources]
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
    context: np.ndarray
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
