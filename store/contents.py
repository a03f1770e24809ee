"""Everything that a store holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.contexts import Passage, Reading
from metasense.store.encoder import Encoder, EncoderSpec
from metasense.store.heads import Classifier, ContextHead, PhraseHead, Standardiser, WicHead
from metasense.store.inventory import Inventory
from metasense.store.vectors import SenseVectors

BUNDLED_STORE = Path(__file__).parent / "bundled" / "default.h5"
_PROBE = "The crew mopped the deck while two cranes lifted steel from the river bank."
_PROBED_SPANS = ((9, 15), (35, 41), (70, 74))


@dataclass(frozen=True)
class SourceRecord:
    """A source's vector x adds `unit(x - centre) @ projection` to its sense's embedding."""

    centre: np.ndarray
    projection: np.ndarray
    #: One bit for each sense, packed: whether the source had it.
    coverage: np.ndarray


@dataclass(frozen=True)
class Tagging:
    """The parts that read text."""

    encoder: EncoderSpec
    reading: Reading
    #: What `probe` gave in training, to tell whether an encoder is the right one.
    reference: np.ndarray
    standardiser: Standardiser
    context: ContextHead
    word_classes: Classifier
    phrases: PhraseHead
    wic: WicHead


@dataclass(frozen=True)
class Store:
    inventory: Inventory
    vectors: SenseVectors
    sources: Mapping[str, SourceRecord]
    #: None for a store that was trained with no corpus, which can only give neighbours.
    tagging: Tagging | None
    #: The recipe, data hashes, licences and development scores, as JSON values.
    about: Mapping[str, Any]
    #: By key, for senses that WordNet does not define.
    definitions: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def covered(self) -> np.ndarray:
        """For each sense, whether any source had it. The others have no vector."""
        bits = np.bitwise_or.reduce([record.coverage for record in self.sources.values()])
        return np.unpackbits(bits, count=len(self.inventory)).astype(bool)


def probe(encoder: Encoder, reading: Reading, standardiser: Standardiser) -> np.ndarray:
    """Unit vectors of a few fixed words."""
    passage = Passage(encoder.cutter, reading, _PROBE, _PROBED_SPANS)
    return standardiser(passage.read(encoder.encode)).word
