"""The bounded queue in front of the encoder."""

import asyncio
import contextvars
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel

from metasense.app.engine.scheduler import Ticket, check_wanted, current_ticket

_LONGEST_RETRY_SECONDS = 30


class Admission:
    """Used from the event loop alone, so the count needs no lock."""

    def __init__(self, places: int) -> None:
        self.occupied = 0
        self._places = places
        self._usual_seconds = 0.0
        # A thread for each place: they mostly wait, and the scheduler rations the cores.
        self._pool = ThreadPoolExecutor(places, "request")

    async def run(self, request: Request, work: Callable[[], BaseModel]) -> Response:
        """Do `work` off the event loop, and stop encoding for it if its client leaves."""
        if self.occupied >= self._places:
            wait = min(max(1, math.ceil(self._usual_seconds)), _LONGEST_RETRY_SECONDS)
            message = f"All {self._places} places in the queue are taken. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})
        ticket = Ticket()
        context = contextvars.copy_context()
        context.run(current_ticket.set, ticket)
        watcher = asyncio.create_task(_watch(request, ticket))
        started = time.perf_counter()
        self.occupied += 1
        try:
            loop = asyncio.get_running_loop()
            body = await loop.run_in_executor(self._pool, context.run, _answer, work)
        finally:
            self.occupied -= 1
            ticket.abandoned.set()
            watcher.cancel()
        self._usual_seconds += 0.1 * (time.perf_counter() - started - self._usual_seconds)
        timing = f"encoder;dur={1000 * sum(ticket.encoder_seconds):.2f}"
        return Response(body, headers={"Server-Timing": timing}, media_type="application/json")


def _answer(work: Callable[[], BaseModel]) -> str:
    answer = work()
    check_wanted()
    return answer.model_dump_json()


async def _watch(request: Request, ticket: Ticket) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    ticket.abandoned.set()
