"""Describe the inventory's senses as results."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from functools import lru_cache
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from metasense.app.engine.results import (
    Neighbour,
    RelatedSense,
    Relation,
    ScoredSense,
    SenseDetails,
)
from metasense.store.errors import InputError, ResourceError
from metasense.store.format.modern import MODERN_INVENTORY
from metasense.store.pipeline.decide import RankedSense
from metasense.store.senses.dictionary import Article
from metasense.store.senses.lookup import WordNetLookup
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.supersenses import supersense
from metasense.store.senses.usage import usage_by_key
from metasense.store.senses.wordnet_finder import find_wordnet

logger = logging.getLogger("metasense")
_REMEMBERED_SENSES, _REMEMBERED_TRANSLATIONS = 30_000, 5000
_POINTERS = {
    Relation.HYPERNYM: "@ @i",
    Relation.HYPONYM: "~ ~i",
    Relation.ANTONYM: "!",
    Relation.PART: "%p %m %s",
    Relation.WHOLE: "#p #m #s",
    Relation.DERIVATION: "+ \\ <",
    Relation.SIMILAR: "& ^ $",
    Relation.ENTAILMENT: "*",
    Relation.CAUSE: ">",
    Relation.ATTRIBUTE: "=",
    Relation.DOMAIN: ";c ;r ;u",
    Relation.DOMAIN_TERM: "-c -r -u",
}
_RELATION_OF = {symbol: kind for kind, symbols in _POINTERS.items() for symbol in symbols.split()}
_LINGUISTS_NAMES = {"meronym": Relation.PART, "holonym": Relation.WHOLE}


def parse_relation(name: str) -> Relation:
    singular = str(name).strip().lower().removesuffix("s")
    try:
        return _LINGUISTS_NAMES.get(singular) or Relation(singular)
    except ValueError:
        raise InputError(f"kind must be one of {', '.join(Relation)}, not {name!r:.40}.") from None


def _open_wordnet(chosen: Path | None) -> WordNetLookup | None:
    """A chosen WordNet must work; without one, having none is only worth a warning."""
    try:
        return WordNetLookup(find_wordnet(chosen))
    except ResourceError as error:
        if chosen is not None:
            raise
        logger.warning("Definitions will be null. %s", error)
        return None


class Catalogue:
    def __init__(self, space: SenseSpace, wordnet: Path | None) -> None:
        self._space, self._inventory = space, space.inventory
        has_wordnet = space.inventory.first_own and not space.inventory.dictionary
        self._wordnet = _open_wordnet(wordnet) if has_wordnet else None
        self._taught_hyponyms: dict[str | None, list[int]] = defaultdict(list)
        for row, taught in space.taught_by_row.items():
            self._taught_hyponyms[taught.hypernym].append(row)
        self._remembered = lru_cache(_REMEMBERED_SENSES)(self._describe)
        self._fragment = lru_cache(_REMEMBERED_SENSES)(self._json_fragment)
        self._translations: Callable[[int], list[str]] | None = None

    def translating(self, translations: Callable[[int], list[str]]) -> "Catalogue":
        other = copy(self)
        other._translations = translations
        other._fragment = lru_cache(_REMEMBERED_TRANSLATIONS)(other._json_fragment)
        return other

    def check(self) -> bool:
        """Read WordNet now, and say whether senses will have definitions."""
        if self._wordnet:
            self._wordnet.check()
        return bool(self._wordnet or self.details(0).definition)

    def _article(self, row: int) -> Article | None:
        inventory = self._inventory
        if inventory.is_own(row):
            return None
        if inventory.dictionary:
            return inventory.dictionary.article(inventory.synsets[row])
        return self._wordnet.article(inventory.keys[row]) if self._wordnet else None

    def _definition(self, row: int) -> str | None:
        key = self._inventory.keys[row]
        if key in self._space.definitions:
            return self._space.definitions[key]
        if self._wordnet:
            return self._wordnet.definition(key)
        return (article := self._article(row)) and article.definition

    def _may_show(self, other: int, beside: int) -> bool:
        """An offensive sense is shown only beside another."""
        is_offensive = self._inventory.is_offensive
        return bool(not is_offensive[other] or is_offensive[beside])

    def _describe(self, row: int) -> dict[str, Any]:
        """Return the fields that are the same wherever a sense is shown."""
        inventory = self._inventory
        key, synset = inventory.keys[row], inventory.synsets[row]
        taught = self._space.taught_by_row.get(row)
        synonyms = [
            inventory.forms[other]
            for other in inventory.synset_to_rows.rows(synset)
            if other != row and self._may_show(other, row)
        ]
        return {
            "key": key,
            "lemma": inventory.lemmas[row],
            "pos": inventory.parts_of_speech[row] or None,
            "synset": synset,
            "name": inventory.name(row),
            "definition": self._definition(row),
            "synonyms": [*synonyms, *inventory.aliases.get(key, ())],
            "inventory": inventory.version if row < inventory.first_modern else MODERN_INVENTORY,
            "ili": inventory.ili(synset),
            "usage": usage_by_key().get(inventory.table_keys[row], []),
            **({"fields": taught.fields} if taught and taught.fields else {}),
        }

    def _fields(self, row: int) -> dict[str, Any]:
        inventory = self._inventory
        meaning = inventory.keys[inventory.meaning_rows[row]]
        fields = self._remembered(row) | {"meaning": meaning}
        if self._translations is None:
            return fields
        return fields | {"translations": self._translations(row)}

    def details(self, row: int) -> SenseDetails:
        article, taught = self._article(row), self._space.taught_by_row.get(row)
        return SenseDetails(
            **self._fields(row),
            examples=[example for one in (article, taught) if one for example in one.examples],
            supersense=(article and article.supersense)
            or supersense(self._inventory.keys[row])
            or supersense((taught and taught.hypernym) or ""),
            frequency=article.frequency if article else None,
        )

    def scored(self, sense: RankedSense) -> ScoredSense:
        row, confidence, meaning, together = sense
        fields: dict[str, Any] = self._fields(row) | {"meaning": self._inventory.keys[meaning]}
        return ScoredSense(**fields, confidence=confidence, meaning_confidence=together)

    def _json_fragment(self, row: int) -> str:
        """Return the part of a scored sense's JSON that is the same in every answer."""
        fields = self._describe(row)
        if self._translations is not None:
            fields["translations"] = self._translations(row)
        return to_json(fields)[:-1].decode()

    def scored_json(self, sense: RankedSense) -> str:
        """Return what `scored` gives, as JSON, without making the object."""
        row, confidence, meaning, together = sense
        return (
            f'{self._fragment(row)},"meaning":{encode_basestring(self._inventory.keys[meaning])},'
            f'"confidence":{confidence},"meaning_confidence":{together}}}'
        )

    def neighbour(self, row: int, similarity: float) -> Neighbour:
        return Neighbour(**self._fields(row), similarity=round(similarity, 4))

    def _links(self, row: int) -> Iterator[tuple[Relation, int]]:
        inventory, links = self._inventory, list[tuple[str, str]]()
        key, synset = inventory.keys[row], inventory.synsets[row]
        if dictionary := inventory.dictionary:
            links += [*dictionary.links.get(synset, ()), *dictionary.links.get(key, ())]
        elif self._wordnet and not inventory.is_own(row):
            links += self._wordnet.links(key)
        elif not inventory.is_own(row):
            raise ResourceError("Relations need a WordNet. Install the `wordnet` extra.")
        if (taught := self._space.taught_by_row.get(row)) and taught.hypernym:
            links.append(("@", taught.hypernym))
        for symbol, target in links:
            if target in inventory.key_to_row:
                yield _RELATION_OF[symbol], inventory.key_to_row[target]
            elif target in inventory.synset_to_rows:
                yield _RELATION_OF[symbol], inventory.synset_to_rows[target][0]
        for synonym in inventory.synset_to_rows[synset]:
            for other in self._taught_hyponyms.get(inventory.keys[synonym], ()):
                yield Relation.HYPONYM, other

    def hyponym_keys(self, row: int) -> set[str]:
        """Return the senses of every kind and instance of a sense, however far down."""
        inventory, waiting, below = self._inventory, [row], set[str]()
        while waiting:
            for kind, other in self._links(waiting.pop()):
                if kind is Relation.HYPONYM and inventory.synsets[other] not in below:
                    below.add(inventory.synsets[other])
                    waiting.append(other)
        return {inventory.keys[row] for synset in below for row in inventory.synset_to_rows[synset]}

    def related(self, row: int, wanted: Relation | None) -> list[RelatedSense]:
        """No modern sense is listed as a relative, so that WordNet's relations stay its own."""
        inventory, order, links = self._inventory, list(Relation), self._links(row)
        found = dict.fromkeys(
            (kind, other if self._may_show(other, row) else inventory.neutral_synonym(other))
            for kind, other in links
            if other < inventory.first_modern and wanted in (None, kind)
        )
        return [
            RelatedSense(**self._fields(other), kind=kind)
            for kind, other in sorted(found, key=lambda link: order.index(link[0]))
            if self._may_show(other, row)
        ]
