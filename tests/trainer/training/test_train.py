"""`metasense train` from end to end, on a miniature WordNet and corpus."""

import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import metasense
from metasense.app.cli import main
from metasense.store.encoder.encoder import Encoder
from metasense.store.errors import ResourceError
from metasense.store.format.storage import read_store
from metasense.trainer.comparison.report import compare
from metasense.trainer.data.encoding import encode_corpus
from metasense.trainer.data.encoding_cache import prune
from metasense.trainer.data.loading import load_data
from metasense.trainer.evaluation.wsd import GIVEN
from metasense.trainer.merging.optimisation import Checkpoint
from metasense.trainer.recipe import SourceSettings, read_recipe
from metasense.trainer.sources.files import read_source_files
from metasense.trainer.training import stages
from metasense.trainer.training.by_recipe import train
from tests.support import tiny
from tests.support.processes import COMMAND, run, wait_until


def assert_tells_the_banks_apart(path, world):
    model = metasense.load(path, wordnet=world.places.wordnet)
    for text, key in [
        ("The river bank flooded.", tiny.RIVER_BANK),
        ("My bank lends money.", tiny.MONEY_BANK),
    ]:
        assert model.disambiguate(text, ["bank"])[0].sense.key == key
    return model


def test_a_trained_store_answers_and_can_be_evaluated(world, tmp_path):
    out = tmp_path / "tiny.h5"
    assert main(["train", str(world.recipe), *world.flags, "--out", str(out)]) == 0
    model = assert_tells_the_banks_apart(out, world)
    assert [word.lemma for word in model.disambiguate("A savings bank.")] == ["savings_bank"]
    assert model.wic("bank", "The river bank flooded.", "My bank lends money.").same_sense is False
    tables = json.loads(run("evaluate", "--store", out, *world.flags, "--json").stdout)
    assert tables["F1"]["WordNet's first sense"] == {"ALL": 87.5}
    assert tables["F1"][GIVEN] == {"ALL": 100}


def test_an_interrupted_run_resumes_to_the_same_store_and_encodes_nothing_twice(
    world, tmp_path, monkeypatch
):
    recipe = read_recipe(str(world.recipe))
    whole = train(recipe, world.places, "cpu", tmp_path / "whole.h5")
    save, encode, saved, encoded = Checkpoint.save, Encoder.encode, [], []

    def save_then_stop(self, done):
        save(self, done)
        saved.append(done)
        if len(saved) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_then_stop)
    monkeypatch.setattr(
        Encoder, "encode", lambda self, windows: encoded.append(1) or encode(self, windows)
    )
    with pytest.raises(KeyboardInterrupt):
        train(recipe, world.places, "cpu", tmp_path / "resumed.h5")
    resumed = train(recipe, world.places, "cpu", tmp_path / "resumed.h5")
    assert saved == [*range(1, 11)] * 2
    assert len(encoded) == 1  # The reference vectors.
    np.testing.assert_array_equal(resumed.space.vectors.values, whole.space.vectors.values)


def test_a_killed_run_leaves_the_old_store_and_the_next_one_succeeds(world, tmp_path):
    out = tmp_path / "store.h5"
    out.write_bytes(b"the old store")
    arguments = ["train", str(world.recipe), *world.flags, "--out", str(out)]
    with subprocess.Popen(
        [*COMMAND, *arguments], stderr=subprocess.DEVNULL, env=os.environ
    ) as process:
        wait_until(lambda: list(tmp_path.glob("cache/encodings/*.npy")))
        process.kill()
    assert out.read_bytes() == b"the old store"
    next(tmp_path.glob("cache/encodings/*.npy")).write_bytes(b"\x93NUMPY cut off")
    assert main(arguments) == 0
    assert_tells_the_banks_apart(out, world)


