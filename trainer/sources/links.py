"""WordNet as sparse matrices over its synsets."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from metasense.store.senses.wordnet import WordNet


def link_matrix(wordnet: WordNet, follow: Callable[[str], bool]) -> sparse.csr_array:
    """1 where a synset points to another with a symbol that `follow` accepts."""
    pairs = {
        (origin, target)
        for origin, synset in enumerate(wordnet.synsets)
        for symbol, target in synset.links
        if follow(symbol) and origin != target
    }
    ends = np.array(sorted(pairs), np.int64).reshape(-1, 2)
    shape = (len(wordnet.synsets),) * 2
    return sparse.csr_array((np.ones(len(ends), np.float32), ends.T), shape)


def neighbour_weights(wordnet: WordNet) -> sparse.csr_array:
    """Rows that average a synset's neighbours. Hubs count for less, since they say less."""
    links = link_matrix(wordnet, lambda _: True)
    links = links.maximum(links.T)
    weighted = links @ sparse.diags_array(np.maximum(links.sum(axis=1), 1) ** -0.25)
    totals = np.maximum(weighted.sum(axis=1), 1e-9)
    return sparse.csr_array(sparse.diags_array(1 / totals) @ weighted, dtype=np.float32)


def sum_by(groups: np.ndarray, count: int, vectors: np.ndarray) -> np.ndarray:
    """Row g is the sum of the vectors in group g."""
    ones = np.ones(len(groups), np.float32)
    members = sparse.csr_array((ones, (groups, np.arange(len(groups)))), (count, len(groups)))
    return np.asarray(members @ vectors.astype(np.float32, copy=False))
