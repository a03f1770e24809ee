"""The operations on rows that most of the package needs."""

import numpy as np

_ROWS_AT_ONCE = 4096


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows at unit length; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def product(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Multiply float32 rows by a float64 matrix.

    BLAS adds in an order that depends on how many rows and threads it has. In float64 that is lost
    in the rounding to float32, so a row's result does not depend on the rows beside it.
    """
    if len(rows) <= _ROWS_AT_ONCE:
        return np.asarray(rows.astype(np.float64) @ matrix, np.float32)
    firsts = range(0, len(rows), _ROWS_AT_ONCE)
    return np.concatenate([product(rows[at : at + _ROWS_AT_ONCE], matrix) for at in firsts])