def test_the_papers_context_loss_trains_too(world, tmp_path):
    recipe = read_recipe(str(world.recipe))
    method = recipe.method.model_copy(update={"context_loss": "cosine", "width": None, "steps": 50})
    corpus = recipe.corpus.model_copy(update={"wic_pairs": "wic", "wic_features": "paper"})
    changed = recipe.model_copy(update={"method": method, "corpus": corpus})
    store = train(changed, world.places, "cpu", tmp_path / "paper.h5")
    assert_tells_the_banks_apart(tmp_path / "paper.h5", world)
    weights = store.default_reader.wic_head.with_senses.direct
    assert weights[:4].any()
    assert not weights[4:].any()


def test_wide_sources_meet_a_repeated_context_and_gaps_are_reported(world, tmp_path):
    vectors = np.random.default_rng(0).standard_normal((3, 64))
    keys = [tiny.RIVER_BANK, tiny.MONEY_BANK, "river%1:17:00::"]
    source = tiny.write_vectors(tmp_path / "wide.txt", dict(zip(keys, vectors, strict=True)))
    tiny.write_corpus(tmp_path, "mine", 20)
    flags = [
        "--source",
        source,
        "--corpus",
        tmp_path / "mine.data.xml",
        "--encoder",
        world.ordered_encoder,
    ]
    assert main(["train", *map(str, flags), *world.flags, "--out", str(tmp_path / "wide.h5")]) == 0
    projection = read_store(tmp_path / "wide.h5").default_reader.context_head.projection
    np.testing.assert_array_equal(projection[:32], np.tile(np.eye(32), 2))
    model = assert_tells_the_banks_apart(tmp_path / "wide.h5", world)
    assert "no vector" in model.disambiguate("My bank lends money.", ["money"])[0].reason
    assert len(model.neighbours(tiny.RIVER_BANK)) == 2
    with pytest.raises(metasense.UnknownSenseError, match="no vector"):
        model.neighbours("money%1:21:00::")


def test_bad_places_are_refused_before_anything_is_encoded(world, tmp_path):
    recipe = read_recipe(str(world.recipe))
    with pytest.raises(ResourceError, match="Cannot write"):
        train(recipe, world.places, "cpu", tmp_path)
    with pytest.raises(ResourceError, match=r"no semcor\.data\.xml"):
        train(recipe, replace(world.places, data=tmp_path), "cpu", tmp_path / "out.h5")
    assert not (tmp_path / "cache").exists()


def test_compare_writes_tables_plots_and_answers(world, tmp_path, capsys):
    out = tmp_path / "comparison"
    assert main(["compare", str(world.recipe), *world.flags, "--out", str(out)]) == 0
    tables = json.loads((out / "comparison.json").read_text())["tables"]
    assert [len(table) for table in tables.values()] == [4 + 6, 6, 4, 3]
    assert tables["Sources and methods"]["NPMS, ranking loss"]["ALL"] == 100
    assert capsys.readouterr().out.strip() == (out / "comparison.md").read_text().strip()
    answers = (out / "answers" / "10-NPMS-ranking-loss.key.txt").read_text()
    assert answers.strip() == (world.places.data / "wsd" / "ALL.gold.key.txt").read_text()
    assert {path.read_bytes()[1:4] for path in out.glob("*.png")} == {b"PNG"}


def test_a_fold_is_trained_against_sources_that_have_not_seen_it(world):
    recipe = read_recipe(str(world.recipe))
    data = load_data(recipe.corpus, world.places)
    corpus = encode_corpus(data, recipe.encoder, recipe.corpus, "cpu")
    files = read_source_files([], data.wordnet.inventory)

    def cross_fitted_with(corpus):
        built = stages.build_sources(recipe, data, files, corpus, "cpu")
        return built.supervision.fold, built.supervision.without_fold()

    fold, features = cross_fitted_with(corpus)
    uses, bank = corpus.training, data.wordnet.inventory.key_to_row[tiny.RIVER_BANK]
    for left_out, own in enumerate(features):
        shown = (uses.gold == bank) & ~uses.is_example
        assert (shown & (fold == left_out)).any()
        count = np.expm1(own.prior_features[bank, 0])
        assert count == pytest.approx((shown & (fold != left_out)).sum())
    centroids = [own.sources[0].rows(np.array([bank])) for own in features]
    assert not np.allclose(*centroids)


