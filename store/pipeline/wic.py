"""Word in context: whether two uses of a word mean the same."""

from dataclasses import dataclass

import numpy as np

from metasense.store.arrays import softmax, unit
from metasense.store.pipeline.heads import Classifier

#: The first features are the paper's six cosines, averaged over both orders of the uses.
PAPER_FEATURES = 4
FEATURE_COUNT = 15
#: Two uses become near copies as these rise from the first value to the second: the cosine of
#: their words' vectors, and the likeness of their probabilities over meanings.
_COPY_COSINES, _COPY_LIKENESS = (0.8, 0.92), (0.8, 0.95)
_USUAL_LIKENESS = 0.8
_JUST_UNDER_A_HALF = 0.4999


@dataclass(frozen=True)
class Belief:
    """What a reader makes of one use: its unit vectors, and columns for its candidate senses."""

    word: np.ndarray
    query: np.ndarray
    rows: np.ndarray
    senses: np.ndarray
    probabilities: np.ndarray
    synsets: np.ndarray
    meanings: np.ndarray

    @property
    def together(self) -> np.ndarray:
        """For each two candidates, whether they belong to one meaning."""
        return np.asarray(np.equal.outer(self.meanings, self.meanings), np.float32)


def mean_the_same(first: Belief, second: Belief) -> np.ndarray:
    """For each candidate of the one and of the other, say whether their meanings share a synset."""
    shared = np.equal.outer(first.synsets, second.synsets)
    return np.asarray(first.together @ shared @ second.together > 0)


def _overlap(first: Belief, second: Belief, p1: np.ndarray, p2: np.ndarray) -> tuple[float, float]:
    """Return the chance of one meaning, and the Bhattacharyya likeness of the two distributions."""
    same = mean_the_same(first, second)
    root1, root2 = (p / np.sqrt(use.together @ p + 1e-12) for use, p in ((first, p1), (second, p2)))
    return float(p1 @ same @ p2), float(root1 @ same @ root2)


def vector_features(first: Belief, second: Belief) -> np.ndarray:
    return np.array([first.word @ second.word, first.query @ second.query], np.float32)


def wic_features(first: Belief, second: Belief, temperature: float) -> np.ndarray:
    """Return the same features whichever use comes first. Both must have candidates."""
    f1, f2 = first.query, second.query
    m1, m2 = (use.senses[use.probabilities.argmax()] for use in (first, second))
    features = [m1 @ m2, f1 @ f2, (m1 @ f1 + m2 @ f2) / 2, (m1 @ f2 + m2 @ f1) / 2]
    features.append(first.word @ second.word)
    _, shared1, shared2 = np.intersect1d(first.rows, second.rows, return_indices=True)
    with_prior = [first.probabilities, second.probabilities]
    without_prior = [softmax(temperature * (use.senses @ use.query)) for use in (first, second)]
    for p1, p2 in (with_prior, without_prior):
        features += [
            p1[shared1] @ p2[shared2],
            np.sqrt(p1[shared1] * p2[shared2]).sum(),
            unit(p1 @ first.senses) @ unit(p2 @ second.senses),
        ]
    for p1, p2 in (with_prior, without_prior):
        features += _overlap(first, second, p1, p2)
    return np.array(features, np.float32)


def same_meaning_chance(
    classifier: Classifier, first: Belief, second: Belief, temperature: float
) -> float:
    """Return the classifier's probability, raised towards 1 for near copies."""
    shared, likeness = _overlap(first, second, first.probabilities, second.probabilities)
    if not np.isin(first.rows, second.rows).any():
        return shared  # The classifier has only seen uses of one word.
    chance = float(classifier.probability(wic_features(first, second, temperature)))
    is_copy = np.interp(first.word @ second.word, _COPY_COSINES, (0, 1))
    is_copy *= np.interp(likeness, _COPY_LIKENESS, (0, 1))
    return chance + (1 - chance) * float(is_copy)


def same_context_chance(
    classifier: Classifier, first: Belief, second: Belief, likeness_weight: float
) -> float:
    """Do the same mainly by the vectors, for uses whose candidates cannot be trusted."""
    likeness = _USUAL_LIKENESS
    if len(first.rows) and len(second.rows):
        _, likeness = _overlap(first, second, first.probabilities, second.probabilities)
    logit = classifier.logits(vector_features(first, second))[0] + likeness_weight * likeness
    chance = float(1 + np.tanh(logit / 2)) / 2
    is_copy = np.interp(first.word @ second.word, (_COPY_COSINES[1], 1), (0, 1))
    return chance + (1 - chance) * float(is_copy)


def agreeing_senses(
    chance: float, same: np.ndarray, confidences: tuple[np.ndarray, np.ndarray]
) -> tuple[float, int, int]:
    """Return the probability, and the likeliest two senses that agree with its verdict.

    `same` says which senses mean the same. If all do or none does, the dictionary decides.
    """
    joint = np.outer(*confidences) + 1e-12
    if same.all():
        chance = max(chance, min(float(joint.sum()), 1), 0.5)
    elif not same.any():
        chance = min(chance * (1 - min(float(joint.sum()), 1)), _JUST_UNDER_A_HALF)
    chance = round(chance, 4)
    first, second = np.unravel_index((joint * (same == (chance >= 0.5))).argmax(), same.shape)
    return chance, int(first), int(second)
