"""Nearest senses: a FAISS index of 8-bit codes proposes, and the stored vectors decide."""

import numpy as np

from metasense.store.senses.vectors import SenseVectors

_EXACT_UP_TO = 5000
_SENSES_IN_A_CELL = 400
_TRAINING_STRIDE = 8
_ROWS_AT_ONCE = 4096
#: Cells to scan for ten neighbours. More neighbours lie further out, and need more.
_PROBES = 20
_SPARE_PROPOSALS = 16


class SenseIndex:
    def __init__(self, vectors: SenseVectors, trained_on: int | None = None) -> None:
        """The cells come from the first `trained_on` rows, so that later ones move none."""
        count = trained_on or len(vectors)
        self._vectors = vectors
        self._cells = None
        if count > _EXACT_UP_TO:
            import faiss  # Only where needed: it cannot share a process with torch on macOS.

            kind = f"IVF{count // _SENSES_IN_A_CELL},SQ8"
            cells = faiss.index_factory(vectors.width, kind, faiss.METRIC_INNER_PRODUCT)
            cells.cp.niter = 4
            cells.train(vectors[:count:_TRAINING_STRIDE])
            for first in range(0, len(vectors), _ROWS_AT_ONCE):
                cells.add(vectors[first : first + _ROWS_AT_ONCE])
            self._cells = cells

    def search(
        self, query: np.ndarray, k: int, allowed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Up to k rows among those that the mask `allowed` marks, with cosines, best first."""
        if self._cells is None:
            rows = np.flatnonzero(allowed)
        else:
            import faiss

            # This setting holds for the calling thread only; a request must not take every core.
            faiss.omp_set_num_threads(1)
            # What a narrow filter leaves may lie in any cell.
            narrow = np.count_nonzero(allowed) < 0.99 * len(allowed)
            probes = self._cells.nlist if narrow else _PROBES + k // 2
            bits = np.packbits(allowed, bitorder="little")
            among = faiss.SearchParametersIVF(sel=faiss.IDSelectorBitmap(bits), nprobe=probes)
            proposed = self._cells.search(query[None], k + _SPARE_PROPOSALS, params=among)[1][0]
            rows = np.sort(proposed[proposed >= 0])
        similarities = np.einsum("ij,j->i", self._vectors[rows], query).clip(-1, 1)
        best = np.argsort(-similarities, kind="stable")[:k]
        return rows[best], similarities[best]
