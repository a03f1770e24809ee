"""A store holds one sense space and its readers."""

from collections.abc import Mapping
from dataclasses import dataclass

from metasense.store.pipeline.reader import Reader
from metasense.store.senses.space import SenseSpace


@dataclass(frozen=True)
class Store:
    space: SenseSpace
    #: By name, the default first. With none, the store can only give neighbours.
    readers: Mapping[str, Reader]
    #: Of the file that it was read from.
    sha256: str = ""

    @property
    def default_reader(self) -> Reader | None:
        return next(iter(self.readers.values()), None)
