"""Everything that `metasense evaluate` reports."""

from pathlib import Path

from metasense.store.wordnet import read_wordnet
from metasense.store.wordnet_finder import find_wordnet
from metasense.trainer.corpus import read_gold
from metasense.trainer.datasets import Datasets
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.neighbours import neighbour_scores
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.evaluation.wic import wic_scores
from metasense.trainer.evaluation.wsd import wsd_tables
from metasense.trainer.wic_data import read_pairs


def evaluate(
    client: Client, datasets: Datasets, wordnet_path: Path | None, *, development: bool
) -> dict[str, Table]:
    """On the test sets, or on the development sets, which are the ones to make choices on."""
    name, split = ("semeval2007", "dev") if development else ("ALL", "test")
    documents, pairs = datasets.corpus(name).read(), read_pairs(datasets.wic(), split)
    seen = {key for keys in read_gold(datasets.corpus("semcor").keys).values() for key in keys}
    wordnet = read_wordnet(find_wordnet(wordnet_path))
    tables = wsd_tables(client, name, documents, wordnet.inventory, seen)
    tables["WiC"] = {split: wic_scores(client, pairs)}
    nearest = neighbour_scores(
        wordnet, lambda key: [sense["key"] for sense in client.neighbours(key)]
    )
    return tables | {"Neighbours": {"% of the ten nearest": nearest}}
