"""Score each use of a word against its candidate senses, all uses at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metasense.store.scoring.candidates import Candidates
from metasense.store.scoring.contexts import Contexts
from metasense.store.scoring.heads import COLUMN, ContextHead, WordClass, WordClassHead
from metasense.store.scoring.posterior import ClassSupport, posterior
from metasense.store.scoring.wic_features import Belief
from metasense.store.senses.space import SenseSpace

_PAIRS_AT_ONCE = 8192


@dataclass(frozen=True)
class Matches:
    """How near some uses are to their candidates: the costly half of scoring."""

    candidates: Candidates
    #: (uses, width) unit vectors: of the words, and in the senses' space.
    words: np.ndarray
    queries: np.ndarray
    #: (uses, word classes) probabilities.
    classes: np.ndarray
    cosines: np.ndarray


@dataclass(frozen=True)
class Scores:
    matches: Matches
    #: For each candidate, its probability if the word has any of these senses.
    shares: np.ndarray
    #: For each use, the probability that it has: it may be a name, for one.
    fit: np.ndarray

    @cached_property
    def ranking(self) -> np.ndarray:
        """Candidates' entries, each use's best first."""
        return np.lexsort((-self.shares, self.matches.candidates.owners))


@dataclass(frozen=True)
class Scorer:
    space: SenseSpace
    context_head: ContextHead
    class_head: WordClassHead

    def __call__(
        self, standardised: Contexts, candidates: Candidates, classes: np.ndarray | None = None
    ) -> Scores:
        return self.weigh(self.match(standardised, candidates, classes))

    def match(
        self, standardised: Contexts, candidates: Candidates, classes: np.ndarray | None = None
    ) -> Matches:
        """`classes` spares running the word classifier a second time."""
        if classes is None:
            classes = self.class_head.probabilities(standardised)
        queries = self.context_head.queries(standardised)
        rows, owners = candidates.rows, candidates.owners
        cosines = np.empty(len(rows), np.float32)
        for first in range(0, len(rows), _PAIRS_AT_ONCE):
            some = slice(first, first + _PAIRS_AT_ONCE)
            cosines[some] = np.einsum(
                "ij,ij->i", self.space.vectors[rows[some]], queries[owners[some]]
            )
        return Matches(candidates, standardised.word, queries, classes, cosines)

    def weigh(self, matches: Matches) -> Scores:
        head, candidates, classes = self.context_head, matches.candidates, matches.classes
        rows, owners = candidates.rows, candidates.owners
        inventory = self.space.inventory
        pos = inventory.pos_numbers[rows]
        as_name = inventory.names_one_thing[rows] * classes[owners, COLUMN[WordClass.NAME]]
        joint = posterior(
            owners=owners,
            cosines=matches.cosines,
            temperature=head.temperature,
            prior=head.prior[rows],
            cues=candidates.cues,
            cue_weights=head.cue_weights,
            support=ClassSupport(pos, classes[owners, pos] + as_name),
        )
        totals = np.bincount(owners, joint, len(candidates))
        content = classes[:, : COLUMN[WordClass.FUNCTION_WORD]].sum(axis=1)
        return Scores(matches, joint / totals[owners], (totals / content).clip(max=1))

    def belief(self, scores: Scores, use: int) -> Belief:
        matches = scores.matches
        own = matches.candidates.entries(use)
        rows, word = matches.candidates.rows[own], matches.words[use].astype(np.float32)
        return Belief(
            word, matches.queries[use], rows, self.space.vectors[rows], scores.shares[own]
        )
