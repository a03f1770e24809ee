"""A bad request gets a 4xx in the documented shape, with its cause."""

import json

import pytest

JSON = {"Content-Type": "application/json"}
WIDE = dict.fromkeys(map(str, range(100_000)), 0)
BASS = "🎣🎣 I caught a bass."


def assert_refused(response, status, code, words):
    assert response.status_code == status
    assert list(response.json()) == ["error"]
    assert response.json()["error"]["code"] == code
    assert words in response.json()["error"]["message"]
    assert len(response.content) < 600


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "Give either `text` or `tokens`"),
        ({"text": "a\ud800"}, "text"),
        ({"text": "a", "\ud800": 1}, "unicode"),
        ({"text": "a", "topk": 1}, "topk"),
        ({"text": "a", "top_k": 0}, "top_k"),
        ({"text": "a", "top_k": True}, "top_k"),
        ({"text": "a", "top_k": 10**30}, "limit"),
        ({"text": "a", "min_confidence": float("nan")}, "min_confidence"),
        ({"text": "a", "targets": [{"start": float("nan"), "end": 1}]}, "targets.0.start"),
        ({"text": "a", "targets": [{"start": 0}]}, "both `start` and `end`"),
        ({"text": "a", "targets": [{"start": 0, "end": 10**30}]}, "past the text"),
        ({"text": "a", "targets": [{"word": "a", "pos": "DT"}]}, "noun, verb, adj or adv"),
        ({"text": "a", "targets": [{"word": " "}]}, "targets.0.word"),
        ({"text": "A fox.", "targets": [{"word": "bank"}]}, "not in the text"),
        ({"text": BASS, "targets": [{"start": 16, "end": 20}]}, "code points"),
        ({"text": BASS + " Yes.", "targets": [{"start": 16, "end": 20}]}, "cuts through a word"),
        ({"text": "a \u200b b", "targets": [{"start": 2, "end": 3}]}, "holds no word"),
        ({"text": "\u200b", "targets": [{"start": 0, "end": 1, "lemma": "bank"}]}, "holds no word"),
    ],
)
def test_bad_bodies(server, body, words):
    response = server.http.post("/disambiguate", content=json.dumps(body), headers=JSON)
    assert_refused(response, 422, "invalid_request", words)


def test_bodies_that_are_not_json(server):
    post = server.http.post
    assert_refused(post("/wic", content="{", headers=JSON), 422, "invalid_request", "JSON")
    assert_refused(post("/wic", content=b"\xff{", headers=JSON), 400, "invalid_request", "UTF-8")
    assert_refused(post("/wic", content="[" * 99_999, headers=JSON), 400, "invalid_request", "JSON")
    assert_refused(post("/wic", data={"a": "b"}), 422, "invalid_request", "Content-Type")


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("/disambiguate", {"text": "a" * 200_001}, "200000"),
        ("/disambiguate", {"text": "a" * 4_000_001}, "4000000"),
        ("/disambiguate", {"text": "a", "targets": [{"word": "a"}] * 10_001}, "10000"),
        ("/wic", {"word": "a", "sentence1": "a", "sentence2": "a" * 200_001}, "200000"),
        ("/wic/batch", {"items": [{}] * 257}, "256"),
        ("/disambiguate", {"text": "a", "targets": [0] * 400_000}, "limit of 10000."),
        ("/disambiguate/batch", {"items": [{"targets": [0] * 400_000}]}, "limit of 100000."),
        ("/wic", WIDE, "100000 fields"),
        ("/wic", {"span1": WIDE}, "100000 fields"),
        ("/disambiguate/batch", {"items": [{"targets": [WIDE]}]}, "100000 fields"),
    ],
)
def test_limits(server, route, body, limit):
    assert_refused(server.post(route, **body), 413, "too_large", limit)


def test_a_body_of_unstated_length_is_limited_too(server):
    chunks = (b" " * 100_000 for _ in range(41))
    response = server.http.post("/disambiguate", content=chunks, headers=JSON)
    assert_refused(response, 413, "too_large", "4000000")


@pytest.mark.parametrize("query", ["k=0", "k=1001", "k=x", "pos=zz", "exclude=all"])
def test_bad_queries(server, query):
    response = server.http.get(f"/senses/bank.n.01/neighbours?{query}")
    assert_refused(response, 422, "invalid_request", query[0])


def test_unknown_routes_and_methods(server):
    assert_refused(server.http.get("/nothing"), 404, "not_found", "/docs")
    assert_refused(server.http.get("/wic"), 405, "method_not_allowed", "/docs")
    assert_refused(server.http.get("/senses/" + "x" * 5000), 404, "unknown_sense", "bank.n.01")
