"""Share the encoder fairly: every text waits in one line, a few windows at a time."""

import atexit
import contextvars
import os
import queue
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np

from metasense.app.engine.once import Once
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.spec import Runtime

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CUDA_PIECES_IN_A_BATCH = 16_384
_CUDA_WINDOWS_AHEAD = 64


class AbandonedError(Exception):
    """The caller has gone, so the rest of its work is dropped."""


@dataclass
class Ticket:
    """What a request shares with the threads that work for it."""

    abandoned: threading.Event = field(default_factory=threading.Event)
    encoder_seconds: list[float] = field(default_factory=list)


current_ticket: contextvars.ContextVar[Ticket | None] = contextvars.ContextVar(
    "ticket", default=None
)


def check_wanted() -> None:
    """Long work calls this now and then, and so stops when its caller has gone."""
    if (ticket := current_ticket.get()) and ticket.abandoned.is_set():
        raise AbandonedError


@dataclass
class _Job:
    window: np.ndarray
    ticket: Ticket
    states: Future[np.ndarray] = field(default_factory=Future)


_Line = queue.SimpleQueue[_Job | None]
#: Each with its process, since a forked child has no thread to finish its parent's.
_unfinished: dict[Future[np.ndarray], int] = {}


@atexit.register
def _finish_windows() -> None:
    """A thread that is still in the encoder when Python ends would abort the process."""
    wait([states for states, process in _unfinished.copy().items() if process == os.getpid()])


def in_order(
    submit: Callable[[Item], Future[Answer]], items: Iterable[Item], ahead: int
) -> Iterator[Answer]:
    pending: deque[Future[Answer]] = deque()
    for item in items:
        check_wanted()
        pending.append(submit(item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def map_in_threads(
    work: Callable[[Item], Answer], items: Iterable[Item], threads: int
) -> Iterator[Answer]:
    """Like `map`, and as lazy: only a few items are taken before their answers are."""
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(
            lambda item: pool.submit(contextvars.copy_context().run, work, item), items, 2 * threads
        )


def _work(encoder: Encoder, line: _Line, budget: int) -> None:
    while (job := line.get()) is not None:
        jobs, pieces = [job], len(job.window)
        # Only a lone worker has a budget, so nobody can empty the line behind its back.
        while pieces < budget and not line.empty():
            if (more := line.get()) is None:
                line.put(None)
                break
            jobs.append(more)
            pieces += len(more.window)
        _run(encoder, jobs)


def _run(encoder: Encoder, jobs: list[_Job]) -> None:
    wanted = []
    for job in jobs:
        if job.ticket.abandoned.is_set():
            job.states.set_exception(AbandonedError())
        else:
            wanted.append(job)
    started = time.perf_counter()
    try:
        encoded = encoder.encode([job.window for job in wanted])
    except Exception as error:  # It belongs to the waiting callers; the worker must live on.
        for job in wanted:
            job.states.set_exception(error)
        return
    seconds = time.perf_counter() - started
    for job, states in zip(wanted, encoded, strict=True):
        job.ticket.encoder_seconds.append(seconds / len(wanted))
        job.states.set_result(states)


def _start(encoder: Encoder, workers: int, budget: int) -> _Line:
    line: _Line = queue.SimpleQueue()
    for _ in range(workers):
        threading.Thread(target=_work, args=(encoder, line, budget), daemon=True).start()
    return line


def _dismiss(lines: dict[int, Once[_Line]], workers: int) -> None:
    if line := lines.get(os.getpid()):
        for _ in range(workers):
            line().put(None)


class Scheduler:
    """On a CPU each thread encodes one window at a time. On CUDA one thread fills batches."""

    def __init__(self, encoder: Encoder, threads: int) -> None:
        self.encoder = encoder
        batching = encoder.runtime.wants_batches
        workers, budget = (1, _CUDA_PIECES_IN_A_BATCH) if batching else (threads, 0)
        self._ahead = _CUDA_WINDOWS_AHEAD if encoder.runtime is Runtime.TORCH_CUDA else threads + 1
        self._start = partial(_start, encoder, workers, budget)
        # Threads do not survive a fork, so each process starts its own line.
        self._lines: dict[int, Once[_Line]] = {}
        weakref.finalize(self, _dismiss, self._lines, workers).atexit = False

    def encode(self, windows: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        ticket = current_ticket.get() or Ticket()
        line = self._lines.setdefault(os.getpid(), Once(self._start))()

        def submit(window: np.ndarray) -> Future[np.ndarray]:
            job = _Job(window, ticket)
            line.put(job)  # First, so that Ctrl-C cannot leave a job that never ends.
            _unfinished[job.states] = os.getpid()
            job.states.add_done_callback(_unfinished.pop)
            return job.states

        return in_order(submit, windows, self._ahead)
