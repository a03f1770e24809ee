"""Sense keys, names and neighbours, through a real server."""

from urllib.parse import quote

import numpy as np
import pytest

from metasense.store.senses.index import SenseIndex


def neighbours(server, key, **query):
    return server.http.get(f"/senses/{quote(key, safe='')}/neighbours", params=query)


@pytest.mark.parametrize(
    ("asked", "key"),
    [
        ("sturdy%5:00:00:robust:00", "sturdy%5:00:00:robust:00"),
        ("sturdy%3:00:00:robust:00", "sturdy%5:00:00:robust:00"),
        ("previous%5:00:00:preceding(a):00", "previous%5:00:00:preceding:00"),
        ("km/h%1:28:00::", "km/h%1:28:00::"),
        ("rock_'n'_roll%1:10:00::", "rock_'n'_roll%1:10:00::"),
        ("Bank%1:14:00::", "bank%1:14:00::"),
        ("bank.n.01", "bank%1:17:01::"),
    ],
)
def test_keys_resolve_raw_and_encoded(server, asked, key):
    for written in (asked, quote(asked, safe="")):
        for spelling in ("neighbours", "neighbors"):
            assert server.http.get(f"/senses/{written}/{spelling}").json()["sense"]["key"] == key
        assert server.http.get(f"/senses/{written}").json()["key"] == key


def test_an_unknown_key_names_the_version_and_the_lemmas_keys(server):
    response = neighbours(server, "bank%1:99:00::")
    assert response.status_code == 404
    assert "WordNet 3.0" in response.json()["error"]["message"]
    assert "bank%1:14:00::" in response.json()["error"]["message"]


def test_a_sense_has_key_offset_gloss_and_version(server):
    sense = server.http.get("/senses/bank%251:14:00::").json()
    assert sense.pop("definition").startswith("a financial institution")
    assert sense == {
        "examples": ["he cashed a check at the bank", "that bank holds the mortgage on my home"],
        "supersense": "noun.group",
        "frequency": 20,
        "key": "bank%1:14:00::",
        "lemma": "bank",
        "pos": "noun",
        "synset": "08420278-n",
        "name": "depository_financial_institution.n.01",
        "synonyms": ["depository_financial_institution", "banking_concern", "banking_company"],
        "inventory": "WordNet 3.0",
        "usage": [],
        "meaning": "bank%1:14:00::",
        "ili": "i81364",
    }


def test_a_lemmas_senses_come_in_dictionary_order(server):
    def keys(**query):
        return [sense["key"] for sense in server.http.get("/senses", params=query).json()["senses"]]

    assert keys(lemma="bank", pos="NN")[:2] == ["bank%1:17:01::", "bank%1:14:00::"]
    assert len(keys(lemma="Bank", pos="")) == 18
    assert keys(lemma="mice") == keys(lemma="mouse", pos="n")
    assert keys(lemma="selfie") == ["modern:selfie.n.photo"]
    assert keys(lemma="selfie", modern=False) == []


def test_every_key_and_name_of_the_bundled_model_resolves(bundled, wordnet):
    inventory = bundled.space.inventory
    assert len(inventory) == 206_941
    assert inventory.keys == wordnet.inventory.keys
    assert bundled.space.covered.all()
    for row, key in enumerate(inventory.keys):
        assert inventory.resolve(key) == row
        assert inventory.synsets[inventory.resolve(inventory.name(row))] == inventory.synsets[row]


def test_keys_with_punctuation_pass_through_the_route(server, bundled):
    awkward = [key for key in bundled.space.inventory.keys if "/" in key or key[0] in ".'"]
    assert len(awkward) > 16
    for key in awkward:
        assert neighbours(server, key, k=1).json()["sense"]["key"] == key


@pytest.mark.parametrize(
    ("exclude", "field"), [("synset", "synset"), ("lemma", "lemma"), ("", "key")]
)
def test_neighbours_are_ranked_and_leave_out_what_is_asked(server, exclude, field):
    answer = neighbours(server, "car%1:06:00::", k=200, exclude=exclude).json()
    similarities = [sense["similarity"] for sense in answer["neighbours"]]
    assert len(similarities) == 200
    assert similarities == sorted(similarities, reverse=True)
    assert answer["sense"][field] not in {sense[field] for sense in answer["neighbours"]}


def test_neighbours_of_another_part_of_speech_fill_k(server):
    found = neighbours(server, "car%1:06:00::", k=25, pos="adv").json()["neighbours"]
    assert [sense["pos"] for sense in found] == ["adv"] * 25


def test_the_river_banks_neighbours_are_land_not_money(server):
    found = neighbours(server, "bank%1:17:01::").json()["neighbours"]
    files = [sense["key"].split("%")[1][:4] for sense in found]
    assert files.count("1:17") >= 7
    assert not {"1:14", "1:21"} & set(files)


def test_the_index_finds_what_exact_search_finds(bundled):
    vectors, index = bundled.space.vectors[:], SenseIndex(bundled.space.vectors)
    queries = vectors[np.random.default_rng(0).choice(len(vectors), 200, replace=False)]
    tenth_best = np.partition(queries @ vectors.T, -10, axis=1)[:, -10]
    everything = np.ones(len(vectors), bool)
    found = np.stack([index.search(query, 10, everything)[1] for query in queries])
    assert np.mean(found >= tenth_best[:, None] - 1e-5) >= 0.98


def test_search_gives_senses_to_a_word_that_wordnet_lacks(server):
    text = "She took a selfie with her camera and framed it."
    found = server.post("/search", text=text, target={"word": "selfie"}, k=20).json()["neighbours"]
    assert len(found) == 20
    assert any(
        "photo" in sense["definition"] or "picture" in sense["definition"] for sense in found
    )
