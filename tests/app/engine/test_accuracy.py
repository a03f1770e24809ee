"""Floors under the bundled model on the development sets, about a point below its scores."""

import pytest

import metasense
from metasense.app.cli.local_client import LocalClient
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.wic_data import read_pairs
from metasense.trainer.evaluation.wic import wic_scores
from metasense.trainer.evaluation.wsd import GIVEN, RAW, SPANS, ask


@pytest.mark.parametrize(("mode", "floor"), [(GIVEN, 77.9), (SPANS, 76.8), (RAW, 74.0)])
def test_semeval_2007(model, shared_data, mode, floor):
    documents = Datasets(shared_data).corpus("semeval2007").read()
    assert 100 * ask(LocalClient(model), documents, mode).correct.mean() >= floor


def test_wic(model, shared_data):
    pairs = read_pairs(Datasets(shared_data).wic(), "dev")
    assert wic_scores(LocalClient(model), pairs)["accuracy"] >= 79.4


@pytest.mark.parametrize(("name", "floor"), [("fast", 74.2), ("large", 76.5)])
def test_the_other_models(shared_data, name, floor):
    documents = Datasets(shared_data).corpus("semeval2007").read()
    client = LocalClient(metasense.load(model=name))
    assert 100 * ask(client, documents, GIVEN).correct.mean() >= floor
