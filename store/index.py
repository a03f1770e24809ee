"""Nearest senses: a FAISS scan of short codes proposes, and the stored vectors decide."""

import faiss
import numpy as np

from metasense.store.vectors import SenseVectors

_EXACT_UP_TO = 5000
_TRAINING_ROWS = 4096
_ROWS_AT_ONCE = 16_384
_DIMENSIONS_IN_A_CODE = 2
_LEAST_PROPOSALS = 64
_PROPOSALS_FOR_EACH = 4


class SenseIndex:
    def __init__(self, vectors: SenseVectors) -> None:
        self._vectors = vectors
        self._codes = None
        if len(vectors) > _EXACT_UP_TO and vectors.width % _DIMENSIONS_IN_A_CODE == 0:
            parts = vectors.width // _DIMENSIONS_IN_A_CODE
            codes = faiss.IndexPQFastScan(vectors.width, parts, 4, faiss.METRIC_INNER_PRODUCT)
            codes.pq.cp.niter = 8
            codes.train(vectors[:: len(vectors) // _TRAINING_ROWS])
            for first in range(0, len(vectors), _ROWS_AT_ONCE):
                codes.add(vectors[first : first + _ROWS_AT_ONCE])
            self._codes = codes

    def search(
        self, query: np.ndarray, k: int, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to k rows among those that the mask `allowed` marks, with cosines, best first."""
        if self._codes is None:
            rows = np.flatnonzero(allowed)
        else:
            # This setting holds for the calling thread only; a request must not take every core.
            faiss.omp_set_num_threads(1)
            bits = np.packbits(allowed, bitorder="little")
            among = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
            count = max(_LEAST_PROPOSALS, _PROPOSALS_FOR_EACH * k)
            proposed = self._codes.search(query[None], count, params=among)[1][0]
            rows = np.sort(proposed[proposed >= 0])
        similarities = np.einsum("ij,j->i", self._vectors[rows], query).clip(-1, 1)
        best = np.argsort(-similarities, kind="stable")[:k]
        return rows[best], similarities[best]
