"""WordNet as sparse matrices over its synsets."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from metasense.store.senses.wordnet import WordNet

if TYPE_CHECKING:  # Teaching a glossary needs only `sum_by`, and must work with no scipy.
    from scipy import sparse


def link_matrix(wordnet: WordNet, follow: Callable[[str], bool]) -> "sparse.csr_array":
    """1 where a synset points to another with a symbol that `follow` accepts."""
    from scipy import sparse

    pairs = {
        (origin, target)
        for origin, synset in enumerate(wordnet.synsets)
        for symbol, target in synset.links
        if follow(symbol) and origin != target
    }
    ends = np.array(sorted(pairs), np.int64).reshape(-1, 2)
    shape = (len(wordnet.synsets),) * 2
    return sparse.csr_array((np.ones(len(ends), np.float32), ends.T), shape)


def neighbour_weights(wordnet: WordNet) -> "sparse.csr_array":
    """Rows that average a synset's neighbours. Hubs count for less, since they say less."""
    from scipy import sparse

    links = link_matrix(wordnet, lambda _: True)
    links = links.maximum(links.T)
    weighted = links @ sparse.diags_array(np.maximum(links.sum(axis=1), 1) ** -0.25)
    totals = np.maximum(weighted.sum(axis=1), 1e-9)
    return sparse.csr_array(sparse.diags_array(1 / totals) @ weighted, dtype=np.float32)


def sum_by(groups: np.ndarray, count: int, vectors: np.ndarray) -> np.ndarray:
    """Row g is the sum of the vectors in group g."""
    sums, order = np.zeros((count, vectors.shape[1]), np.float32), np.argsort(groups, kind="stable")
    present, firsts = np.unique(groups[order], return_index=True)
    for group, members in zip(present, np.split(order, firsts[1:]), strict=False):
        sums[group] = vectors[members].sum(axis=0, dtype=np.float32)
    return sums
