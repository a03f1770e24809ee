"""The engine behind the interface that evaluation asks of a tagger."""

from typing import Any

from metasense.app.engine.model import Model

Json = dict[str, Any]


class LocalClient:
    def __init__(self, model: Model) -> None:
        self._model = model

    def disambiguate(self, body: Json) -> list[Json]:
        return [word.model_dump() for word in self._model.disambiguate(**body)]

    def wic(self, body: Json) -> Json:
        spans: Json = {
            name: (body[name]["start"], body[name]["end"]) for name in ("span1", "span2")
        }
        return self._model.wic(**body | spans).model_dump()

    def neighbours(self, key: str) -> list[Json]:
        return [sense.model_dump() for sense in self._model.neighbours(key, exclude="synset")]

    def sense(self, key: str) -> Json:
        return self._model.sense(key).model_dump()
