"""The one formula for a sense's probability, in training, in development scores and in serving.

    P(sense) = P(its word class) * softmax(temperature * cosine + prior + cues)

The softmax is over the use's candidates of that class. A class's probability is the word
classifier's, moved towards the classes whose senses score well. Arrays have one entry for each
candidate, and are NumPy's or, given another `Arithmetic`, another library's.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from metasense.store.pipeline.candidates import CASE_CUES
from metasense.store.pipeline.heads import COLUMN

Array = Any


class Arithmetic(Protocol):
    def exp(self, values: Array) -> Array: ...

    def peaks(self, values: Array, groups: Array) -> Array:
        """For each entry, the largest value of its group."""

    def totals(self, values: Array, groups: Array) -> Array:
        """For each entry, the sum of its group."""


class _NumpyArithmetic:
    def exp(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(values))

    def peaks(self, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
        peaks = np.full(groups.max(initial=0) + 1, -np.inf)
        np.maximum.at(peaks, groups, values)
        return np.asarray(peaks[groups])

    def totals(self, values: np.ndarray, groups: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(groups, values)[groups])


NUMPY = _NumpyArithmetic()


class ClassSupport(NamedTuple):
    """What the word classifier says of each candidate."""

    #: The column of the word class that it competes in.
    word_class: Array
    #: The probability that the word is of a class that may carry the candidate.
    probability: Array
    #: See `WordClassHead.sense_evidence`.
    sense_evidence: float = 0.0


def posterior(
    *,
    owners: Array,
    cosines: Array,
    temperature: Array,
    prior: Array,
    cues: Array,
    cue_weights: Array,
    support: ClassSupport | None,
    arithmetic: Arithmetic = NUMPY,
) -> Array:
    """With no `support`, the part of speech is known and a use's probabilities add up to 1."""
    logits = temperature * cosines + (prior + (cues * cue_weights).sum(1))
    groups = owners if support is None else owners * len(COLUMN) + support.word_class
    raised = arithmetic.exp(logits - arithmetic.peaks(logits, groups))
    within = raised / arithmetic.totals(raised, groups)
    if support is None:
        return within
    joint = within * support.probability
    if not support.sense_evidence:
        return joint
    # The word classifier has weighed letter case already.
    blind = logits - (cues[:, :CASE_CUES] * cue_weights[:CASE_CUES]).sum(1)
    strength = arithmetic.totals(arithmetic.exp(blind - arithmetic.peaks(blind, owners)), groups)
    moved = joint * strength**support.sense_evidence
    return moved * arithmetic.totals(joint, owners) / arithmetic.totals(moved, owners)
