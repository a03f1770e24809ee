"""Scores of answers that are right or wrong."""

import math

import numpy as np

_BINS = 10


def percent(correct: np.ndarray) -> float | None:
    return round(100 * float(np.mean(correct)), 2) if len(correct) else None


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float | None:
    """The mean gap between confidence and accuracy, over ten equal bins weighted by their size."""
    if not len(correct):
        return None
    bins = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    return round(float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(correct)), 3)


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """McNemar's exact two-sided test of two systems' answers to the same items."""
    wins, losses = int((first & ~second).sum()), int((~first & second).sum())
    tail = sum(math.comb(wins + losses, count) for count in range(min(wins, losses) + 1))
    return min(1.0, float(2 * tail / 2 ** (wins + losses)))
