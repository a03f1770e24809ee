"""What `/info` and `metasense inspect` say of a store."""

from typing import Any

from pydantic import BaseModel, Field

from metasense.app.parts import Parts


class StoreInfo(BaseModel):
    name: str
    sha256: str
    inventory: str
    senses: int
    senses_without_vectors: int = Field(description="No source had them; they are never chosen.")
    width: int
    sources: list[str]
    about: dict[str, Any] = Field(description="The recipe, data hashes, licences and scores.")


def summarise(parts: Parts) -> StoreInfo:
    store = parts.store
    return StoreInfo(
        name=parts.options.store.name,
        sha256=parts.sha256,
        inventory=store.inventory.version,
        senses=len(store.inventory),
        senses_without_vectors=int((~store.covered).sum()),
        width=store.vectors.width,
        sources=list(store.sources),
        about=dict(store.about),
    )
