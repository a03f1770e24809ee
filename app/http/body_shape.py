"""Count a body's parts before it is validated, which costs far more for each wrong part."""

from typing import Any

from fastapi import Request

from metasense.app.http.service import service_of
from metasense.store.pipeline.request import TooLargeError

#: No object of the API has nearly so many.
_MOST_FIELDS = 32


def _list(body: Any, name: str) -> list[Any]:
    found = body.get(name) if isinstance(body, dict) else None
    return found if isinstance(found, list) else []


def _check(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"{size} {what} are past the limit of {limit}. Send fewer at once.")


async def check_body_shape(request: Request) -> None:
    """A dependency, since FastAPI runs those after it parses a body and before it validates it."""
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        return  # Validation says what is wrong with it.
    limits, items = service_of(request).settings.limits, _list(body, "items")
    _check("items", len(items), limits.max_items)
    _check("targets", len(_list(body, "targets")), limits.max_targets)
    total = sum(len(_list(item, "targets")) for item in items)
    _check("targets in one batch", total, limits.max_batch_targets)
    for part in (body, *items):
        if isinstance(part, dict):
            _check("fields", len(part), _MOST_FIELDS)
            inside = (*part.values(), *_list(part, "targets"))
            widest = max((len(inner) for inner in inside if isinstance(inner, dict)), default=0)
            _check("fields", widest, _MOST_FIELDS)
