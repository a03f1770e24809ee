"""The routes that run the encoder, and so pass through the queue."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from metasense.app.engine.model import Model
from metasense.app.engine.question import Question, TooLargeError
from metasense.app.engine.results import Comparison
from metasense.app.engine.scheduler import AbandonedError
from metasense.app.http import schemas
from metasense.app.http.refusals import REFUSED, documented, explain
from metasense.app.http.service import Service, service_of

router = APIRouter(tags=["Text"], responses=documented(400, 401, 413, 422, 429))

_OF_EVERY_TEXT = ("modern", "lang", "translate")

Body = TypeVar("Body", schemas.DisambiguateRequest, schemas.WicRequest)
Answer = TypeVar("Answer", bound=BaseModel)


def _check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"{size} {what} are past the limit of {limit}. Send fewer at once.")


def _check(
    body: schemas.DisambiguateRequest | schemas.WicRequest | schemas.SearchRequest, service: Service
) -> None:
    limits = service.settings.limits
    _check_size("characters", body.characters, limits.max_text_chars)
    if isinstance(body, schemas.DisambiguateRequest):
        _check_size("targets", len(body.targets or ()), limits.max_targets)
        service.check_count("top_k", body.top_k)
    elif isinstance(body, schemas.SearchRequest):
        service.check_count("k", body.k)


def _words(model: Model, body: schemas.DisambiguateRequest, spare_senses: int) -> schemas.Words:
    """A long text may have a long answer; a short one may not have a huge one."""
    most_senses = spare_senses + body.characters
    asked = body.model_dump(include={"top_k", "min_confidence", "prior", *_OF_EVERY_TEXT})
    question = Question(most_senses=most_senses, **asked)
    words = model.answer(body.tokens or body.text or "", body.targets, question)
    return schemas.Words(words=words, warnings=words.warnings)


def _comparison(model: Model, body: schemas.WicRequest) -> Comparison:
    span1, span2 = ((span.start, span.end) if span else None for span in (body.span1, body.span2))
    return model.wic(span1=span1, span2=span2, **body.model_dump(exclude={"span1", "span2"}))


def _batch(
    service: Service,
    items: Sequence[Any],
    kind: type[Body],
    answer: Callable[[Model, Body], Answer],
) -> Callable[[], list[Answer | schemas.Refusal]]:
    _check_size("items", len(items), service.settings.limits.max_items)
    model = service.model

    def one(item: Any) -> Answer | schemas.Refusal:
        try:
            body = kind.model_validate(item)
            _check(body, service)
            return answer(model, body)
        except AbandonedError:
            raise
        except REFUSED as error:
            return schemas.Refusal(error=explain(error)[1])

    return lambda: list(model.map(one, items))


@router.post("/disambiguate", response_model=schemas.Words)
async def disambiguate(body: schemas.DisambiguateRequest, request: Request) -> Response:
    """Give the sense of each target, or of every content word, in text order."""
    service = service_of(request)
    _check(body, service)
    spare = service.settings.limits.max_senses
    return await service.admission.run(request, lambda: _words(service.model, body, spare))


@router.post("/wic", response_model=Comparison)
async def wic(body: schemas.WicRequest, request: Request) -> Response:
    """Say whether a word means the same in two sentences."""
    service = service_of(request)
    _check(body, service)
    return await service.admission.run(request, lambda: _comparison(service.model, body))


@router.post("/search", response_model=schemas.Neighbours)
async def search(body: schemas.SearchRequest, request: Request) -> Response:
    """Find the senses nearest to one use of a word, in the whole inventory."""
    service = service_of(request)
    _check(body, service)
    return await service.admission.run(
        request, lambda: schemas.Neighbours(neighbours=service.model.search(**dict(body)))
    )


@router.post("/disambiguate/batch", response_model=schemas.WordsBatch)
async def disambiguate_batch(body: schemas.DisambiguateBatch, request: Request) -> Response:
    """One result or one error for each item."""
    service = service_of(request)
    spare = service.settings.limits.max_senses // max(1, len(body.items))
    answer = partial(_words, spare_senses=spare)
    results = _batch(service, body.items, schemas.DisambiguateRequest, answer)
    return await service.admission.run(request, lambda: schemas.WordsBatch(results=results()))


@router.post("/wic/batch", response_model=schemas.ComparisonBatch)
async def wic_batch(body: schemas.WicBatch, request: Request) -> Response:
    """One result or one error for each item."""
    service = service_of(request)
    results = _batch(service, body.items, schemas.WicRequest, _comparison)
    return await service.admission.run(request, lambda: schemas.ComparisonBatch(results=results()))
