"""The store that is being served, and taking up a new one without dropping a request."""

import gc
import logging
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path

from metasense.app.engine.model import Model
from metasense.app.engine.options import Options
from metasense.app.engine.summary import Summary
from metasense.store.errors import MetaSenseError

logger = logging.getLogger("metasense")
POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Loaded:
    model: Model
    summary: Summary


def _stamp(path: Path) -> tuple[int, ...] | None:
    """Both times count: a copy may keep the first, and on Windows the second never changes."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _load(options: Options, old: Model | None, *, neighbours: bool) -> Loaded:
    model = Model(options, old)
    summary = model.preload(neighbours=neighbours)
    for lang in options.ready_languages:
        model.disambiguate("", lang=lang)
    return Loaded(model, summary)


class LiveStore:
    """A request reads `current` once, so it is answered by one store from start to end."""

    def __init__(self, options: Options, *, will_fork: bool = False) -> None:
        """The neighbours' index waits for the first search, unless workers are to share it."""
        self._options = options
        self._tried = self._seen = _stamp(options.store)
        self.current = _load(options, None, neighbours=will_fork)
        self.refusals = 0
        self._retired: weakref.WeakSet[Model] = weakref.WeakSet()

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            self.poll()

    def poll(self, *, at_once: bool = False) -> None:
        """Reload when the file has changed and then stood still, as a finished copy does."""
        stamp = _stamp(self._options.store)
        if stamp != self._tried and (at_once or stamp == self._seen):
            self._tried = stamp
            self.reload()
        self._seen = stamp
        if self._retired:
            # A model holds cycles, and the first was frozen, so nothing else would free it.
            gc.unfreeze()
            gc.collect()

    def reload(self) -> None:
        try:
            old = self.current
            self.current = _load(self._options, old.model, neighbours=False)
        except (MetaSenseError, MemoryError) as error:
            self.refusals += 1
            logger.error("The new store is refused, and the old one goes on serving. %s", error)
        else:
            self._retired.add(old.model)
            logger.info("Now serving the store with SHA-256 %s", self.current.summary.store.sha256)
