"""Score each use of a word against its candidate senses, all uses at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from metasense.store.heads import ContextHead
from metasense.store.inventory import PARTS_OF_SPEECH, Inventory
from metasense.store.lexicon import fold
from metasense.store.vectors import SenseVectors

CUE_COUNT = 3
_PAIRS_AT_ONCE = 8192


@dataclass(frozen=True)
class Candidates:
    """Use i owns entries `bounds[i]:bounds[i + 1]` of the other arrays."""

    rows: np.ndarray
    bounds: np.ndarray
    #: (entries, CUE_COUNT): a proper noun for a word in lower case; a proper noun for a word
    #: with a capital; a lemma that is spelled just as the word is.
    cues: np.ndarray

    @classmethod
    def of(
        cls, inventory: Inventory, words: Sequence[str], rows: Sequence[Sequence[int]]
    ) -> "Candidates":
        cues = []
        for word, senses in zip(words, rows, strict=True):
            lower, folded = word.islower(), fold(word)
            for row in senses:
                lemma = inventory.lemmas[row]
                proper = inventory.forms[row] != lemma
                cues.append((proper and lower, proper and not lower, lemma == folded))
        return cls(
            np.fromiter(chain.from_iterable(rows), np.int64),
            np.cumsum([0, *map(len, rows)]),
            np.array(cues, np.float32).reshape(-1, CUE_COUNT),
        )

    @property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def entries(self, use: int) -> slice:
        return slice(self.bounds[use], self.bounds[use + 1])


def cosines(vectors: SenseVectors, queries: np.ndarray, candidates: Candidates) -> np.ndarray:
    owners, result = candidates.owners, np.empty(len(candidates.rows), np.float32)
    for first in range(0, len(result), _PAIRS_AT_ONCE):
        some = slice(first, first + _PAIRS_AT_ONCE)
        result[some] = np.einsum("ij,ij->i", vectors[candidates.rows[some]], queries[owners[some]])
    return result


def logits(head: ContextHead, similarities: np.ndarray, candidates: Candidates) -> np.ndarray:
    known = head.prior[candidates.rows] + candidates.cues @ head.cue_weights
    return np.asarray(head.temperature * similarities + known)


def softmax_within(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Probabilities that add up to 1 among the entries of each group."""
    peaks = np.full(groups.max(initial=0) + 1, -np.inf)
    np.maximum.at(peaks, groups, scores)
    raised = np.exp(scores - peaks[groups])
    return np.asarray(raised / np.bincount(groups, raised)[groups])


def phrase_shape(inventory: Inventory, written: str, rows: Sequence[int]) -> list[bool]:
    """What the phrase classifier knows of a phrase beside its vectors."""
    parts = {inventory.parts_of_speech[row] for row in rows}
    proper = all(inventory.forms[row] != inventory.lemmas[row] for row in rows)
    return [
        *(pos in parts for pos in PARTS_OF_SPEECH),
        len(written.split()) == 1,
        len(written.split()) > 2,
        proper and written.islower(),
        proper and not written.islower(),
        any(inventory.lemmas[row] == fold(written) for row in rows),
    ]
