"""The routes that run the encoder, and so pass through the queue."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from fastapi import APIRouter, Request, Response

from metasense.app.engine.answer import Answer
from metasense.app.engine.model import Model, engine_of
from metasense.app.engine.results import Comparison
from metasense.app.engine.scheduler import map_in_threads
from metasense.app.http import schemas
from metasense.app.http.refusals import REFUSED, documented, explain
from metasense.app.http.service import Service, service_of
from metasense.store.errors import MetaSenseError
from metasense.store.pipeline.request import Question, TooLargeError
from metasense.store.pipeline.request import Request as TextRequest

router = APIRouter(tags=["Text"], responses=documented(400, 401, 413, 422, 429))

_CHARACTERS_IN_A_SHORT_TEXT = 1000

Body = TypeVar("Body", schemas.DisambiguateRequest, schemas.WicRequest)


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


def _text_request(body: schemas.DisambiguateRequest, spare_senses: int) -> TextRequest:
    """A long text may have a long answer; a short one may not have a huge one."""
    question = Question(
        body.top_k,
        body.min_confidence,
        body.prior,
        most_senses=spare_senses + body.characters,
        modern=body.modern,
        lang=body.lang,
        translate=body.translate,
        context=body.context,
    )
    return TextRequest(body.tokens or body.text or "", body.targets, question)


def _answer(model: Model, request: TextRequest) -> Answer:
    if isinstance(answer := engine_of(model).answer([request])[0], MetaSenseError):
        raise answer
    return answer


def _comparison_json(model: Model, body: schemas.WicRequest) -> bytes:
    span1, span2 = ((span.start, span.end) if span else None for span in (body.span1, body.span2))
    asked = body.model_dump(exclude={"span1", "span2"})
    return model.wic(span1=span1, span2=span2, **asked).model_dump_json().encode()


def _checked_items(
    service: Service, items: Sequence[Any], kind: type[Body]
) -> Iterator[Body | Exception]:
    for item in items:
        try:
            _check(body := kind.model_validate(item), service)
            yield body
        except REFUSED as error:
            yield error


def _refusal_json(error: Exception) -> bytes:
    return schemas.Refusal(error=explain(error)[1]).model_dump_json().encode()


def _results_json(results: Iterable[bytes]) -> bytes:
    return b'{"results":[%b]}' % b",".join(results)


@router.post("/disambiguate", response_model=schemas.Words)
async def disambiguate(body: schemas.DisambiguateRequest, request: Request) -> Response:
    """Give the sense of each target, or of every content word, in text order."""
    service = service_of(request)
    _check(body, service)
    asked = _text_request(body, service.settings.limits.max_senses)
    # Another language may have to be loaded first, which must not hold up the others of a batch.
    is_short = body.characters + len(body.targets or ()) <= _CHARACTERS_IN_A_SHORT_TEXT
    if is_short and not (body.lang or body.translate):
        return await service.admission.run_together(asked)
    return await service.admission.run(request, lambda: _answer(service.model, asked).json())


@router.post("/embed", response_model=schemas.EmbeddedWords)
async def embed(body: schemas.DisambiguateRequest, request: Request) -> Response:
    """Answer as /disambiguate does, and give each word its vector in the senses' space."""
    service = service_of(request)
    _check(body, service)
    asked = _text_request(body, service.settings.limits.max_senses)
    asked = asked._replace(question=replace(asked.question, vectors=True))

    def work() -> str:
        words = _answer(service.model, asked).embedded_words()
        return schemas.EmbeddedWords(words=words, warnings=words.warnings).model_dump_json()

    return await service.admission.run(request, work)


@router.post("/wic", response_model=Comparison)
async def wic(body: schemas.WicRequest, request: Request) -> Response:
    """Say whether a word means the same in two sentences."""
    service = service_of(request)
    _check(body, service)
    return await service.admission.run(request, lambda: _comparison_json(service.model, body))


@router.post("/search", response_model=schemas.Neighbours)
async def search(body: schemas.SearchRequest, request: Request) -> Response:
    """Find the senses nearest to one use of a word, or to a vector, in the whole inventory."""
    service = service_of(request)
    _check(body, service)

    def work() -> str:
        return schemas.Neighbours(neighbours=service.model.search(**dict(body))).model_dump_json()

    return await service.admission.run(request, work)


@router.post("/disambiguate/batch", response_model=schemas.WordsBatch)
async def disambiguate_batch(body: schemas.DisambiguateBatch, request: Request) -> Response:
    """One result or one error for each item."""
    service = service_of(request)
    spare = service.settings.limits.max_senses // max(1, len(body.items))

    def work() -> bytes:
        items = list(_checked_items(service, body.items, schemas.DisambiguateRequest))
        sound = (_text_request(item, spare) for item in items if not isinstance(item, Exception))
        answers = engine_of(service.model).stream(sound)
        results = (item if isinstance(item, Exception) else next(answers) for item in items)
        return _results_json(
            _refusal_json(one) if isinstance(one, Exception) else one.json() for one in results
        )

    return await service.admission.run(request, work)


@router.post("/wic/batch", response_model=schemas.ComparisonBatch)
async def wic_batch(body: schemas.WicBatch, request: Request) -> Response:
    """One result or one error for each item."""
    service = service_of(request)
    model = service.model

    def one(item: schemas.WicRequest | Exception) -> bytes:
        try:
            return (
                _refusal_json(item)
                if isinstance(item, Exception)
                else _comparison_json(model, item)
            )
        except MetaSenseError as error:
            return _refusal_json(error)

    items = _checked_items(service, body.items, schemas.WicRequest)
    return await service.admission.run(
        request, lambda: _results_json(map_in_threads(one, items, engine_of(model).threads + 1))
    )
