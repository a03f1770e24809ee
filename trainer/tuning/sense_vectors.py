"""Move a space's vectors to suit new uses, within the geometry that its readers know."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from metasense.store.arrays import unit
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.posterior import NUMPY
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.inventory import Inventory
from metasense.trainer.data.uses import Uses

# These were chosen on SemEval-2007, the modern development set and WordNet's unseen examples.
#: A sense with n uses moves by this much of n / (n + 2) of the way that they show.
_SHIFT = 0.7
#: The weight of a vector's squared distance from where the shift has put it.
_PENALTY = 150.0
_STEPS, _MOMENTUM = 10, 0.5
_PAIRS_AT_ONCE = 4096


@dataclass(frozen=True)
class Evidence:
    """Uses as a reader sees them, with their candidates."""

    queries: np.ndarray
    candidates: Candidates
    #: For each candidate: whether it is right, and all of its logit but the cosine's part.
    right: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, uses: Uses, lexicon: Lexicon, scorer: Scorer) -> "Evidence":
        """No prior applies to an example, since examples show every sense alike."""
        head = scorer.context_head
        candidates, right = uses.candidates(lexicon, scorer.space.covered, pooled=False)
        matches = scorer.match(uses.contexts, candidates, None)
        plain = cls(matches.queries, candidates, right, candidates.cues @ head.cue_weights)
        pulls = matches.cosines - plain.cosines(scorer.space.vectors[:])
        priors = head.prior[candidates.rows] * ~uses.is_example[candidates.owners]
        offsets = plain.offsets + priors + head.temperature * pulls
        return cls(matches.queries, candidates, right, offsets)

    @classmethod
    def of_taught(cls, scorer: Scorer) -> "Evidence":
        """Take the examples that a glossary has taught."""
        inventory, taught = scorer.space.inventory, scorer.space.taught_by_row
        gold = [row for row, sense in taught.items() for _ in sense.queries]
        rows = [inventory.senses(inventory.lemmas[r], inventory.parts_of_speech[r]) for r in gold]
        candidates = Candidates.of(inventory, [inventory.forms[row] for row in gold], rows)
        queries = np.concatenate([sense.queries for sense in taught.values()])
        right = candidates.rows == np.array(gold)[candidates.owners]
        return cls(queries, candidates, right, candidates.cues @ scorer.context_head.cue_weights)

    def cosines(self, vectors: np.ndarray) -> np.ndarray:
        rows, owners = self.candidates.rows, self.candidates.owners
        firsts = range(0, max(1, len(rows)), _PAIRS_AT_ONCE)
        parts = (slice(at, at + _PAIRS_AT_ONCE) for at in firsts)
        return np.concatenate(
            [np.einsum("ij,ij->i", vectors[rows[p]], self.queries[owners[p]]) for p in parts]
        )

    def sums(self, weights: np.ndarray, senses: int) -> np.ndarray:
        """Add each use's query to each of its candidates, times that candidate's weight."""
        parts = weights.astype(np.float32), self.candidates.rows, self.candidates.bounds
        return np.asarray(csr_matrix(parts, (len(self.queries), senses)).T @ self.queries)


def _shifted(vectors: np.ndarray, inventory: Inventory, sets: Sequence[Evidence]) -> np.ndarray:
    """Move each sense along what sets its uses apart from all the uses of its word."""
    counts = sum(np.bincount(one.candidates.rows, one.right, len(vectors)) for one in sets)
    rows = np.flatnonzero(counts)
    sums = np.sum([one.sums(one.right, len(vectors))[rows] for one in sets], axis=0)
    shown = np.asarray(counts)[rows, None]
    names = [f"{inventory.lemmas[row]} {inventory.parts_of_speech[row]}" for row in rows.tolist()]
    words = np.unique(names, return_inverse=True)[1]
    of_word = csr_matrix((np.ones(len(rows)), (words, np.arange(len(rows)))))
    centres = (of_word @ sums / (of_word @ shown))[words]
    moved = vectors.copy()
    moved[rows] = unit(vectors[rows] + _SHIFT * (sums - shown * centres) / (shown + 2))
    return moved


def moved_vectors(scorer: Scorer, sets: Sequence[Evidence]) -> np.ndarray:
    """Shift the vectors towards their uses, then descend the ranking loss from there.

    Each vector's step is divided by an estimate of its curvature, so a few steps are enough.
    """
    start = _shifted(scorer.space.vectors[:], scorer.space.inventory, sets)
    temperature = float(scorer.context_head.temperature)
    change, step = np.zeros_like(start), np.zeros_like(start)
    for _ in range(_STEPS):
        vectors, gradient = unit(start + change), np.zeros_like(start)
        curvature = np.zeros(len(start), np.float32)
        for one in sets:
            owners, logits = one.candidates.owners, temperature * one.cosines(vectors) + one.offsets
            odds = np.exp(logits - NUMPY.peaks(logits, owners))
            shares = odds / NUMPY.totals(odds, owners)
            errors = shares - odds * one.right / NUMPY.totals(odds * one.right, owners)
            gradient += one.sums(errors, len(start))
            bends = np.maximum(shares * (1 - shares), abs(errors) / 2)
            curvature += np.bincount(one.candidates.rows, bends, len(start))
        gradient -= vectors * np.einsum("ij,ij->i", gradient, vectors)[:, None]
        scale = _PENALTY + temperature**2 / 2 * curvature[:, None]
        step = _MOMENTUM * step + (temperature * gradient + _PENALTY * change) / scale
        change -= step
    return unit(start + change)