def test_recorded_scores_are_those_of_the_store_as_served(world, tmp_path):
    store = train(read_recipe(str(world.recipe)), world.places, "cpu", tmp_path / "s.h5")
    served = run("evaluate", "--store", tmp_path / "s.h5", *world.flags, "--dev", "--json")
    tables, recorded = json.loads(served.stdout), store.default_reader.about["development_scores"]
    assert recorded["semeval2007"] == tables["F1"][GIVEN]["semeval2007"]
    assert recorded["WiC dev"] == tables["WiC"]["dev"]["accuracy"]


def test_the_cache_drops_the_shards_used_longest_ago(tmp_path):
    for age, name in enumerate(["new", "middle", "old"]):
        (tmp_path / f"{name}.npy").write_bytes(bytes(100))
        os.utime(tmp_path / f"{name}.npy", (1000 - age, 1000 - age))
    prune(tmp_path, 250)
    assert sorted(path.stem for path in tmp_path.glob("*.npy")) == ["middle", "new"]


@pytest.mark.parametrize(
    "arguments",
    [
        "train --source a.txt --out a.txt",
        "train --source a.txt --key-map map.txt --out map.txt",
        "train mine.toml --out mine.toml",
        "train mine.toml --out a.txt",
        "train --source a.txt --corpus mine.data.xml --out mine.gold.key.txt",
        "train --source a.txt --corpus mine.data.xml --data . --out map.txt",
        "compare --source comparison.md --corpus mine.data.xml --out .",
    ],
)
def test_no_input_is_written_over(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny.write_corpus(tmp_path, "mine", 20)
    for name in ("a.txt", "map.txt", "comparison.md"):
        (tmp_path / name).write_text("cat 1 0\n")
    (tmp_path / "mine.toml").write_text('[[sources]]\npath = "a.txt"\n')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(arguments.split()) == 1
    assert "input too" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_zeroed_bytes_in_the_cache_are_noticed(world, tmp_path):
    recipe = read_recipe(str(world.recipe))
    sound = train(recipe, world.places, "cpu", tmp_path / "sound.h5")
    for path in tmp_path.glob("cache/encodings/*.npy"):
        path.write_bytes(path.read_bytes()[:-60] + bytes(60))
    again = train(recipe, world.places, "cpu", tmp_path / "again.h5")
    np.testing.assert_array_equal(again.space.vectors.values, sound.space.vectors.values)


def test_a_corpus_too_small_for_wic_is_refused_before_any_merge(world, tmp_path, monkeypatch):
    recipe = read_recipe(str(world.recipe))
    corpus = recipe.corpus.model_copy(update={"examples": False, "hold_back_every": 12})
    monkeypatch.setattr(stages, "SourceBuilder", None)
    with pytest.raises(ResourceError, match="no WiC classifier"):
        compare(recipe.model_copy(update={"corpus": corpus}), world.places, "cpu", tmp_path)


def test_a_source_of_another_space_draws_a_warning(world, tmp_path, caplog):
    keys = [tiny.RIVER_BANK, tiny.MONEY_BANK, "river%1:17:00::", "money%1:21:00::"]
    vectors = np.random.default_rng(0).standard_normal((4, 32))
    path = tiny.write_vectors(tmp_path / "other.txt", dict(zip(keys, vectors, strict=True)))
    recipe = read_recipe(str(world.recipe))
    changes = {
        "sources": (SourceSettings(kind="centroids"), SourceSettings(path=path)),
        "method": recipe.method.model_copy(update={"context_loss": "cosine", "width": None}),
    }
    train(recipe.model_copy(update=changes), world.places, "cpu", tmp_path / "s.h5")
    (warning,) = (line for line in caplog.messages if "encoder's space" in line)
    assert "other.txt" in warning
    assert "method.project" in warning
