"""Everything that `metasense evaluate` reports."""

from pathlib import Path

from metasense.store.senses.wordnet import read_wordnet
from metasense.store.senses.wordnet_finder import find_wordnet
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.wic_data import read_pairs
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.neighbours import neighbour_scores
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.evaluation.wic import wic_scores
from metasense.trainer.evaluation.wsd import wsd_tables


def evaluate(
    client: Client, datasets: Datasets, wordnet_path: Path | None, *, development: bool
) -> dict[str, Table]:
    """On the test sets, or on the development sets, which are the ones to make choices on."""
    name, split = ("semeval2007", "dev") if development else ("ALL", "test")
    documents, pairs = datasets.corpus(name).read(), read_pairs(datasets.wic(), split)
    seen = datasets.semcor_keys()
    wordnet = read_wordnet(find_wordnet(wordnet_path))
    tables = wsd_tables(client, name, documents, wordnet.inventory, seen)
    tables["WiC"] = {split: wic_scores(client, pairs)}
    nearest = neighbour_scores(
        wordnet, lambda key: [sense["key"] for sense in client.neighbours(key)]
    )
    return tables | {"Neighbours": {"% of the ten nearest": nearest}}
