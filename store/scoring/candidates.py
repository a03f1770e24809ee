"""The senses that each use of a word may have, in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from metasense.store.senses.inventory import Inventory
from metasense.store.senses.lexicon import fold

CUE_COUNT = 4


@dataclass(frozen=True)
class Candidates:
    """Use i owns entries `bounds[i]:bounds[i + 1]` of the other arrays."""

    rows: np.ndarray
    bounds: np.ndarray
    #: (entries, CUE_COUNT): a proper noun for a word in lower case; a proper noun for a word
    #: with a capital; a lemma that is spelled just as the word is; and such a lemma that is an
    #: adjective's comparative or superlative, which WordNet may list beside its base form.
    cues: np.ndarray

    @classmethod
    def of(
        cls, inventory: Inventory, words: Sequence[str], rows: Sequence[Sequence[int]]
    ) -> "Candidates":
        cues = []
        for word, senses in zip(words, rows, strict=True):
            lower, folded = word.islower(), fold(word)
            graded = folded.endswith(("er", "est", "worse", "worst"))
            for row in senses:
                lemma = inventory.lemmas[row]
                proper = inventory.forms[row] != lemma
                exact = lemma == folded
                is_degree = exact and graded and inventory.parts_of_speech[row] == "adj"
                cues.append((proper and lower, proper and not lower, exact, is_degree))
        return cls(
            np.fromiter(chain.from_iterable(rows), np.int64),
            np.cumsum([0, *map(len, rows)]),
            np.array(cues, np.float32).reshape(-1, CUE_COUNT),
        )

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    def peaks(self, values: np.ndarray) -> np.ndarray:
        """Each use's largest value, and at least 0."""
        peaks = np.zeros(len(self), values.dtype)
        np.maximum.at(peaks, self.owners, values)
        return peaks

    def entries(self, use: int) -> slice:
        return slice(self.bounds[use], self.bounds[use + 1])
