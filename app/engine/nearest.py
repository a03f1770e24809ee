"""The senses nearest to a sense or to a use, as rows with their cosines."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from metasense.app.engine.once import Once
from metasense.store.arrays import unit
from metasense.store.errors import InputError, UnknownSenseError
from metasense.store.pipeline.request import check_count
from metasense.store.senses.index import SenseIndex
from metasense.store.senses.inventory import PARTS_OF_SPEECH, parse_pos
from metasense.store.senses.space import SenseSpace

Found = list[tuple[int, float]]


class Nearest:
    def __init__(self, space: SenseSpace) -> None:
        self._space = space
        self.index = Once(lambda: SenseIndex(space.vectors, space.inventory.first_modern))

    def vector(self, row: int) -> np.ndarray:
        if not self._space.covered[row]:
            raise UnknownSenseError(
                f"No source of this store had {self._space.inventory.keys[row]}, so it has no "
                "vector and no neighbours. Train with a source that has it."
            )
        return np.array(self._space.vectors[np.array([row])][0])

    def checked(self, vector: ArrayLike) -> np.ndarray:
        """Return a caller's vector at unit length."""
        width = self._space.vectors.width
        with suppress(TypeError, ValueError, OverflowError):
            values = np.asarray(vector, np.float64)
            if values.shape == (width,) and np.isfinite(values).all() and values.any():
                return unit(values / abs(values).max()).astype(np.float32)
        raise InputError(
            f"vector must be {width} finite numbers that are not all zero, as /embed gives."
        )

    def to_sense(
        self, row: int, k: int, pos: str | None, exclude: str | None, distinct: bool, modern: bool
    ) -> Found:
        inventory, vector = self._space.inventory, self.vector(row)
        if exclude == "synset":
            left_out = inventory.synset_to_rows[inventory.synsets[row]]
        elif exclude == "lemma":
            left_out = inventory.senses(inventory.lemmas[row])
        elif exclude is None:
            left_out = [row]
        else:
            raise InputError(f"exclude must be 'synset' or 'lemma', not {exclude!r}.")
        return self.to_vector(
            vector, k, pos, left_out, distinct, modern, inventory.is_offensive[row]
        )

    def to_vector(
        self,
        query: np.ndarray,
        k: int,
        pos: str | None,
        left_out: list[int],
        distinct: bool,
        modern: bool,
        offensive: bool | np.bool_,
    ) -> Found:
        """`distinct` keeps only the nearest sense of each synset. `offensive` lets slurs in."""
        check_count("k", k)
        inventory, allowed = self._space.inventory, self._space.covered.copy()
        if pos:
            allowed &= inventory.pos_numbers == PARTS_OF_SPEECH.index(parse_pos(pos))
        if not offensive:
            allowed &= ~inventory.is_offensive
        allowed[left_out] = False
        allowed[inventory.first_modern :] &= bool(modern)
        asked = k = min(k, len(allowed))
        while True:
            rows, cosines = self.index().search(query, asked, allowed)
            best: dict[str | int, tuple[int, float]] = {}
            for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
                best.setdefault(inventory.synsets[row] if distinct else row, (row, cosine))
            if len(best) >= k or len(rows) < asked:
                return list(best.values())[:k]
            asked *= 3
