"""Vectors in and out, and a context beside a text."""

import numpy as np
import pytest

import metasense
from metasense.app.cli import main

TEXT, SHORE = "We fished from the river bank.", "bank%1:17:01::"


def test_a_word_s_vector_is_of_unit_length_and_near_its_sense(server, model):
    *_, served = server.post("/embed", text=TEXT).json()["words"]
    vector = np.array(served.pop("vector"))
    assert served == server.words(TEXT)[-1]
    np.testing.assert_allclose(model.embed(TEXT)[-1].vector, vector, atol=1e-5)
    assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-4)
    assert vector @ model.vector(SHORE) > vector @ model.vector("bank%1:14:00::") + 0.2


def test_a_word_with_no_sense_has_a_vector_too(model):
    (word,) = model.embed("The zorble barked at the postman.", ["zorble"])
    assert word.sense is None
    assert word.vector @ model.vector("dog.n.01") > word.vector @ model.vector("bank.n.01")


def test_a_sense_s_vector_finds_that_sense(server, model):
    answer = server.http.get("/senses/bank.n.01/vector").json()
    assert answer["sense"]["key"] == SHORE
    np.testing.assert_allclose(model.vector(SHORE), answer["vector"], atol=1e-5)
    longer = [3 * value for value in answer["vector"]]
    first = server.post("/search", vector=longer, k=1).json()["neighbours"][0]
    assert (first["key"], first["similarity"]) == (SHORE, 1)


@pytest.mark.parametrize(
    "body",
    [
        {"vector": [1, 2]},
        {"vector": [0] * 256},
        {"text": TEXT},
        {"text": TEXT, "vector": [1] * 256},
    ],
)
def test_a_bad_search_is_refused(server, body):
    refused = server.post("/search", **body)
    assert refused.status_code == 422
    assert "vector" in refused.json()["error"]["message"]


def test_a_vector_that_is_not_finite_is_refused(model):
    with pytest.raises(metasense.InputError, match="finite"):
        model.search(vector=np.full(256, np.nan))


def test_vectors_count_towards_the_size_of_an_answer(server):
    body = {"text": "Owls.", "targets": [{"start": 0, "end": 4}] * 500}
    items = {"text": "They run.", "targets": [{"start": 5, "end": 8}] * 10_000, "top_k": 5}
    assert server.post("/embed", **body).status_code == 200
    assert server.post("/embed", **items).json()["error"]["code"] == "too_large"


@pytest.mark.parametrize(
    ("text", "word"), [("apple stock", "stock"), ("bass", "bass"), ("cheap flights", "flights")]
)
def test_search_agrees_with_disambiguation_in_a_short_query(model, text, word):
    (chosen,) = model.disambiguate(text, [word])
    assert chosen.sense.key in [sense.key for sense in model.search(text, word, 20)]


@pytest.mark.parametrize(
    ("context", "kind"),
    [("computer accessories", "noun.artifact"), ("Pest control", "noun.animal")],
)
def test_a_context_is_read_and_not_answered(server, model, context, kind):
    (word,) = server.words("mouse", context=context)
    assert (word["start"], word["end"]) == (0, 5)
    assert model.sense(word["sense"]["key"]).supersense == kind


def test_a_long_context_is_refused(model):
    with pytest.raises(metasense.InputError, match="put a longer passage in the text"):
        model.disambiguate("mouse", context="cheese " * 100)


def test_export_has_the_modern_senses(model, tmp_path):
    assert main(["export", "--out", str(tmp_path / "all.npz")]) == 0
    with np.load(tmp_path / "all.npz") as exported:
        row = exported["labels"].tolist().index(key := model.senses("selfie")[0].key)
        np.testing.assert_allclose(exported["vectors"][row], model.vector(key), atol=1e-6)
