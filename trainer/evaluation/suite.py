"""Everything that `metasense evaluate` reports."""

from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.lang.codes import short_code
from metasense.store.senses.wordnet import read_wordnet
from metasense.store.senses.wordnet_finder import find_wordnet
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.wic_data import read_pairs
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.languages import (
    labelled_words,
    read_mcl_pairs,
    running_text_scores,
)
from metasense.trainer.evaluation.neighbours import neighbour_scores
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.evaluation.treebank import treebank_scores
from metasense.trainer.evaluation.wic import wic_scores
from metasense.trainer.evaluation.wsd import wsd_tables

_WEB_TEXT = "Raw text against a treebank"


def evaluate(
    client: Client, datasets: Datasets, wordnet_path: Path | None, *, development: bool
) -> dict[str, Table]:
    """On the test sets, or on the development sets, which are the ones to make choices on."""
    name, split = ("semeval2007", "dev") if development else ("ALL", "test")
    documents, pairs = datasets.corpus(name).read(), read_pairs(datasets.wic(), split)
    seen = datasets.semcor_keys()
    wordnet = read_wordnet(find_wordnet(wordnet_path))
    tables = wsd_tables(client, name, documents, wordnet.inventory, seen)
    tables["WiC"] = {
        split: wic_scores(client, pairs),
        f"{split}, with no lemma or part of speech": wic_scores(client, pairs, given=False),
    }
    if treebank := datasets.treebank():
        tables[_WEB_TEXT] = treebank_scores(client, treebank, wordnet.inventory)
    nearest = neighbour_scores(
        wordnet, lambda key: [sense["key"] for sense in client.neighbours(key)]
    )
    return tables | {"Neighbours": {"% of the ten nearest": nearest}}


def evaluate_treebank(client: Client, path: Path, wordnet_path: Path | None) -> dict[str, Table]:
    inventory = read_wordnet(find_wordnet(wordnet_path)).inventory
    return {_WEB_TEXT: treebank_scores(client, path, inventory)}


def evaluate_language(client: Client, lang: str, datasets: Datasets) -> dict[str, Table]:
    code, tables = short_code(lang), dict[str, Table]()
    if (treebank := datasets.gsd(code)) and (words := list(labelled_words(code, treebank))):
        tables["Running text"] = {code: running_text_scores(client, code, words)}
    if mcl := datasets.mcl_wic(code):
        tables["MCL-WiC dev"] = {code: wic_scores(client, read_mcl_pairs(mcl), lang=code)}
    if not tables:
        raise ResourceError(
            f"There is nothing to score {code!r} on. Put {code}_gsd-ud-dev.conllu (for de, es, fr "
            f"or ru) or MCL-WiC's dev.{code}-{code}.data in the --data folder, or score your own "
            "sentences with --examples."
        )
    return tables
