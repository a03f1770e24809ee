"""The senses nearest to a sense or to a use, as rows with their cosines."""

import numpy as np

from metasense.app.engine.once import Once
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

    def to_sense(
        self, row: int, k: int, pos: str | None, exclude: str | None, distinct: bool, modern: bool
    ) -> Found:
        inventory = self._space.inventory
        if not self._space.covered[row]:
            raise UnknownSenseError(
                f"No source of this store had {inventory.keys[row]}, so it has no vector and no "
                "neighbours. Train with a source that has it."
            )
        if exclude == "synset":
            left_out = inventory.synset_to_rows[inventory.synsets[row]]
        elif exclude == "lemma":
            left_out = inventory.senses(inventory.lemmas[row])
        elif exclude is None:
            left_out = [row]
        else:
            raise InputError(f"exclude must be 'synset' or 'lemma', not {exclude!r}.")
        vector = self._space.vectors[np.array([row])][0]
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
