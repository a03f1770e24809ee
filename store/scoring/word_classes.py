"""The word classifier's view of some words, and what their capitals add to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.scoring.class_features import (
    has_chosen_capital,
    is_beside_a_capital,
    opens_with_capital,
)
from metasense.store.scoring.heads import COLUMN, WordClass, WordClassHead
from metasense.store.text.prose import Offsets, Prose

_NAMES = np.array([COLUMN[WordClass.NAME], COLUMN[WordClass.PROPER_NOUN]])
_DETERMINER_BEFORE = re.compile(
    r"(?i)(?:\b(?:an?|the|this|these|each|any|my|your|his|her|its|our|their)|'s|[:\"(*-]) *$"
)


@dataclass(frozen=True)
class WordClasses:
    #: (words, word classes).
    probabilities: np.ndarray
    #: For each word, how likely a name it must be to lose its senses.
    sure_name: np.ndarray

    def __getitem__(self, which: np.ndarray) -> "WordClasses":
        return WordClasses(self.probabilities[which], self.sure_name[which])

    @property
    def function_word_chance(self) -> np.ndarray:
        return np.asarray(self.probabilities[:, COLUMN[WordClass.FUNCTION_WORD] :].sum(axis=1))


def word_classes(
    head: WordClassHead,
    prose: Prose,
    spans: Sequence[Offsets],
    forms: Sequence[str],
    words: np.ndarray,
    spelling: np.ndarray,
) -> WordClasses:
    """`words` are the spans' vectors, and `spelling` their `SpellingFeatures`."""
    text, classes = prose.plain.source, head.probabilities(words, spelling)
    sure_name = np.full(len(spans), head.sure_name)
    chosen, opens = has_chosen_capital(spelling), opens_with_capital(spelling)
    for at, (start, end) in enumerate(spans):
        if forms[at].islower() or is_beside_a_capital(text, start, end):
            continue
        is_title = text[start:end].istitle()
        sure_name[at] = head.sure_opening_name if opens[at] and is_title else 0
        determined = _DETERMINER_BEFORE.search(text, max(0, start - 10), start)
        # No corpus of ours has many names that are also words, as Docker and Rust are.
        if head.bare_capital_odds != 1 and chosen[at] and is_title and not determined:
            classes[at, _NAMES] *= head.bare_capital_odds
            classes[at] /= classes[at].sum()
    return WordClasses(classes, sure_name)
