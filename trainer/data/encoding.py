"""The long part of training: encode the tagged uses, and hold some of them back."""

from dataclasses import dataclass, replace

import numpy as np

from metasense.store.encoder.spec import EncoderSpec
from metasense.store.io.raganato import Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.heads import Standardiser
from metasense.store.senses.inventory import Inventory
from metasense.trainer.data.corpus_encoder import CorpusEncoder, fit_standardiser, standardised
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.uses import (
    Uses,
    corpus_uses,
    example_uses,
    stable_hash,
    tags_every_class,
)
from metasense.trainer.recipe import CorpusSettings, EncoderSettings


@dataclass(frozen=True)
class EncodedCorpus:
    """All three sets of uses are standardised, as is all that `encoder` reads."""

    encoder: CorpusEncoder
    standardiser: Standardiser
    training: Uses
    #: Kept from the projections, to calibrate them. The final vectors do use these.
    held_back: Uses
    #: The recipe's development set, or else the held-back documents.
    development: Uses


def _held_back(
    uses: Uses, documents: list[Document], inventory: Inventory, every: int
) -> np.ndarray:
    """Whole documents, and all the examples of some lemmas, so that they can make WiC pairs."""
    complete = [at for at, document in enumerate(documents) if tags_every_class(document)]
    chosen = set((complete or range(len(documents)))[every - 1 :: every])
    lemmas = inventory.lemmas
    return np.array(
        [
            stable_hash(lemmas[use.gold[0]]) % every == 0 if use.is_example else use.group in chosen
            for use in uses.items
        ]
    )


def encode_corpus(
    data: TrainingData, settings: EncoderSettings, corpus: CorpusSettings, device: str
) -> EncodedCorpus:
    inventory, reading = data.wordnet.inventory, settings.reading
    cache = open_encoder(EncoderSpec(settings.name, settings.revision, settings.layers), device)
    encoder = CorpusEncoder(cache, reading, Lexicon(inventory))
    uses = corpus_uses(data.documents, encoder, "Encoding the corpus")
    standardiser = fit_standardiser(uses.contexts)
    if not settings.standardise:
        standardiser = Standardiser(0 * standardiser.mean, np.ones_like(standardiser.deviation))
    uses = Uses(uses.items, standardised(standardiser, uses.contexts))
    encoder = replace(encoder, standardiser=standardiser)
    if corpus.examples:
        uses += example_uses(data.wordnet, encoder, data.held_out)
    held = _held_back(uses, data.documents, inventory, corpus.hold_back_every)
    if data.development:
        development = corpus_uses(data.development, encoder, "Encoding the development set")
    else:
        development = uses.where(held & ~uses.is_example)
    return EncodedCorpus(encoder, standardiser, uses.where(~held), uses.where(held), development)
