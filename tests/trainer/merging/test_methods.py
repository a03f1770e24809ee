"""Merging vector files with no corpus."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

import metasense
from metasense.app.cli import main
from metasense.store.arrays import unit
from metasense.store.format.storage import read_store
from tests.support import tiny
from tests.support.processes import Server

KEYS = [f"Term:{number}" for number in range(20)]
RANDOM = np.random.default_rng(0)
FIRST = unit(RANDOM.standard_normal((20, 6)))
SECOND = unit(FIRST @ RANDOM.standard_normal((6, 4)))[:15]
SECOND_PADDED = np.pad(SECOND, [(0, 5), (0, 0)])


@pytest.fixture
def merge(tmp_path):
    def merged(*flags):
        sources = []
        for name, vectors in (("a.txt", FIRST), ("b.txt", SECOND)):
            sources += [
                "--source",
                str(tiny.write_vectors(tmp_path / name, dict(zip(KEYS, vectors, strict=False)))),
            ]
        assert main(["train", *sources, *flags, "--out", str(tmp_path / "merged.h5")]) == 0
        return read_store(tmp_path / "merged.h5").space.vectors[:]

    return merged


def distortion(merged):
    return sum(
        np.square(x @ x.T - merged[: len(x)] @ merged[: len(x)].T).sum() for x in (FIRST, SECOND)
    )


def test_avg_pads_and_conc_joins(merge):
    average = unit(FIRST + np.pad(SECOND_PADDED, [(0, 0), (0, 2)]))
    np.testing.assert_allclose(merge("--method", "avg"), average, atol=1e-6)
    np.testing.assert_allclose(
        merge("--method", "CONC"), unit(np.hstack([FIRST, SECOND_PADDED])), atol=1e-6
    )


def test_svd_keeps_the_leading_directions_and_width_is_capped(merge):
    u, s, _ = np.linalg.svd(np.hstack([FIRST, SECOND_PADDED]), full_matrices=False)
    expected, found = unit((u * s)[:, :3]), merge("--method", "svd", "--width", "3")
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)
    assert merge("--method", "svd", "--width", "2048").shape == (20, 10)


@pytest.mark.parametrize("method", ["npms", "aeme"])
def test_learned_methods_keep_neighbourhoods_better_than_avg(merge, method):
    assert distortion(merge("--method", method)) < distortion(merge("--method", "avg"))
    assert merge("--method", method, "--width", "3").shape == (20, 3)


def test_such_a_store_gives_neighbours_and_says_why_it_cannot_read(merge, tmp_path):
    merge()
    with Server("--store", tmp_path / "merged.h5") as server:
        found = server.http.get("/senses/Term:3/neighbours?k=50").json()["neighbours"]
        assert sorted(sense["key"] for sense in found) == sorted(set(KEYS) - {"Term:3"})
        assert all(-1 <= sense["similarity"] <= 1 for sense in found)
        refused = server.post("/disambiguate", text="Fish swim.")
        assert (refused.status_code, refused.json()["error"]["code"]) == (422, "no_encoder")
        assert server.http.get("/info").json()["encoder"] is None


def test_wordnet_keys_keep_their_synsets_and_definitions(tmp_path):
    source = tiny.write_vectors(tmp_path / "a.txt", {"auto%1:06:00::": [1, 0], "dog.n.01": [0, 1]})
    assert main(["train", "--source", str(source), "--out", str(tmp_path / "a.h5")]) == 0
    model = metasense.load(tmp_path / "a.h5")
    assert model.sense("auto%1:06:00::").name == "car.n.01"
    nearest = model.neighbours("auto%1:06:00::")
    assert [sense.lemma for sense in nearest] == ["dog", "domestic_dog", "canis_familiaris"]
    assert nearest[0].definition.startswith("a member of the genus Canis")


@pytest.mark.parametrize("suffix", [".txt", ".bin", ".npz"])
def test_gensim_and_numpy_read_what_export_writes(merge, tmp_path, suffix):
    merged, out = merge("--method", "avg"), tmp_path / f"out{suffix}"
    assert main(["export", "--store", str(tmp_path / "merged.h5"), "--out", str(out)]) == 0
    if suffix == ".npz":
        keys, vectors = np.load(out)["labels"].tolist(), np.load(out)["vectors"]
    else:
        loaded = KeyedVectors.load_word2vec_format(out, binary=suffix == ".bin")
        keys, vectors = loaded.index_to_key, loaded.vectors
    assert keys == KEYS
    np.testing.assert_allclose(vectors, merged, atol=1e-6)
