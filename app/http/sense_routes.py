"""The routes that read the inventory and the index. They never wait for the encoder."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Request

from metasense.app.engine.model import DEFAULT_K
from metasense.app.engine.results import Relation, SenseDetails
from metasense.app.http import schemas
from metasense.app.http.refusals import documented
from metasense.app.http.service import service_of
from metasense.store.pipeline.targets import LONGEST_WORD

router = APIRouter(tags=["Senses"], responses=documented(401, 404, 422))

Key = Annotated[
    str,
    Path(
        description="A sense key, a name, a synset's id or an ILI. Write `%` as `%25`.",
        openapi_examples={"a name": {"value": "bank.n.01"}, "a key": {"value": "bank%1:17:01::"}},
    ),
]
PosFilter = Annotated[str, Query(description="noun, verb, adj or adv; empty for all.")]
Modern = Annotated[bool, Query(description=schemas.MODERN)]
Translate = Annotated[str, Query(max_length=35, description=schemas.TRANSLATE)]


@router.get("/senses")
def senses(
    request: Request,
    lemma: Annotated[
        str,
        Query(
            min_length=1, max_length=LONGEST_WORD, openapi_examples={"a noun": {"value": "bank"}}
        ),
    ],
    pos: PosFilter = "",
    modern: Modern = True,
    lang: Annotated[str, Query(max_length=35, description=schemas.LANG)] = "",
    translate: Translate = "",
) -> schemas.Senses:
    """List a lemma's senses in dictionary order."""
    model = service_of(request).model
    found = model.senses(lemma, pos, modern=modern, lang=lang, translate=translate)
    return schemas.Senses(senses=found)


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
    one_per_synset: Annotated[bool, Query(description=schemas.ONE_PER_SYNSET)] = False,
    modern: Modern = True,
    translate: Translate = "",
) -> schemas.SenseNeighbours:
    """Find the senses nearest in meaning. Also spelled `neighbors`."""
    service = service_of(request)
    service.check_count("k", k)
    model = service.model
    nearest = model.neighbours(
        key,
        k,
        pos=pos,
        exclude=exclude or None,
        one_per_synset=one_per_synset,
        modern=modern,
        translate=translate,
    )
    return schemas.SenseNeighbours(sense=model.sense(key, translate=translate), neighbours=nearest)


@router.get("/senses/{key:path}/related")
def related(
    request: Request,
    key: Key,
    kind: Annotated[str, Query(description=f"{', '.join(Relation)}; empty for all.")] = "",
    translate: Translate = "",
) -> schemas.Relations:
    """List the senses that WordNet links to one."""
    model = service_of(request).model
    found = model.related(key, kind, translate=translate)
    return schemas.Relations(sense=model.sense(key, translate=translate), related=found)


@router.get("/senses/{key:path}/vector")
def vector(request: Request, key: Key) -> schemas.SenseVector:
    """Give a sense's unit vector."""
    model = service_of(request).model
    return schemas.SenseVector(sense=model.sense(key), vector=model.vector(key))


@router.get("/senses/{key:path}")
def sense(request: Request, key: Key, translate: Translate = "") -> SenseDetails:
    """Look up one sense."""
    return service_of(request).model.sense(key, translate=translate)
