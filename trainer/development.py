"""Score and calibrate a merger on uses that it was not trained on."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from metasense.store import scoring
from metasense.store.heads import ContextHead
from metasense.store.lexicon import Lexicon
from metasense.store.scoring import Candidates
from metasense.store.vectors import SenseVectors
from metasense.trainer.task import Knowledge, Merger
from metasense.trainer.uses import Uses

_NO_VECTOR = 1e4


def context_head(merger: Merger, knowledge: Knowledge, prior_scale: float) -> ContextHead:
    return ContextHead(
        merger.context.astype(np.float32),
        np.array(merger.temperature, np.float32),
        merger.cue_weights.astype(np.float32),
        (prior_scale * knowledge.prior_features @ merger.prior_weights).astype(np.float32),
    )


def sharpened(head: ContextHead, factor: float) -> ContextHead:
    """The same ranking, with every score multiplied by `factor`."""
    scaled = {
        name: np.asarray(factor * getattr(head, name))
        for name in ("temperature", "cue_weights", "prior")
    }
    return replace(head, **scaled)


@dataclass(frozen=True)
class Scored:
    candidates: Candidates
    right: np.ndarray
    logits: np.ndarray

    @classmethod
    def of(cls, uses: Uses, lexicon: Lexicon, vectors: SenseVectors, head: ContextHead) -> "Scored":
        candidates, right = uses.candidates(lexicon, pooled=False)
        similarities = scoring.cosines(vectors, head.queries(uses.contexts), candidates)
        # A sense that no source had has no vector, and loses to every sense that has one.
        penalty = _NO_VECTOR * (similarities == 0)
        return cls(candidates, right, scoring.logits(head, similarities, candidates) - penalty)

    @property
    def best(self) -> np.ndarray:
        """Each use's best entry of `candidates`."""
        return np.lexsort((-self.logits, self.candidates.owners)).take(self.candidates.bounds[:-1])

    @property
    def correct(self) -> np.ndarray:
        return np.asarray(self.right[self.best])

    def surprise(self, factor: float = 1.0) -> float:
        """The mean negative log-likelihood of the gold senses."""
        owners = self.candidates.owners
        shares = scoring.softmax_within(factor * self.logits, owners)
        return float(-np.log(np.bincount(owners, shares * self.right) + 1e-12).mean())

    def best_factor(self) -> float:
        best = minimize_scalar(lambda x: self.surprise(np.exp(x)), bounds=(-3, 5), method="bounded")
        return float(np.exp(best.x))
