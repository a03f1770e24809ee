"""Serve from several processes, which share the memory of one loaded model."""

import logging
import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from metasense.app.engine.forking import end_with_parent

logger = logging.getLogger("metasense")


class _StopError(Exception):
    pass


def _stop(*_: object) -> None:
    raise _StopError


def run_workers(count: int, serve: Callable[[int], None]) -> None:
    """Until a signal comes. A worker that dies is replaced, under the same number."""
    forks = multiprocessing.get_context("fork")
    workers: dict[int, BaseProcess] = {}

    def work(number: int) -> None:
        end_with_parent()
        for kind in (signal.SIGTERM, signal.SIGINT):
            signal.signal(kind, signal.SIG_IGN)  # uvicorn sets its own while it serves.
        serve(number)

    with suppress(_StopError):
        for kind in (signal.SIGTERM, signal.SIGINT):
            signal.signal(kind, _stop)
        while True:
            for number in range(1, count + 1):
                if number not in workers or not workers[number].is_alive():
                    if number in workers:
                        logger.error("Worker %d has died, and is started again.", number)
                    workers[number] = forks.Process(target=work, args=(number,))
                    workers[number].start()
            wait([worker.sentinel for worker in workers.values()])
    for kind in (signal.SIGTERM, signal.SIGINT):
        signal.signal(kind, signal.SIG_IGN)
    # A worker that has only just started does not yet listen for the signal.
    while alive := [worker for worker in workers.values() if worker.is_alive()]:
        for worker in alive:
            worker.terminate()
        wait([worker.sentinel for worker in alive], 1)
