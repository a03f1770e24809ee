"""Which store to open, and how to run it."""

import os
from dataclasses import dataclass
from pathlib import Path

from metasense.store.encoder.spec import Precision
from metasense.store.errors import InputError
from metasense.store.format.storage import BUNDLED_STORE, DEFAULT_MODEL, bundled_model
from metasense.store.pipeline.request import check_count


@dataclass(frozen=True)
class Options:
    store: Path = BUNDLED_STORE
    wordnet: Path | None = None
    #: A folder or a hub name that holds the store's encoder.
    encoder: str | None = None
    precision: Precision = "int8"
    device: str = "auto"
    threads: int | None = None
    #: The name of the store's reader, or of a bundled one. None means the store's first.
    model: str | None = None
    #: A folder of other languages' wordnets.
    languages: Path | None = None
    #: Those that a service loads before it opens.
    ready_languages: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.threads is not None:
            check_count("threads", self.threads)
        if self.device not in {"auto", "cpu", "cuda"}:
            raise InputError(f"device must be 'auto', 'cpu' or 'cuda', not {self.device!r}.")


def store_of(store: str | os.PathLike[str] | None, model: str | None) -> Path:
    """The chosen store, or else the file of the bundled model."""
    return bundled_model(model or DEFAULT_MODEL) if store is None else Path(store)
