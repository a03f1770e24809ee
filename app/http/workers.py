"""Serve from several processes, which share the memory of one loaded model."""

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from metasense.app.engine.forking import end_with_parent
from metasense.app.http.live_store import POLL_SECONDS, LiveStore

logger = logging.getLogger("metasense")
#: A worker that keeps dying sooner than this waits twice as long each time.
_SOUND_AFTER_SECONDS = 60
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 30


class _StopError(Exception):
    pass


def _stop(*_: object) -> None:
    raise _StopError


@dataclass
class _Place:
    """One worker's number, and the processes that have held it."""

    number: int
    process: BaseProcess | None = None
    started: float = 0.0
    #: When the next process starts, and how long the one after an early death will wait.
    due: float = 0.0
    pause: float = 0.0

    def note_death(self) -> None:
        now = time.monotonic()
        pause = 0.0 if now - self.started > _SOUND_AFTER_SECONDS else self.pause
        logger.error("Worker %d has died, and is started again in %g s.", self.number, pause)
        self.process, self.due = None, now + pause
        self.pause = min(max(2 * pause, _FIRST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)


def run_workers(count: int, serve: Callable[[int], None], live: LiveStore) -> None:
    """Run until a signal comes. A worker that dies is replaced, under the same number.

    This process follows the store's file too, so that a new worker starts with the live store.
    """
    forks = multiprocessing.get_context("fork")
    places = [_Place(number) for number in range(1, count + 1)]

    def running() -> list[BaseProcess]:
        return [place.process for place in places if place.process and place.process.is_alive()]

    def work(number: int) -> None:
        end_with_parent()
        for kind in (signal.SIGTERM, signal.SIGINT):
            signal.signal(kind, signal.SIG_IGN)  # uvicorn sets its own while it serves.
        serve(number)

    with suppress(_StopError):
        for kind in (signal.SIGTERM, signal.SIGINT):
            signal.signal(kind, _stop)
        while True:
            for place in places:
                if place.process and not place.process.is_alive():
                    place.note_death()
                if place.process is None and place.due <= time.monotonic():
                    live.poll(at_once=True)
                    place.process = forks.Process(target=work, args=(place.number,))
                    place.process.start()
                    place.started = time.monotonic()
            wait([worker.sentinel for worker in running()], POLL_SECONDS)
            live.poll()
    for kind in (signal.SIGTERM, signal.SIGINT):
        signal.signal(kind, signal.SIG_IGN)
    # A worker that has only just started does not yet listen for the signal.
    while alive := running():
        for worker in alive:
            worker.terminate()
        wait([worker.sentinel for worker in alive], 1)
