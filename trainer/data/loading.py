"""Read and check all that a recipe trains on, before any long work starts."""

import logging
from dataclasses import dataclass
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.files import sha256
from metasense.store.io.raganato import Document
from metasense.store.senses.wordnet import PRINCETON_INDEX_SHA256, WordNet, read_wordnet
from metasense.store.senses.wordnet_finder import find_wordnet
from metasense.trainer.data.datasets import CorpusFiles, Datasets
from metasense.trainer.data.wic_data import held_out_sentences
from metasense.trainer.recipe import CorpusSettings

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Places:
    """Where this machine has the data. None means the usual places, then a download."""

    data: Path | None = None
    wordnet: Path | None = None
    #: The folder in which Debian's packages put the manuals of Python and PostgreSQL.
    docs: Path = Path("/usr/share/doc")


@dataclass(frozen=True)
class TrainingData:
    wordnet: WordNet
    documents: list[Document]
    #: Empty if the recipe names no development set.
    development: list[Document]
    wic: Path | None
    #: Fingerprints of the sentences that nothing may be trained on.
    held_out: set[str]
    bias_examples: Path | None
    hashes: dict[str, str]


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


def load_data(settings: CorpusSettings, places: Places) -> TrainingData:
    datasets = Datasets(places.data)
    corpus = datasets.corpus(settings.name)
    development = datasets.corpus(settings.development) if settings.development else None
    needs_wic = settings.wic_pairs == "wic" or settings.wic_sharpness == "dev"
    wic = datasets.wic() if settings.examples or needs_wic else None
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
    return TrainingData(
        wordnet, documents, development_documents, wic, held_out, datasets.bias_examples(), hashes
    )
