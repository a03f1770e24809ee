"""Score each use of a word against its candidate senses, all uses at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.encode import Contexts
from metasense.store.pipeline.heads import COLUMN, ContextHead, Weights, WordClass
from metasense.store.pipeline.posterior import ClassSupport, posterior
from metasense.store.pipeline.wic import Belief
from metasense.store.senses.space import SenseSpace

_PAIRS_AT_ONCE = 8192
_NOUN, _NAME, _PROPER, _FUNCTION = (
    COLUMN[word_class]
    for word_class in (
        WordClass.NOUN,
        WordClass.NAME,
        WordClass.PROPER_NOUN,
        WordClass.FUNCTION_WORD,
    )
)


@dataclass(frozen=True)
class Matches:
    """How near some uses are to their candidates: the costly half of scoring."""

    candidates: Candidates
    #: (uses, width) unit vectors: of the words, and in the senses' space.
    words: np.ndarray
    queries: np.ndarray
    #: (uses, word classes) probabilities. None if each use's candidates are of one known class.
    classes: np.ndarray | None
    cosines: np.ndarray
    #: What another language's lexicon adds to each candidate's prior.
    lexicon_prior: np.ndarray | float = 0.0


@dataclass(frozen=True)
class Scores:
    matches: Matches
    #: For each candidate, its probability if the word has any of these senses.
    shares: np.ndarray
    #: For each use, the probability that its class allows them: it may be a name, for one.
    fit: np.ndarray

    @cached_property
    def ranking(self) -> np.ndarray:
        """Candidates' entries, each use's best first."""
        return np.lexsort((-self.shares, self.matches.candidates.owners))


@dataclass(frozen=True)
class Scorer:
    space: SenseSpace
    context_head: ContextHead
    #: See `WordClassHead.sense_evidence`.
    sense_evidence: float = 0.0

    def __call__(self, standardised: Contexts, candidates: Candidates) -> Scores:
        """Score uses whose part of speech is known."""
        return self.weigh(self.match(standardised, candidates, None))

    def match(
        self, standardised: Contexts, candidates: Candidates, classes: np.ndarray | None
    ) -> Matches:
        queries = self.context_head.queries(standardised)
        rows, owners = candidates.rows, candidates.owners
        cosines = np.empty(len(rows), np.float32)
        for first in range(0, len(rows), _PAIRS_AT_ONCE):
            some = slice(first, first + _PAIRS_AT_ONCE)
            cosines[some] = np.einsum(
                "ij,ij->i", self.space.vectors[rows[some]], queries[owners[some]]
            )
        if taught := self.space.taught_by_row:
            for entry in np.flatnonzero(self.space.is_taught[rows]).tolist():
                sense, use = taught[rows[entry]], owners[entry]
                cosines[entry] += sense.pull(queries[use])
                if sense.topic_weight:
                    topic = self.context_head.topic(standardised.sentence[use])
                    vector = self.space.vectors[rows[entry : entry + 1]][0]
                    cosines[entry] += sense.topic_weight * (topic @ vector)
        return Matches(candidates, standardised.word, queries, classes, cosines)

    def weigh(
        self, matches: Matches, weights: Weights | None = None, vouched: np.ndarray | None = None
    ) -> Scores:
        """A caller who has `vouched` for a use's lemma has said that it is no name."""
        head, candidates, classes = self.context_head, matches.candidates, matches.classes
        weights, owners = weights or Weights(), candidates.owners
        vouched = np.zeros(len(candidates), bool) if vouched is None else vouched
        on_context, on_prior = (w[owners] if isinstance(w, np.ndarray) else w for w in weights)
        joint = posterior(
            owners=owners,
            cosines=matches.cosines,
            temperature=on_context * head.temperature,
            prior=on_prior * (head.prior[candidates.rows] + matches.lexicon_prior),
            cues=candidates.cues,
            cue_weights=head.cue_weights,
            support=None if classes is None else self._support(candidates, classes, vouched),
        )
        totals = np.bincount(owners, joint, len(candidates))
        fit = totals if classes is None else totals / classes[:, :_FUNCTION].sum(axis=1)
        return Scores(matches, joint / totals[owners], np.where(vouched, 1, fit.clip(max=1)))

    def _support(
        self, candidates: Candidates, classes: np.ndarray, vouched: np.ndarray
    ) -> ClassSupport:
        inventory, rows, owners = self.space.inventory, candidates.rows, candidates.owners
        column = inventory.pos_numbers[rows]
        as_name = candidates.names_one_thing * classes[owners, _NAME]
        # Proper nouns compete apart only where there are common ones too, and no plural.
        proper, noun = inventory.is_proper_noun[rows], column == _NOUN
        has_common = np.bincount(owners, noun & ~proper, len(candidates)) > 0
        as_listed = np.bincount(owners, proper * candidates.cues[:, 2], len(candidates)) > 0
        apart = (has_common & as_listed & ~vouched & (classes[:, _PROPER] > 0))[owners]
        column = np.where(proper & apart, _PROPER, column)
        either = (noun & ~apart) * classes[owners, _PROPER]
        probability = classes[owners, column] + either + as_name
        return ClassSupport(column, probability, self.sense_evidence)

    def rival_chances(self, scores: Scores, weights: Weights) -> np.ndarray:
        """Return, for each use, the chance that it has a sense which its glossary lacks."""
        matches, taught, head = scores.matches, self.space.taught_by_row, self.context_head
        candidates, chances = matches.candidates, np.zeros(len(matches.candidates))
        if self.space.inventory.first_own:
            return chances
        temperatures = np.broadcast_to(weights.context * head.temperature, len(chances))
        for use in np.flatnonzero(np.diff(candidates.bounds)).tolist():
            best = scores.ranking[candidates.bounds[use]]
            if (sense := taught.get(candidates.rows[best])) and sense.rival_priors:
                margins = sense.rivals @ matches.queries[use] - matches.cosines[best]
                odds = np.exp(temperatures[use] * margins + sense.rival_priors).sum()
                odds *= scores.shares[best] / sense.weight
                chances[use] = odds / (1 + odds)
        return chances

    def belief(self, scores: Scores, use: int) -> Belief:
        matches = scores.matches
        own = matches.candidates.entries(use)
        rows, word = matches.candidates.rows[own], matches.words[use].astype(np.float32)
        inventory = self.space.inventory
        synsets = np.array([inventory.synsets[row] for row in rows.tolist()], str)
        senses, meanings = self.space.vectors[rows], inventory.meaning_rows[rows]
        return Belief(
            word, matches.queries[use], rows, senses, scores.shares[own], synsets, meanings
        )

    def absence_features(self, scores: Scores) -> np.ndarray:
        """What tells that none of a use's candidates is right. All zero if it has none."""
        candidates, cosines = scores.matches.candidates, scores.matches.cosines
        prior, owners = self.context_head.prior[candidates.rows], candidates.owners
        best = candidates.peaks(cosines)

        def expected(values: np.ndarray) -> np.ndarray:
            return np.bincount(owners, scores.shares * values, len(candidates))

        count = np.log1p(np.diff(candidates.bounds))
        columns = best, best**2, expected(cosines), expected(prior), expected(scores.shares), count
        return np.column_stack(columns).astype(np.float32)
