"""What the Word-in-Context classifier sees of two uses of a word."""

from dataclasses import dataclass

import numpy as np

from metasense.store.arrays import softmax, unit

#: The first features are the paper's six cosines, averaged over both orders of the uses.
PAPER_FEATURES = 4
FEATURE_COUNT = 11


@dataclass(frozen=True)
class Belief:
    """One use: its unit vectors, and for each candidate sense a row, vector and probability."""

    word: np.ndarray
    query: np.ndarray
    rows: np.ndarray
    senses: np.ndarray
    probabilities: np.ndarray


def vector_features(first: Belief, second: Belief) -> np.ndarray:
    return np.array([first.word @ second.word, first.query @ second.query], np.float32)


def wic_features(first: Belief, second: Belief, temperature: float) -> np.ndarray:
    """The same whichever use comes first. Both must have candidates."""
    f1, f2 = first.query, second.query
    m1, m2 = (use.senses[use.probabilities.argmax()] for use in (first, second))
    features = [m1 @ m2, f1 @ f2, (m1 @ f1 + m2 @ f2) / 2, (m1 @ f2 + m2 @ f1) / 2]
    features.append(first.word @ second.word)
    _, shared1, shared2 = np.intersect1d(first.rows, second.rows, return_indices=True)
    without_prior = [softmax(temperature * (use.senses @ use.query)) for use in (first, second)]
    for p1, p2 in ((first.probabilities, second.probabilities), without_prior):
        features += [
            p1[shared1] @ p2[shared2],
            np.sqrt(p1[shared1] * p2[shared2]).sum(),
            unit(p1 @ first.senses) @ unit(p2 @ second.senses),
        ]
    return np.array(features, np.float32)
