"""The bounded queue in front of the encoder."""

import asyncio
import contextvars
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from fastapi import HTTPException, Request, Response

from metasense.app.engine.scheduler import AbandonedError, Result, Ticket, current_ticket

_LONGEST_RETRY_SECONDS = 30


#: Takes requests that are answered together, and returns each one's body or error.
BatchWork = Callable[[list[Any]], Sequence[bytes | Exception]]


class Admission:
    """Used from the event loop alone, so nothing here needs a lock."""

    def __init__(self, places: int, batches: int, answer_together: BatchWork) -> None:
        """Up to `batches` calls of `answer_together` run at once."""
        self.occupied = 0
        self._places = places
        self._usual_seconds = 0.0
        # A thread for each place: they mostly wait, and the scheduler rations the cores.
        self._pool = ThreadPoolExecutor(places, "request")
        self._answer_together, self._free_batches = answer_together, batches
        self._waiting: list[tuple[Any, asyncio.Future[Response]]] = []

    @contextmanager
    def _place(self) -> Iterator[None]:
        if self.occupied >= self._places:
            wait = min(max(1, math.ceil(self._usual_seconds)), _LONGEST_RETRY_SECONDS)
            message = f"All {self._places} places in the queue are taken. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})
        started = time.perf_counter()
        self.occupied += 1
        try:
            yield
        finally:
            self.occupied -= 1
        self._usual_seconds += 0.1 * (time.perf_counter() - started - self._usual_seconds)

    def _start(self, ticket: Ticket, work: Callable[[], Result]) -> asyncio.Future[Result]:
        context = contextvars.copy_context()
        context.run(current_ticket.set, ticket)
        return asyncio.get_running_loop().run_in_executor(self._pool, context.run, work)

    async def run(self, request: Request, work: Callable[[], bytes | str]) -> Response:
        """Do `work` off the event loop, and stop encoding for it if its client leaves."""
        with self._place():
            ticket = Ticket()
            watcher = asyncio.create_task(_watch(request, ticket))
            try:
                body = await self._start(ticket, work)
                if ticket.abandoned.is_set():
                    raise AbandonedError
            finally:
                ticket.abandoned.set()
                watcher.cancel()
        return _response(body, sum(ticket.encoder_seconds))

    async def run_together(self, item: Any) -> Response:
        """Answer a short request in one batch with the others that are waiting."""
        with self._place():
            reply: asyncio.Future[Response] = asyncio.get_running_loop().create_future()
            self._waiting.append((item, reply))
            self._start_a_batch()
            return await reply

    def _start_a_batch(self) -> None:
        if not (self._waiting and self._free_batches):
            return
        ticket, (items, replies) = Ticket(), zip(*self._waiting, strict=True)
        self._waiting, self._free_batches = [], self._free_batches - 1

        def finish(done: asyncio.Future[Sequence[bytes | Exception]]) -> None:
            self._free_batches += 1
            self._start_a_batch()
            seconds = sum(ticket.encoder_seconds) / len(items)
            outcomes = [error] * len(items) if (error := done.exception()) else done.result()
            for reply, outcome in zip(replies, outcomes, strict=True):
                if reply.cancelled():
                    continue
                if isinstance(outcome, bytes):
                    reply.set_result(_response(outcome, seconds))
                else:
                    reply.set_exception(outcome)

        self._start(ticket, partial(self._answer_together, list(items))).add_done_callback(finish)


def _response(body: bytes | str, encoder_seconds: float) -> Response:
    timing = f"encoder;dur={1000 * encoder_seconds:.2f}"
    return Response(body, headers={"Server-Timing": timing}, media_type="application/json")


async def _watch(request: Request, ticket: Ticket) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    ticket.abandoned.set()
