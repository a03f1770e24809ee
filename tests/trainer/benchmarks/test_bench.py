"""`metasense bench` on the miniature world: what it reports, not how fast."""

import json

import pytest

from metasense.trainer.benchmarks import awkward_texts
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.recipe import read_recipe
from metasense.trainer.training.by_recipe import train
from tests.support.processes import run


@pytest.fixture
def bench(world, tmp_path):
    train(read_recipe(str(world.recipe)), world.places, "cpu", tmp_path / "s.h5")

    def tables(*flags):
        result = run("bench", "--store", tmp_path / "s.h5", *world.flags, "--json", *flags)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return tables


def test_the_serving_suite_sets_the_service_beside_each_baseline(bench):
    service, baselines, searches = bench("--sentences", 2).values()
    assert 0 < service["% of that time outside the encoder"]["s"] < 100
    assert service["seconds for a command-line call"]["s"] > 0
    assert len(baselines) >= 2
    assert all(figure > 0 for row in baselines.values() for figure in row.values())
    assert all(row["ours"] > 0 for row in searches.values())


def test_the_glossary_suite_scores_definitions_alone(bench):
    # Words with one sense are right whatever the vectors.
    assert bench("--suite", "glossary")["F1"]["definitions alone"]["ALL"] >= 60


def test_the_awkward_suite_sets_each_text_beside_prose(world, tmp_path, monkeypatch):
    train(read_recipe(str(world.recipe)), world.places, "cpu", tmp_path / "s.h5")
    monkeypatch.setattr(awkward_texts, "_LONGEST_TEXT", 2000)
    flags = [f"--store={tmp_path / 's.h5'}", f"--wordnet={world.places.wordnet}"]
    (table,) = awkward_texts.bench_awkward_texts(Datasets(world.places.data), flags).values()
    assert table["prose"]["against prose"] == 1
    assert all(row["growth"] > 0 for row in table.values())
    assert {"asterisks", "two-word targets"} < table.keys()
