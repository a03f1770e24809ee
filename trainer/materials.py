"""What sources are built from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from metasense.store.encoder import EncoderSpec
from metasense.store.heads import Standardiser, unit
from metasense.store.wordnet import WordNet
from metasense.trainer import glosses
from metasense.trainer.encoding_cache import CachedEncoder
from metasense.trainer.graph import link_matrix, neighbour_weights, sum_by
from metasense.trainer.source import Source


@dataclass(frozen=True)
class Evidence:
    """The senses that tagged uses show: how often, and the sum of their unit word vectors."""

    rows: np.ndarray
    counts: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, gold_rows: np.ndarray, word_vectors: np.ndarray) -> "Evidence":
        rows, groups, counts = np.unique(gold_rows, return_inverse=True, return_counts=True)
        return cls(rows, counts.astype(np.float32), sum_by(groups, len(rows), word_vectors))


@dataclass
class Materials:
    wordnet: WordNet
    serving_encoder: CachedEncoder
    open_encoder: Callable[[EncoderSpec], CachedEncoder]
    standardiser: Standardiser
    files: Mapping[str, Source] = field(default_factory=dict)
    _meanings: dict[EncoderSpec, np.ndarray] = field(default_factory=dict)

    @cached_property
    def synset_of_row(self) -> np.ndarray:
        return np.array(self.wordnet.synset_of_row)

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        return neighbour_weights(self.wordnet)

    @cached_property
    def hypernyms(self) -> sparse.csr_array:
        """Adjectives have no hypernyms; the adjectives that they are similar to stand in."""
        return link_matrix(self.wordnet, lambda symbol: symbol in {"@", "@i", "&"})

    @cached_property
    def headwords(self) -> tuple[np.ndarray, np.ndarray]:
        """Standardised as words and as sentences are."""
        rows, vectors = glosses.headword_vectors(self.wordnet, self.serving_encoder)
        return rows, unit((vectors - self.standardiser.mean) / self.standardiser.deviation)

    def meanings(self, encoder: str, revision: str | None) -> np.ndarray:
        spec = EncoderSpec(encoder, revision, (-1,))
        if spec not in self._meanings:
            self._meanings[spec] = glosses.meaning_vectors(self.wordnet, self.open_encoder(spec))
        return self._meanings[spec]

    def by_synset(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
        """Each synset's centroid, zero if it has none, and its count of uses."""
        synsets, total = self.synset_of_row[evidence.rows], len(self.wordnet.synsets)
        counts = np.bincount(synsets, evidence.counts, total).astype(np.float32)
        centroids = sum_by(synsets, total, evidence.sums)
        centroids /= np.maximum(counts, 1)[:, None]
        return centroids, counts
