"""The long first half of training: read the data and encode it."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metasense.store import hub
from metasense.store.downloads import sha256
from metasense.store.encoder import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.heads import Standardiser
from metasense.store.lexicon import Lexicon
from metasense.store.raganato import Document
from metasense.store.wordnet import PRINCETON_INDEX_SHA256, WordNet, read_wordnet
from metasense.store.wordnet_finder import find_wordnet
from metasense.trainer.datasets import CorpusFiles, Datasets
from metasense.trainer.encoding_cache import open_encoder
from metasense.trainer.key_matching import as_source, read_key_map
from metasense.trainer.materials import Materials
from metasense.trainer.raw_text_heads import tags_every_class
from metasense.trainer.recipe import CorpusSettings, Recipe
from metasense.trainer.uses import (
    Reader,
    Uses,
    corpus_uses,
    example_uses,
    fit_standardiser,
    stable_hash,
    standardised,
)
from metasense.trainer.vector_files import read_vectors
from metasense.trainer.wic_data import held_out_sentences

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Places:
    """Where this machine has the data. None means the usual places, then a download."""

    data: Path | None = None
    wordnet: Path | None = None


@dataclass(frozen=True)
class Prepared:
    """The contexts of all three sets of uses are standardised."""

    materials: Materials
    lexicon: Lexicon
    reader: Reader
    standardiser: Standardiser
    documents: list[Document]
    training: Uses
    #: Kept from the projections, to calibrate them. The final vectors do use these.
    held_back: Uses
    #: The recipe's development set, or else the held-back documents.
    development: Uses
    wic: Path | None
    bias_examples: Path | None
    hashes: dict[str, str]


def _held_back(uses: Uses, documents: list[Document], lexicon: Lexicon, every: int) -> np.ndarray:
    """Whole documents, and all the examples of some lemmas, so that they can make WiC pairs."""
    complete = [at for at, document in enumerate(documents) if tags_every_class(document)]
    chosen = set((complete or range(len(documents)))[every - 1 :: every])
    lemmas = lexicon.inventory.lemmas
    return np.array(
        [
            stable_hash(lemmas[use.gold[0]]) % every == 0 if use.is_example else use.group in chosen
            for use in uses.items
        ]
    )


def _checked_corpus(
    files: CorpusFiles, settings: CorpusSettings, wordnet: WordNet
) -> list[Document]:
    documents = files.read()
    if len(documents) < (least := max(settings.folds + 1, settings.hold_back_every)):
        raise ResourceError(
            f"{files.xml} has {len(documents)} <text> documents, and the recipe needs {least}. "
            "Split it, or lower corpus.folds and corpus.hold_back_every."
        )
    keys = [key for document in documents for token in document.tagged for key in token.keys]
    unknown = [key for key in keys if key not in wordnet.inventory.key_to_row]
    if 2 * len(unknown) > len(keys):
        raise ResourceError(
            f"Most keys of {files.keys} are not in WordNet 3.0, such as {unknown[0]}. "
            "Use a corpus that is tagged with its keys."
        )
    if unknown:
        logger.warning("%d unknown keys are left out, such as %s.", len(unknown), unknown[0])
    return documents


def prepare(recipe: Recipe, settings: CorpusSettings, places: Places, device: str) -> Prepared:
    """Everything that can be refused is read before any encoding starts."""
    datasets = Datasets(places.data)
    corpus = datasets.corpus(settings.name)
    development = datasets.corpus(settings.development) if settings.development else None
    wic = datasets.wic() if settings.examples or settings.wic_pairs == "wic" else None
    held_out = held_out_sentences(wic) if wic else set()
    logger.info("Reading WordNet and %s", corpus.xml.name)
    wordnet = read_wordnet(find_wordnet(places.wordnet, princeton_offsets=True))
    if wordnet.index_sha256 != PRINCETON_INDEX_SHA256:
        logger.warning(
            "This is not Princeton's WordNet 3.0, so synset offsets may differ from its."
        )
    documents = _checked_corpus(corpus, settings, wordnet)
    development_documents = development.read() if development else []
    hashes = {"index.sense": wordnet.index_sha256} | corpus.hashes()
    hashes |= development.hashes() if development else {}
    hashes |= {path.name: sha256(path) for path in sorted(wic.glob("*/*.txt"))} if wic else {}
    files = {}
    for source in recipe.sources:
        if source.path:
            file, key_map = read_vectors(source.path, source.member), read_key_map(source.key_map)
            files[source.label] = as_source(source.label, file, key_map, wordnet.inventory)
            hashes[source.label] = sha256(source.path)
        elif source.kind.startswith("gloss"):
            hub.encoder_config(source.encoder, source.revision)

    encoder = recipe.encoder
    cache = open_encoder(EncoderSpec(encoder.name, encoder.revision, encoder.layers), device)
    reader, lexicon = Reader(cache, encoder.reading), Lexicon(wordnet.inventory)
    uses = corpus_uses(documents, lexicon, reader, "Encoding the corpus")
    standardiser = fit_standardiser(uses.contexts)
    if not encoder.standardise:
        standardiser = Standardiser(0 * standardiser.mean, np.ones_like(standardiser.deviation))
    if settings.examples:
        uses += example_uses(wordnet, lexicon, reader, held_out)
    uses = standardised(standardiser, uses)
    held = _held_back(uses, documents, lexicon, settings.hold_back_every)
    if development:
        checking = corpus_uses(
            development_documents, lexicon, reader, "Encoding the development set"
        )
        checking = standardised(standardiser, checking)
    else:
        checking = uses.where(held & ~uses.is_example)
    return Prepared(
        Materials(wordnet, cache, lambda spec: open_encoder(spec, device), standardiser, files),
        lexicon,
        reader,
        standardiser,
        documents,
        uses.where(~held),
        uses.where(held),
        checking,
        wic,
        datasets.bias_examples(),
        hashes,
    )
