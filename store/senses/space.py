"""The sense space: an inventory, its vectors, and the projections that made them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metasense.store.senses.inventory import Inventory
from metasense.store.senses.vectors import SenseVectors

_ROWS_IN_THE_ID = 64


@dataclass(frozen=True)
class SourceRecord:
    """A source's vector x adds `unit(x - centre) @ projection` to its sense's embedding."""

    centre: np.ndarray
    projection: np.ndarray
    #: One bit for each sense, packed: whether the source had it.
    coverage: np.ndarray


@dataclass(frozen=True)
class SenseSpace:
    #: What a reader names as its space. Adding a glossary's senses keeps it.
    id: str
    inventory: Inventory
    vectors: SenseVectors
    sources: Mapping[str, SourceRecord]
    #: The recipe, data hashes and licences, as JSON values.
    about: Mapping[str, Any]
    #: By key, for senses that WordNet does not define.
    definitions: Mapping[str, str]

    def __post_init__(self) -> None:
        if len(self.vectors) != len(self.inventory):
            raise ValueError(f"{len(self.inventory)} senses have {len(self.vectors)} vectors")

    @cached_property
    def covered(self) -> np.ndarray:
        """For each sense, whether any source had it. The others have no vector."""
        bits = np.bitwise_or.reduce([record.coverage for record in self.sources.values()])
        return np.unpackbits(bits, count=len(self.inventory)).astype(bool)


def space_id(
    inventory: Inventory, vectors: SenseVectors, sources: Mapping[str, SourceRecord]
) -> str:
    """A digest of the projections and of a sample of the vectors of WordNet's senses."""
    sample = vectors.values[: inventory.first_own : 1 + inventory.first_own // _ROWS_IN_THE_ID]
    digest = hashlib.sha256(f"{inventory.first_own}".encode() + sample.tobytes())
    for record in sources.values():
        digest.update(record.projection.tobytes())
    return digest.hexdigest()[:16]
