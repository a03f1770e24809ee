"""The one place where errors become HTTP statuses, always as `{error: {code, message}}`."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from metasense.app.engine.scheduler import AbandonedError
from metasense.app.http.schemas import Problem, Refusal
from metasense.store.errors import InputError, MetaSenseError, NoEncoderError, UnknownSenseError
from metasense.store.pipeline.request import TooLargeError
from metasense.store.pipeline.targets import describe_faults

CLIENT_GONE = 499
_CODES = {400: "invalid_request", 408: "too_slow", 413: "too_large", 429: "overloaded"}
_ADVICE = {
    400: "The body cannot be read. Send JSON in UTF-8.",
    404: "There is no such route. /docs lists them.",
    405: "This route does not take that method. /docs lists them.",
}


REFUSED = (MetaSenseError, ValidationError, RequestValidationError, AbandonedError)


def explain(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, TooLargeError):
        return 413, Problem(code="too_large", message=str(error))
    if isinstance(error, UnknownSenseError):
        return 404, Problem(code="unknown_sense", message=str(error))
    if isinstance(error, NoEncoderError):
        return 422, Problem(code="no_encoder", message=str(error))
    if isinstance(error, AbandonedError):
        return CLIENT_GONE, Problem(code="abandoned", message="The client has gone.")
    if isinstance(error, MetaSenseError) and not isinstance(error, InputError):
        # A language's files, extra or encoder. Asking again will not help, so this is no 503.
        return 422, Problem(code="not_installed", message=str(error))
    message = str(error)
    if isinstance(error, RequestValidationError) and isinstance(error.body, bytes):
        message = "The body must be JSON. Send the header Content-Type: application/json."
    elif isinstance(error, ValidationError | RequestValidationError):
        message = describe_faults(error.errors())
    return 422, Problem(code="invalid_request", message=message)


def refusal(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = json.dumps({"error": {"code": code, "message": message}})
    return Response(body, status, headers, "application/json")


def documented(*statuses: int) -> dict[int | str, dict[str, object]]:
    return {status: {"model": Refusal} for status in statuses}


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = error.status_code
        code = _CODES.get(status) or HTTPStatus(status).phrase.lower().replace(" ", "_")
        return refusal(status, code, _ADVICE.get(status, error.detail), error.headers)
    status, problem = explain(error)
    return refusal(status, problem.code, problem.message)


def install_refusals(app: FastAPI) -> None:
    for kind in (HTTPException, MetaSenseError, RequestValidationError, AbandonedError):
        app.add_exception_handler(kind, _refuse)
