"""A model's heavy parts, each loaded once, when it is first needed."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from metasense.app.catalogue import Catalogue, load_definitions
from metasense.app.scheduler import Scheduler
from metasense.app.tagger import Tagger
from metasense.store.contents import BUNDLED_STORE, Tagging, probe
from metasense.store.downloads import sha256
from metasense.store.encoder import Encoder, Precision, choose_device, usable_cores
from metasense.store.errors import NoEncoderError, StoreError
from metasense.store.hdf5 import read_store
from metasense.store.index import SenseIndex
from metasense.store.lexicon import Lexicon

logger = logging.getLogger("metasense")
#: Sound int8 and float32 agree far better than this; overflowing int8 or other weights do not.
_LEAST_AGREEMENT = 0.9

Part = TypeVar("Part")


@dataclass(frozen=True)
class Options:
    store: Path = BUNDLED_STORE
    wordnet: Path | None = None
    #: A folder or a hub name that holds the store's encoder.
    encoder: str | None = None
    precision: Precision = "int8"
    device: str = "auto"
    threads: int | None = None


class Once(Generic[Part]):
    def __init__(self, make: Callable[[], Part]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._made: list[Part] = []

    def __call__(self) -> Part:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]


def _fits(encoder: Encoder, tagging: Tagging) -> bool:
    if encoder.width != tagging.reference.shape[1]:
        return False
    found = probe(encoder, tagging.reading, tagging.standardiser)
    return bool(np.einsum("ij,ij->i", found, tagging.reference).min() >= _LEAST_AGREEMENT)


class Parts:
    def __init__(self, options: Options, running: Scheduler | None = None) -> None:
        """`running` is kept in place of a second encoder if it fits the store."""
        self.options = options
        self.threads = options.threads or usable_cores()
        self.store = read_store(options.store)
        self.sha256 = sha256(options.store)
        self._running = running
        self.lexicon = Once(lambda: Lexicon(self.store.inventory))
        self.scheduler = Once(self._scheduler)
        self.catalogue = Once(self._catalogue)
        self.index = Once(lambda: SenseIndex(self.store.vectors))
        self.tagger = Once(
            lambda: Tagger(self.store, self.tagging, self.lexicon(), self.scheduler())
        )
        self.pos_of_row = Once(lambda: np.array(self.store.inventory.parts_of_speech, "U4"))

    @property
    def tagging(self) -> Tagging:
        if self.store.tagging is None:
            raise NoEncoderError(
                "This store was trained with no corpus, so it has no encoder and cannot read "
                "text. It gives neighbours. To disambiguate, train again with --corpus."
            )
        return self.store.tagging

    def running_scheduler(self) -> Scheduler | None:
        return self.scheduler() if self.store.tagging else None

    def load_all(self) -> None:
        with ThreadPoolExecutor(2) as pool:
            scheduler, index = pool.submit(self.running_scheduler), pool.submit(self.index)
            self.lexicon()
            self.catalogue()
            scheduler.result()
            index.result()
        if self.store.tagging:
            self.tagger()
        self.store.inventory.resolve(self.store.inventory.keys[0])
        self.catalogue().sense(0)

    def _catalogue(self) -> Catalogue:
        inventory, definitions = self.store.inventory, dict(self.store.definitions)
        if not inventory.is_own(0):  # WordNet's senses, if there are any, come first.
            definitions = load_definitions(self.options.wordnet) | definitions
        return Catalogue(inventory, [definitions.get(key) for key in inventory.keys])

    def _scheduler(self) -> Scheduler:
        tagging, options = self.tagging, self.options
        spec = tagging.encoder
        if options.encoder:
            spec = replace(spec, name=options.encoder, revision=None)
        running, self._running = self._running, None
        if running and running.encoder.spec == spec and _fits(running.encoder, tagging):
            return running
        device = choose_device(options.device)
        encoder = Encoder(spec, precision=options.precision, device=device)
        if _fits(encoder, tagging):
            return Scheduler(encoder, self.threads)
        if encoder.runtime.endswith("int8"):
            del encoder
            encoder = Encoder(spec, precision="float32")
            if _fits(encoder, tagging):
                logger.warning("int8 gives wrong vectors on this CPU, so float32 is used: slower.")
                return Scheduler(encoder, self.threads)
        raise StoreError(
            f"The store {options.store} does not fit the encoder {spec.name}: the vectors differ "
            f"from those of training. Use the weights of {tagging.encoder.name} that made it."
        )
