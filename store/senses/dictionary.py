"""What a store keeps of a wordnet other than WordNet 3.0, such as Open English WordNet."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Article(NamedTuple):
    definition: str | None
    examples: Sequence[str]
    supersense: str | None
    #: How often the corpora behind WordNet were tagged with the sense.
    frequency: int | None = None


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Its senses are the first rows of their inventory."""

    #: For each sense, WordNet 3.0's key and its row in the bundled space; or else "" and -1.
    wordnet_keys: Sequence[str]
    wordnet_rows: np.ndarray
    #: By synset, for those that have one.
    ilis: Mapping[str, str]
    #: By synset, the first fields of its `Article`. Both texts are parsed on first use.
    articles_json: str
    #: By synset or sense, pairs of WordNet's pointer symbol and a synset or sense.
    links_json: str

    @cached_property
    def _articles(self) -> dict[str, list[object]]:
        return dict(json.loads(self.articles_json))

    @cached_property
    def links(self) -> dict[str, list[tuple[str, str]]]:
        return dict(json.loads(self.links_json))

    def article(self, synset: str) -> Article:
        return Article._make([*self._articles[synset], None])

    @cached_property
    def synset_by_ili(self) -> dict[str, str]:
        return {ili: synset for synset, ili in self.ilis.items()}
