"""Tagged uses to merge by, each paired with sources that have not seen it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from tqdm import tqdm

from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.encode import Contexts
from metasense.trainer.data.uses import Uses
from metasense.trainer.sources.building import SenseFeatures, SourceBuilder


@dataclass(frozen=True)
class Supervision:
    """Tagged uses. The arrays that say nothing else have one entry for each use."""

    contexts: Contexts
    gold: np.ndarray
    candidates: Candidates
    #: For each entry of `candidates`, whether it is a gold sense.
    right: np.ndarray
    is_example: np.ndarray
    fold: np.ndarray
    #: Gives, for each fold, the features that the other folds hold.
    without_fold: Callable[[], Sequence[SenseFeatures]]
    #: For each sense, a number that its lemma's senses share.
    lemma_of_row: np.ndarray
    #: As `SourceBuilder.first_axes`.
    first_axes: np.ndarray | None


def cross_fitted(
    builder: SourceBuilder, whole: SenseFeatures, uses: Uses, lexicon: Lexicon, folds: int
) -> Supervision:
    """A centroid holds the very use that it should match, so each fold gets its own."""
    candidates, right = uses.candidates(lexicon, whole.covered, pooled=True)
    fold = np.array([use.group % folds for use in uses.items])

    def without(left_out: int) -> SenseFeatures:
        needed = np.unique(candidates.rows[fold[candidates.owners] == left_out])
        return builder.needing_only(needed, uses, fold != left_out)

    return Supervision(
        contexts=uses.contexts,
        gold=uses.gold,
        candidates=candidates,
        right=right,
        is_example=uses.is_example,
        fold=fold,
        without_fold=cache(lambda: list(map(without, tqdm(range(folds), "Cross-fitting")))),
        lemma_of_row=np.unique(lexicon.inventory.lemmas, return_inverse=True)[1],
        first_axes=builder.first_axes,
    )
