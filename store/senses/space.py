"""The sense space: an inventory, its vectors, and the projections that made them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from metasense.store.senses.inventory import Inventory
from metasense.store.senses.taught import Taught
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
    #: By key.
    taught: Mapping[str, Taught] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.vectors) != len(self.inventory):
            raise ValueError(f"{len(self.inventory)} senses have {len(self.vectors)} vectors")

    @cached_property
    def covered(self) -> np.ndarray:
        """For each sense, whether any source had it. The others have no vector."""
        bits = np.bitwise_or.reduce([record.coverage for record in self.sources.values()])
        return np.unpackbits(bits, count=len(self.inventory)).astype(bool)

    @cached_property
    def taught_by_row(self) -> dict[int, Taught]:
        return {self.inventory.row_of_key(key): taught for key, taught in self.taught.items()}

    @cached_property
    def is_taught(self) -> np.ndarray:
        marks = np.zeros(len(self.inventory), bool)
        marks[list(self.taught_by_row)] = True
        return marks

    def _had(self, source: str) -> np.ndarray:
        bits = self.sources[source].coverage if source in self.sources else np.zeros(1, np.uint8)
        return np.unpackbits(bits, count=len(self.inventory))

    def select(self, rows: list[int]) -> "SenseSpace":
        inventory = self.inventory.select(rows)
        return replace(
            self,
            inventory=inventory,
            vectors=replace(self.vectors, values=self.vectors.values[rows]),
            sources={
                name: replace(record, coverage=np.packbits(self._had(name)[rows]))
                for name, record in self.sources.items()
            },
            definitions={k: self.definitions[k] for k in inventory.keys if k in self.definitions},
            taught={key: self.taught[key] for key in inventory.keys if key in self.taught},
        )

    def extended(self, added: "SenseSpace", version: str) -> "SenseSpace":
        """`added` may also teach, and give aliases to, the senses that are here already."""
        again = added.taught.keys() & self.taught.keys()
        return replace(
            self,
            inventory=self.inventory.extended(added.inventory, version),
            vectors=self.vectors.extended(added.vectors[:]),
            sources={
                name: replace(
                    old, coverage=np.packbits(np.append(self._had(name), added._had(name)))
                )
                for name, old in self.sources.items()
            },
            definitions={**self.definitions, **added.definitions},
            taught={**self.taught, **added.taught}
            | {key: added.taught[key].after(self.taught[key]) for key in again},
        )


def space_id(
    inventory: Inventory, vectors: SenseVectors, sources: Mapping[str, SourceRecord]
) -> str:
    """A digest of the projections and of a sample of the vectors of WordNet's senses."""
    sample = vectors.values[: inventory.first_own : 1 + inventory.first_own // _ROWS_IN_THE_ID]
    digest = hashlib.sha256(f"{inventory.first_own}".encode() + sample.tobytes())
    for record in sources.values():
        digest.update(record.projection.tobytes())
    return digest.hexdigest()[:16]
