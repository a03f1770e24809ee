"""Which store to open, and how to run it."""

from dataclasses import dataclass
from pathlib import Path

from metasense.store.encoder.spec import Precision
from metasense.store.format.storage import BUNDLED_STORE


@dataclass(frozen=True)
class Options:
    store: Path = BUNDLED_STORE
    wordnet: Path | None = None
    #: A folder or a hub name that holds the store's encoder.
    encoder: str | None = None
    precision: Precision = "int8"
    device: str = "auto"
    threads: int | None = None
