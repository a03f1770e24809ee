"""The Interlingual Index, whose ids join WordNet 3.0's synsets to those of other wordnets."""

from functools import cache

import numpy as np

from metasense.store.senses.bundled import BUNDLED

#: The index numbers the synsets from 1, in this order of their types and then by offset.
_TYPES = "arvn"
_ROOM_FOR_OFFSETS = 10**8


@cache
def _synsets() -> np.ndarray:
    """Return each synset as its type's place and its offset, in one rising number."""
    with np.load(BUNDLED / "ili.npz") as gaps:
        parts = [np.cumsum(gaps[kind]) + at * _ROOM_FOR_OFFSETS for at, kind in enumerate(_TYPES)]
    return np.concatenate(parts)


def ili_of(synset: str) -> str | None:
    offset, _, kind = synset.replace("-s", "-a").partition("-")
    if not (len(offset) == 8 and offset.isdecimal() and len(kind) == 1 and kind in _TYPES):
        return None
    wanted, synsets = _TYPES.index(kind) * _ROOM_FOR_OFFSETS + int(offset), _synsets()
    at = int(synsets.searchsorted(wanted))
    return f"i{at + 1}" if at < len(synsets) and synsets[at] == wanted else None


def synset_of(number: int) -> str | None:
    """Return the synset of the id `i{number}`. A satellite comes back as an adjective."""
    if not 1 <= number <= len(_synsets()):
        return None
    kind, offset = divmod(int(_synsets()[number - 1]), _ROOM_FOR_OFFSETS)
    return f"{offset:08}-{_TYPES[kind]}"
