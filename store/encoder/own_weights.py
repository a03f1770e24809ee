"""The part of an encoder that a reader carries: a change to the hub's weights, or all of them."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

#: Eight-bit weights overflow the 16-bit sums of x86 CPUs without VNNI; seven bits cannot.
WEIGHT_LEVELS = 63


def quantised(matrix: np.ndarray, levels: int = WEIGHT_LEVELS) -> tuple[np.ndarray, np.ndarray]:
    """Whole-number codes, and one scale for each row."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12) / levels
    steps = matrix / scales[:, None]
    return np.rint(steps, out=steps).astype(np.int8), scales.astype(np.float32)


@dataclass(frozen=True, eq=False)
class OwnWeights:
    """Arrays by name. Below the name of one of the encoder's weights stand either

    - `up` and `down`, whose product is added to the hub's weight; or
    - `codes` and `scales`, as `quantised` gives them; or
    - `values`.

    A whole encoder also has the bytes of `config.json` and `tokenizer.json`.
    """

    arrays: Mapping[str, np.ndarray]

    @property
    def is_whole(self) -> bool:
        return "config.json" in self.arrays

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnWeights) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @property
    def names(self) -> set[str]:
        """Of the weights that it changes or holds."""
        return {name.partition("/")[0] for name in self.arrays if "/" in name}

    def text(self, filename: str) -> str:
        return self.arrays[filename].tobytes().decode()

    def codes(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        if f"{name}/codes" not in self.arrays:
            return None
        return self.arrays[f"{name}/codes"], self.arrays[f"{name}/scales"]

    def change(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        if f"{name}/up" not in self.arrays:
            return None
        return self.arrays[f"{name}/up"], self.arrays[f"{name}/down"]

    def weight(self, name: str, published: Callable[[str], np.ndarray]) -> np.ndarray:
        if stored := self.codes(name):
            return np.asarray(stored[0] * stored[1][:, None])
        if f"{name}/values" in self.arrays:
            return self.arrays[f"{name}/values"].astype(np.float32)
        if (change := self.change(name)) is None:
            return published(name)
        up, down = (part.astype(np.float32) for part in change)
        return np.asarray(published(name) + up @ down)


NO_WEIGHTS = OwnWeights({})
