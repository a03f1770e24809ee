"""What every request passes through: an id, a log line, the bearer key and the body's limits."""

import asyncio
import hmac
import logging
import re
import time
import traceback
import uuid

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metasense.app.http.metrics import Metrics
from metasense.app.http.refusals import refusal
from metasense.app.http.settings import Settings

logger = logging.getLogger("metasense.requests")
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = frozenset({"/health", "/ready"})
_OPEN_PATHS = _PROBES | {"/", "/docs", "/openapi.json"}


class Observe:
    """Names each request, logs and counts it, and turns a bug into a 500 of the usual shape."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if _REQUEST_ID.fullmatch(offered) else uuid.uuid4().hex
        started, status = time.perf_counter(), 0

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = request_id
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except Exception as error:
            # An exception's own words may quote the user's text; its kind and place cannot.
            trace = "".join(traceback.format_tb(error.__traceback__))
            fields = {"request_id": request_id, "traceback": trace}
            logger.error(type(error).__name__, extra={"fields": fields})
            if not status:
                message = f"MetaSense failed. Its log has the details, under {request_id}."
                await refusal(500, "internal_error", message)(scope, receive, stamped)
        route, seconds = getattr(scope.get("route"), "path", "other"), time.perf_counter() - started
        self._metrics.record(route, status, seconds)
        if route not in _PROBES:
            line = {"request_id": request_id, "method": scope["method"], "route": route}
            logger.info(
                "request",
                extra={"fields": line | {"status": status, "ms": round(1000 * seconds, 1)}},
            )
        return None


class Guard:
    """Refuses before the body is read, where it can."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._key = settings.api_key.encode() if settings.api_key else None
        self._limits = limits = settings.limits
        self._most_arriving = max(limits.max_arriving_bytes, limits.max_body_bytes)
        #: The bytes of all unfinished bodies. Only the event loop touches it.
        self._arriving = 0

    def _authorised(self, path: str, headers: Headers) -> bool:
        if self._key is None or path in _OPEN_PATHS or path.startswith("/static/"):
            return True
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key.encode("latin-1").strip()
        return scheme.lower() == "bearer" and hmac.compare_digest(offered, self._key)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, limits = Headers(scope=scope), self._limits
        too_large = (
            f"The body is past the limit of {limits.max_body_bytes} bytes. Send less at once."
        )
        deadline: float | None = asyncio.get_running_loop().time() + limits.max_body_seconds
        held = 0

        async def limited() -> Message:
            nonlocal deadline, held
            message = await self._receive_by(deadline, receive)
            size = len(message.get("body", b""))
            held += size
            self._arriving += size
            if held > limits.max_body_bytes:
                raise HTTPException(413, too_large)
            if not message.get("more_body"):
                self._arriving -= held
                deadline, held = None, 0
            elif self._arriving > self._most_arriving:
                advice = "Too many large bodies are arriving at once. Try again in 1 s."
                raise HTTPException(429, advice, {"Retry-After": "1"})
            return message

        answer = self._app
        if not self._authorised(scope["path"], headers):
            advice = "Send the service's key in the header Authorization: Bearer KEY."
            answer = refusal(401, "unauthorized", advice, {"WWW-Authenticate": "Bearer"})
        elif int(headers.get("content-length", 0)) > limits.max_body_bytes:
            answer = refusal(413, "too_large", too_large)
        try:
            return await answer(scope, limited, send)
        finally:
            self._arriving -= held

    async def _receive_by(self, deadline: float | None, receive: Receive) -> Message:
        try:
            async with asyncio.timeout_at(deadline):
                return await receive()
        except TimeoutError:
            seconds = self._limits.max_body_seconds
            advice = f"The body did not arrive within the limit of {seconds} s. Send it again."
            raise HTTPException(408, advice, {"Connection": "close"}) from None
