"""What every request passes through: an id, a log line, the bearer key and the body limit."""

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
        self._most_bytes = settings.limits.max_body_bytes

    def _authorised(self, path: str, headers: Headers) -> bool:
        if self._key is None or path in _OPEN_PATHS or path.startswith("/static/"):
            return True
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key.strip().encode("latin-1")
        return scheme.lower() == "bearer" and hmac.compare_digest(offered, self._key)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        too_large = f"The body is past the limit of {self._most_bytes} bytes. Send less at once."

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._most_bytes:
                raise HTTPException(413, too_large)
            return message

        answer = self._app
        if not self._authorised(scope["path"], headers):
            advice = "Send the service's key in the header Authorization: Bearer KEY."
            answer = refusal(401, "unauthorized", advice, {"WWW-Authenticate": "Bearer"})
        elif int(headers.get("content-length", 0)) > self._most_bytes:
            answer = refusal(413, "too_large", too_large)
        return await answer(scope, counted, send)
