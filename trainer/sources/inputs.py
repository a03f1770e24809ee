"""What sources are built from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from metasense.store.arrays import unit
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.pipeline.heads import Standardiser
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.encoding_cache import CachedEncoder, open_encoder
from metasense.trainer.sources.definitions import headword_vectors, meaning_vectors
from metasense.trainer.sources.links import link_matrix, neighbour_weights, sum_by
from metasense.trainer.sources.source import Source

if TYPE_CHECKING:
    from scipy import sparse


class Reads(Flag):
    """What a kind of source is made from."""

    FILE = auto()
    DEFINITIONS = auto()
    #: The one that its `encoder` setting names.
    SENTENCE_ENCODER = auto()
    #: Such a source is rebuilt for each fold, without that fold's uses.
    USES = auto()
    #: It describes a sense by its links in WordNet alone, so a glossary's senses get no vector.
    RELATIVES = auto()


@dataclass(frozen=True)
class SenseTotals:
    """The senses that tagged uses show: how often, and the sum of their unit word vectors."""

    rows: np.ndarray
    counts: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, gold_rows: np.ndarray, word_vectors: np.ndarray) -> "SenseTotals":
        rows, groups, counts = np.unique(gold_rows, return_inverse=True, return_counts=True)
        return cls(rows, counts.astype(np.float32), sum_by(groups, len(rows), word_vectors))


@dataclass
class SourceInputs:
    wordnet: WordNet
    serving_encoder: CachedEncoder
    device: str
    standardiser: Standardiser
    files: Mapping[str, Source] = field(default_factory=dict)
    _meanings: dict[EncoderSpec, np.ndarray] = field(default_factory=dict)

    @cached_property
    def synset_of_row(self) -> np.ndarray:
        return np.array(self.wordnet.synset_of_row)

    @cached_property
    def neighbours(self) -> "sparse.csr_array":
        return neighbour_weights(self.wordnet)

    @cached_property
    def hypernyms(self) -> "sparse.csr_array":
        """Adjectives have no hypernyms; the adjectives that they are similar to stand in."""
        return link_matrix(self.wordnet, lambda symbol: symbol in {"@", "@i", "&"})

    @cached_property
    def headwords(self) -> tuple[np.ndarray, np.ndarray]:
        """Standardised as words and as sentences are."""
        rows, vectors = headword_vectors(self.wordnet, self.serving_encoder)
        return rows, unit((vectors - self.standardiser.mean) / self.standardiser.deviation)

    def meanings(self, encoder: str, revision: str | None) -> np.ndarray:
        spec = EncoderSpec(encoder, revision, (-1,))
        if spec not in self._meanings:
            self._meanings[spec] = meaning_vectors(self.wordnet, open_encoder(spec, self.device))
        return self._meanings[spec]

    def by_synset(self, totals: SenseTotals) -> tuple[np.ndarray, np.ndarray]:
        """Each synset's centroid, zero if it has none, and its count of uses."""
        synsets, total = self.synset_of_row[totals.rows], len(self.wordnet.synsets)
        counts = np.bincount(synsets, totals.counts, total).astype(np.float32)
        centroids = sum_by(synsets, total, totals.sums)
        centroids /= np.maximum(counts, 1)[:, None]
        return centroids, counts
