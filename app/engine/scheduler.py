"""Share the encoder fairly: every text waits in one line, a few calls at a time."""

import contextvars
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from metasense.store.encoder.encoder import Encoder

Item = TypeVar("Item")
Result = TypeVar("Result")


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


def in_order(
    submit: Callable[[Item], Future[Result]], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Yield the items' results in order, with at most `ahead` of them under way."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        check_wanted()
        pending.append(submit(item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Work like `map`, and as lazily: only a few items are taken before their results are."""
    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(
            lambda item: pool.submit(contextvars.copy_context().run, work, item), items, 2 * threads
        )


def in_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], size: int, count: int
) -> Iterator[list[Item]]:
    """Group items in order. A group ends once it reaches the `size` or the `count`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size_of(item)) >= size or len(batch) >= count:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


class _Threads:
    """One process's encoder threads. Threads do not survive a fork, so a child makes its own."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.pool = ThreadPoolExecutor(count, "encoder")
        #: One for each caller that is encoding or waiting to.
        self.callers: set[object] = set()


class Scheduler:
    """On a CPU each thread makes one encoder call at a time. For torch there is one thread."""

    def __init__(self, encoder: Encoder, threads: int) -> None:
        self.encoder = encoder
        self._count = 1 if encoder.runtime.wants_batches else threads
        self._threads: dict[int, _Threads] = {}

    def keep_to_one_thread(self) -> None:
        """For a process that is one of several workers, each with a core."""
        self._threads[os.getpid()] = _Threads(1)

    def _call(
        self, windows: Sequence[np.ndarray], ticket: Ticket, chosen: list[int]
    ) -> list[tuple[int, np.ndarray]]:
        if ticket.abandoned.is_set():
            raise AbandonedError
        started = time.perf_counter()
        states = self.encoder.encode([windows[at] for at in chosen])
        ticket.encoder_seconds.append(time.perf_counter() - started)
        return list(zip(chosen, states, strict=True))

    def encode(self, windows: Sequence[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each window's index and states."""
        if (threads := self._threads.get(os.getpid())) is None:
            threads = self._threads.setdefault(os.getpid(), _Threads(self._count))
        call = partial(self._call, windows, current_ticket.get() or Ticket())
        calls, caller = self.encoder.calls(windows), object()
        threads.callers.add(caller)
        try:
            # Handing a few short windows to another thread would cost more than it gains. But a
            # daemon thread that is in the encoder when Python ends would abort the process.
            pieces = sum(map(len, windows))
            is_small = threads.count == 1 or pieces <= self.encoder.runtime.pieces_in_a_call
            has_a_core = len(threads.callers) <= threads.count
            if is_small and has_a_core and not threading.current_thread().daemon:
                yield from chain.from_iterable(map(call, calls))
            else:
                submit = partial(threads.pool.submit, call)
                yield from chain.from_iterable(in_order(submit, calls, threads.count + 1))
        finally:
            threads.callers.discard(caller)
