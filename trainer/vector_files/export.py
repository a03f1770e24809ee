"""Write a store's vectors in the formats that other tools read."""

from pathlib import Path

import numpy as np

from metasense.store.errors import InputError
from metasense.store.io.files import replacing
from metasense.store.senses.space import SenseSpace

SUFFIXES = (".npz", ".txt", ".bin")


def export(space: SenseSpace, out: Path) -> int:
    """Write npz, word2vec text or word2vec binary, by `out`'s suffix. Returns the count."""
    if (suffix := out.suffix.lower()) not in SUFFIXES:
        raise InputError(f"Cannot tell a format from {out.name}. End it in {', '.join(SUFFIXES)}.")
    rows = np.flatnonzero(space.covered)
    keys, vectors = [space.inventory.keys[row] for row in rows.tolist()], space.vectors[rows]
    if suffix != ".npz" and (spaced := next((key for key in keys if " " in key), None)):
        raise InputError(
            f"word2vec files cannot hold the key {spaced!r}: it has a space. Use .npz."
        )
    with replacing(out) as partial, partial.open("wb") as file:
        if suffix == ".npz":
            np.savez(file, labels=np.array(keys), vectors=vectors)
            return len(keys)
        file.write(b"%d %d\n" % vectors.shape)
        layout = b" ".join([b"%.6f"] * vectors.shape[1])
        for key, vector in zip(keys, vectors, strict=True):
            values = (
                layout % tuple(vector.tolist())
                if suffix == ".txt"
                else vector.astype("<f4").tobytes()
            )
            file.write(b"%s %s\n" % (key.encode(), values))
    return len(keys)
