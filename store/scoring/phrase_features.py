"""What the phrase classifier sees of a run of words."""

from collections.abc import Sequence

import numpy as np

from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory
from metasense.store.senses.lexicon import fold

_SHAPES = 9


def phrase_shape(inventory: Inventory, written: str, rows: Sequence[int]) -> list[bool]:
    """What the phrase classifier knows of a phrase beside its vectors."""
    parts = {inventory.parts_of_speech[row] for row in rows}
    proper = all(inventory.forms[row] != inventory.lemmas[row] for row in rows)
    return [
        *(pos in parts for pos in PARTS_OF_SPEECH),
        len(written.split()) == 1,
        len(written.split()) > 2,
        proper and written.islower(),
        proper and not written.islower(),
        any(inventory.lemmas[row] == fold(written) for row in rows),
    ]


def phrase_features(
    whole: np.ndarray, last_word: np.ndarray, log_odds: np.ndarray, shapes: list[list[bool]]
) -> np.ndarray:
    """Standardised vectors of each phrase and of its last word, beside what is known of it."""
    flags = np.array(shapes, np.float32).reshape(-1, _SHAPES)
    return np.column_stack([whole, last_word, log_odds / 4, flags / 2]).astype(np.float32)
