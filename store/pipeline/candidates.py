"""The senses that each use of a word may have, in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from metasense.store.lang.english import ENGLISH
from metasense.store.lang.language import Language
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory

CUE_COUNT = 4
#: So many of the first cues are of letter case.
CASE_CUES = 2
_ADJ = PARTS_OF_SPEECH.index("adj")


@dataclass(frozen=True)
class Candidates:
    """Use i owns entries `bounds[i]:bounds[i + 1]` of the other arrays."""

    #: In the sense space.
    rows: np.ndarray
    bounds: np.ndarray
    #: (entries, CUE_COUNT): a proper noun for a word in lower case; a proper noun for a word
    #: with a capital; a lemma that is spelled just as the word is; and such a lemma that is an
    #: adjective's comparative or superlative, which WordNet may list beside its base form.
    cues: np.ndarray
    #: The same senses in the lexicon's inventory, which differs for another language.
    lexicon_rows: np.ndarray
    #: Whether a name may carry the sense.
    names_one_thing: np.ndarray

    @classmethod
    def of(
        cls,
        inventory: Inventory,
        words: Sequence[str],
        rows: Sequence[Sequence[int]],
        language: Language = ENGLISH,
    ) -> "Candidates":
        sizes = list(map(len, rows))
        flat = list(chain.from_iterable(rows))
        chosen, owners = np.array(flat, np.int64), np.repeat(np.arange(len(sizes)), sizes)
        folded, lemmas = list(map(language.fold, words)), inventory.lemmas
        lower = np.array(list(map(str.islower, words)), bool)[owners]
        graded = np.array([form.endswith(language.degrees) for form in folded], bool)[owners]
        pairs = zip(flat, owners.tolist(), strict=True)
        exact = np.array([lemmas[row] == folded[owner] for row, owner in pairs], bool)
        proper, is_adj = inventory.has_capitals[chosen], inventory.pos_numbers[chosen] == _ADJ
        cues = [proper & lower, proper & ~lower, exact, exact & graded & is_adj]
        return cls(
            inventory.space_rows(chosen),
            np.cumsum([0, *sizes]),
            np.array(cues, np.float32).T.copy(),
            chosen,
            inventory.names_one_thing[chosen],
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
