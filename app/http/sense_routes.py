"""The routes that read the inventory and the index. They never wait for the encoder."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request

from metasense.app.engine.model import DEFAULT_K
from metasense.app.engine.results import Sense
from metasense.app.engine.targets import LONGEST_WORD
from metasense.app.http import schemas
from metasense.app.http.refusals import documented
from metasense.app.http.service import service_of

router = APIRouter(tags=["Senses"], responses=documented(401, 404, 422))

Key = Annotated[
    str,
    Path(
        description="A sense key or a name. Behind a proxy, write `%` as `%25`.",
        examples=["bank%1:17:01::", "bank.n.01"],
    ),
]
PosFilter = Annotated[str, Query(description="noun, verb, adj or adv; empty for all.")]


@router.get("/senses")
def senses(
    request: Request,
    lemma: Annotated[str, Query(min_length=1, max_length=LONGEST_WORD, examples=["bank"])],
    pos: PosFilter = "",
) -> schemas.Senses:
    """List a lemma's senses in dictionary order."""
    return schemas.Senses(senses=service_of(request).model.senses(lemma, pos))


# Sixteen keys hold a slash, hence `path`. The bare route must come last, as it matches them all.
@router.get("/senses/{key:path}/neighbours")
@router.get("/senses/{key:path}/neighbors", include_in_schema=False)
def neighbours(
    request: Request,
    key: Key,
    k: Annotated[int, Query(ge=1)] = DEFAULT_K,
    pos: PosFilter = "",
    exclude: Annotated[
        Literal["synset", "lemma", ""], Query(description="Leave out the sense's own.")
    ] = "",
) -> schemas.SenseNeighbours:
    """Find the senses nearest in meaning. Also spelled `neighbors`."""
    service = service_of(request)
    service.check_count("k", k)
    model = service.model
    nearest = model.neighbours(key, k, pos=pos, exclude=exclude or None)
    return schemas.SenseNeighbours(sense=model.sense(key), neighbours=nearest)


@router.get("/senses/{key:path}")
def sense(request: Request, key: Key) -> Sense:
    """Look up one sense."""
    return service_of(request).model.sense(key)
