"""Describe the inventory's senses as results."""

import logging
from functools import lru_cache
from pathlib import Path
from typing import Any

from metasense.app.engine.results import Neighbour, ScoredSense, Sense
from metasense.store.errors import ResourceError
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.wordnet import read_definitions
from metasense.store.senses.wordnet_finder import find_wordnet

logger = logging.getLogger("metasense")
_REMEMBERED_SENSES = 30_000


def _wordnet_definitions(chosen: Path | None) -> dict[str, str]:
    """A chosen WordNet must work; without one, having none is only worth a warning."""
    try:
        return read_definitions(find_wordnet(chosen))
    except ResourceError as error:
        if chosen is not None:
            raise
        logger.warning("Definitions will be null. %s", error)
        return {}


class Catalogue:
    def __init__(self, space: SenseSpace, wordnet: Path | None) -> None:
        self._inventory = inventory = space.inventory
        definitions = _wordnet_definitions(wordnet) if inventory.first_own else {}
        definitions.update(space.definitions)
        self._definitions = [definitions.get(key) for key in inventory.keys]
        self._fields = lru_cache(_REMEMBERED_SENSES)(self._describe)

    @property
    def has_definitions(self) -> bool:
        return any(self._definitions)

    def _describe(self, row: int) -> dict[str, Any]:
        inventory = self._inventory
        synset = inventory.synsets[row]
        return {
            "key": inventory.keys[row],
            "lemma": inventory.lemmas[row],
            "pos": inventory.parts_of_speech[row] or None,
            "synset": synset,
            "name": inventory.name(row),
            "definition": self._definitions[row],
            "synonyms": [inventory.forms[r] for r in inventory.synset_to_rows[synset] if r != row],
            "inventory": inventory.version,
        }

    def sense(self, row: int) -> Sense:
        return Sense(**self._fields(row))

    def scored(self, row: int, confidence: float) -> ScoredSense:
        return ScoredSense(**self._fields(row), confidence=confidence)

    def neighbour(self, row: int, similarity: float) -> Neighbour:
        return Neighbour(**self._fields(row), similarity=round(similarity, 4))
