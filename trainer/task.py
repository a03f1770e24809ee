"""What a merging method is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from metasense.store.contexts import Contexts
from metasense.store.heads import unit
from metasense.store.scoring import CUE_COUNT, Candidates
from metasense.trainer.recipe import MethodSettings
from metasense.trainer.source import Source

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
    #: For each fold, the knowledge that the other folds give.
    without_fold: Sequence[Knowledge]
    #: For each sense, a number that its lemma's senses share.
    lemma_of_row: np.ndarray
    #: Maps a word vector into the first source's space, where that source is made of them.
    first_axes: np.ndarray | None


@dataclass(frozen=True)
class Task:
    knowledge: Knowledge
    supervision: Supervision
    settings: MethodSettings
    pip_weights: Mapping[str, float]
    seed: int = 0
    device: str = "cpu"


@dataclass(frozen=True)
class Merger:
    #: The sources' projections P_j, transposed and stacked: (all source widths, width).
    projection: np.ndarray
    #: Q: (3 * encoder width, width).
    context: np.ndarray
    temperature: float = 1.0
    prior_weights: np.ndarray = field(default_factory=lambda: np.zeros(PRIOR_FEATURES, np.float32))
    cue_weights: np.ndarray = field(default_factory=lambda: np.zeros(CUE_COUNT, np.float32))

    def embed(self, sources: Sequence[Source]) -> np.ndarray:
        """Every sense's meta-sense embedding, at unit length."""
        senses = np.arange(len(sources[0].index))
        parts = [
            np.concatenate([source.rows(some) for source in sources], axis=1) @ self.projection
            for some in np.array_split(senses, 1 + len(senses) // _ROWS_AT_ONCE)
        ]
        return unit(np.concatenate(parts))
