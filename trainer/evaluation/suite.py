"""Everything that `metasense evaluate` reports."""

from pathlib import Path

from metasense.store.format.storage import BUNDLED_SPACE, read_store
from metasense.store.lang.codes import short_code
from metasense.store.senses.wordnet import read_wordnet
from metasense.store.senses.wordnet_finder import find_wordnet
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.wic_data import read_pairs
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.languages import example_scores, read_mcl_pairs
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


def evaluate_language(
    client: Client, lang: str, datasets: Datasets, languages: Path | None
) -> dict[str, Table]:
    code, english = short_code(lang), read_store(BUNDLED_SPACE).space.inventory
    tables: dict[str, Table] = {
        "Language": {code: example_scores(client, code, languages, english)}
    }
    if mcl := datasets.mcl_wic(code):
        tables["MCL-WiC dev"] = {code: wic_scores(client, read_mcl_pairs(mcl), lang=code)}
    return tables
