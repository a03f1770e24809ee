"""A new reader for the miniature world's space, in each of the ways that one is made."""

import numpy as np
import pytest
import torch
import transformers

import metasense
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.torch_backend import torch_model
from metasense.store.format.storage import read_store, write_store
from metasense.trainer.recipe import checked_recipe, read_recipe
from metasense.trainer.training.by_recipe import train, train_reader
from metasense.trainer.tuning import loop
from metasense.trainer.tuning.layers import TopLayers
from tests.support import tiny

WAYS = {
    "adapter": {"top_layers": 2, "rank": 2},
    "whole": {"top_layers": 3},
    "head": {"top_layers": 0},
}


@pytest.fixture(scope="module")
def teacher(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METASENSE_CACHE", str(folder))
        train(read_recipe(str(world.recipe)), world.places, "cpu", folder / "s.h5")
    return folder / "s.h5"


def made(world, teacher, way, out, others=()):
    tuning = {"learning_rate": 2e-3, "epochs": 6, "pieces_in_a_batch": 200}
    values = {
        "reader": {"name": "new", "space": teacher},
        "encoder": {"name": str(world.encoder), "layers": [3], "packed_pieces": 0},
        "corpus": {"development": "semeval2007", "hold_back_every": 4, "absent_share": 0.02},
        "tuning": tuning | WAYS[way] | {"teachers": [str(teacher), *others]},
    }
    train_reader(checked_recipe(values, "test"), world.places, "cpu", out, with_space=True)
    return read_store(out).default_reader


@pytest.mark.parametrize("way", WAYS)
def test_a_new_reader_tells_senses_apart_and_runs_as_in_torch(world, teacher, way, tmp_path):
    spec = made(world, teacher, way, tmp_path / "new.h5").encoder
    model = metasense.load(tmp_path / "new.h5", wordnet=world.places.wordnet)
    for text, key in [
        ("The river bank flooded.", tiny.RIVER_BANK),
        ("Money, my bank lends.", tiny.MONEY_BANK),
    ]:
        assert model.disambiguate(text, [{"word": "bank", "pos": "n"}])[0].sense.key == key

    encoder, window = Encoder(spec, precision="float32"), np.arange(4, 20)
    ids = torch.from_numpy(encoder.cutter.wrap(window))[None]
    with torch.inference_mode():
        merged, published = (
            one.eval()(ids, output_hidden_states=True).hidden_states[3][0, 1:-1].numpy()
            for one in (torch_model(spec), transformers.AutoModel.from_pretrained(world.encoder))
        )
    np.testing.assert_allclose(encoder.encode([window])[0][:, 0], merged, atol=2e-4)
    assert np.allclose(merged, published, atol=1e-2) == (way == "head")
    assert spec.own.is_whole == (way == "whole")


def test_tuning_goes_on_from_an_adapter_and_keeps_its_lower_layers(world, teacher, tmp_path):
    spec = made(world, teacher, "adapter", tmp_path / "new.h5").encoder
    layers = TopLayers(spec, 2, 3, 2, torch.float32)
    assert layers.own_weights() == spec.own

    states, mask = torch.linspace(-1, 1, 160).reshape(1, 5, 32), torch.ones(1, 5, dtype=bool)
    merged = torch_model(spec).eval().encoder.layer[2](states)
    torch.testing.assert_close(layers(states, mask), merged, atol=1e-4, rtol=0)


def test_a_killed_run_goes_on_to_the_same_weights(world, teacher, tmp_path, monkeypatch):
    unbroken = made(world, teacher, "adapter", tmp_path / "a.h5")
    monkeypatch.setenv("METASENSE_CACHE", str(tmp_path / "other"))
    monkeypatch.setattr(loop, "_STEPS_BETWEEN_CHECKPOINTS", 3)
    save, saved = loop.Checkpoint.save, []

    def save_and_die(checkpoint, step):
        save(checkpoint, step)
        saved.append(step)
        if len(saved) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop.Checkpoint, "save", save_and_die)
    with pytest.raises(KeyboardInterrupt):
        made(world, teacher, "adapter", tmp_path / "b.h5")
    assert made(world, teacher, "adapter", tmp_path / "b.h5").encoder.own == unbroken.encoder.own
    assert saved[:2] == [3, 6]


def test_a_part_teacher_is_asked_only_about_its_share(world, teacher, tmp_path):
    alone = made(world, teacher, "adapter", tmp_path / "alone.h5").encoder.own
    made(world, teacher, "whole", tmp_path / "other.h5")

    def taught(share):
        samples = dict.fromkeys(["corpus", "examples", "modern", "variants"], share)
        other = {"name": str(tmp_path / "other.h5"), "lessons": samples}
        return made(world, teacher, "adapter", tmp_path / f"{share}.h5", [other]).encoder.own

    assert taught(0) == alone
    assert taught(1) != alone


def test_a_reader_only_file_is_small_and_names_the_space_that_it_needs(world, teacher, tmp_path):
    made(world, teacher, "head", tmp_path / "whole.h5")
    write_store(read_store(tmp_path / "whole.h5"), tmp_path / "reader.h5", with_space=False)
    assert (tmp_path / "reader.h5").stat().st_size < (tmp_path / "whole.h5").stat().st_size
    with pytest.raises(metasense.StoreError, match=read_store(teacher).space.id):
        read_store(tmp_path / "reader.h5")
