"""What `/info` and `metasense inspect` say of a store."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from metasense.store.format.contents import Store


class StoreInfo(BaseModel):
    name: str
    sha256: str
    inventory: str
    senses: int
    senses_without_vectors: int = Field(description="No source had them; they are never chosen.")
    width: int
    sources: list[str]
    about: dict[str, Any] = Field(description="The recipe, data hashes, licences and scores.")


class EncoderInfo(BaseModel):
    name: str
    revision: str | None
    runtime: str
    threads: int


class LanguageInfo(BaseModel):
    lemmas: int
    senses: int
    licence: str = Field(description="As its wordnet's files state it.")


@dataclass(frozen=True)
class Summary:
    """Of a model whose parts are all loaded."""

    store: StoreInfo
    encoder: EncoderInfo | None
    has_definitions: bool
    has_modern_senses: bool


def describe_store(store: Store, path: Path) -> StoreInfo:
    space, reader = store.space, store.default_reader
    return StoreInfo(
        name=path.name,
        sha256=store.sha256,
        inventory=space.inventory.version,
        senses=len(space.inventory),
        senses_without_vectors=int((~space.covered).sum()),
        width=space.vectors.width,
        sources=list(space.sources),
        about={**space.about, **(reader.about if reader else {})},
    )
