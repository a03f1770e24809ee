"""Mark a scorer's answers on uses that are already encoded, with their lemmas given."""

from dataclasses import dataclass

import numpy as np

from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.scorer import Scorer, Scores
from metasense.trainer.data.uses import Uses


@dataclass(frozen=True)
class Predictions:
    scores: Scores
    #: For each candidate, whether it is a gold sense.
    right: np.ndarray

    @classmethod
    def of(cls, uses: Uses, lexicon: Lexicon, scorer: Scorer) -> "Predictions":
        candidates, right = uses.candidates(lexicon, scorer.space.covered, pooled=False)
        return cls(scorer(uses.contexts, candidates), right)

    @property
    def chosen(self) -> np.ndarray:
        """Each use's best entry of the candidates, or -1 if it has none."""
        bounds = self.scores.matches.candidates.bounds
        return np.where(np.diff(bounds) > 0, np.append(self.scores.ranking, -1)[bounds[:-1]], -1)

    @property
    def correct(self) -> np.ndarray:
        return np.asarray(np.append(self.right, False)[self.chosen])

    @property
    def log_loss(self) -> float:
        """The mean negative log-likelihood of the gold senses."""
        owners = self.scores.matches.candidates.owners
        return float(-np.log(np.bincount(owners, self.scores.shares * self.right) + 1e-12).mean())
