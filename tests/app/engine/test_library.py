import contextlib
import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import metasense

TEXT = "The crew mopped the deck and gave up."
FRAGMENTS = st.sampled_from(
    ["bank", "gave up", "U.S.", "n't", " ", "-", "'", "\n\n", "\u200b", "é", "ʼ"]
)


def test_the_library_and_the_service_agree(model, server):
    assert [word.model_dump() for word in model.disambiguate(TEXT)] == server.words(TEXT)


def test_targets_come_in_any_of_their_forms(model):
    forms = ["deck", (20, 24), {"word": "deck"}, metasense.Target(start=20, end=24)]
    words = model.disambiguate(TEXT, forms)
    assert words == [words[0]] * 4
    assert isinstance(words[0].sense, metasense.ScoredSense)


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.disambiguate(None),
        lambda model: model.disambiguate(TEXT, [{"start": -1, "end": 2}]),
        lambda model: model.disambiguate(TEXT, [5]),
        lambda model: model.disambiguate(TEXT, top_k=0),
        lambda model: model.disambiguate(TEXT, min_confidence=2),
        lambda model: model.disambiguate_many(TEXT),
        lambda model: model.neighbours("bank.n.01", exclude="all"),
        lambda model: model.wic("deck", TEXT, TEXT, span1=(1,)),
    ],
)
def test_bad_arguments_raise_input_error(model, call):
    with pytest.raises(metasense.InputError):
        call(model)


def test_many_texts_stream_in_order_from_an_endless_source(model):
    texts = (f"{' ' * number}Fish swim." for number in count())
    firsts = [words[0].start for words in islice(model.disambiguate_many(texts), 9)]
    assert firsts == list(range(9))


def test_threads_may_share_a_model_from_its_first_call(model):
    fresh, texts = metasense.load(), [f"{TEXT} " * size for size in range(1, 9)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fresh.disambiguate, texts)) == list(map(model.disambiguate, texts))


@given(st.lists(FRAGMENTS | st.characters(), max_size=8).map("".join))
def test_any_text_gives_ordered_spans_of_itself(model, text):
    words = model.disambiguate(text)
    assert all(text[word.start : word.end] == word.text for word in words)
    assert all(first.end <= second.start for first, second in pairwise(words))
    assert all(0 <= word.sense.confidence <= 1 if word.sense else word.reason for word in words)


def test_importing_is_light_and_serving_needs_no_trainer():
    program = """
import sys, metasense
assert "numpy" not in sys.modules
import metasense.app.cli, metasense.app.http.server
assert not {"torch", "transformers", "faiss", "metasense.trainer"} & set(sys.modules)
assert all(getattr(metasense, name) for name in metasense.__all__)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


CALLS = {
    "disambiguate": {"text": "Owls hunt."},
    "disambiguate_many": {"texts": ["Owls hunt."]},
    "wic": {"word": "owl", "sentence1": "An owl.", "sentence2": "The owl."},
    "neighbours": {"key": "owl.n.01"},
    "search": {"text": "Owls hunt.", "target": "owl"},
    "sense": {"key": "owl.n.01"},
    "vector": {"key": "owl.n.01"},
    "embed": {"text": "Owls hunt."},
    "senses": {"lemma": "owl"},
    "related": {"key": "owl.n.01"},
}


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize("wrong", [5, 1.5, b"a", [[5]], {5: 5}, object()])
def test_an_argument_of_the_wrong_type_raises_only_our_own_error(model, method, wrong):
    call = getattr(model, method)
    for name in inspect.signature(call).parameters:
        with contextlib.suppress(metasense.MetaSenseError):
            list(call(**CALLS[method] | {name: wrong}))
    with pytest.raises(metasense.MetaSenseError):
        list(call(**CALLS[method] | {next(iter(CALLS[method])): wrong}))


@pytest.mark.parametrize("name", inspect.signature(metasense.load).parameters)
def test_so_does_one_of_load(name):
    with pytest.raises(metasense.MetaSenseError):
        metasense.load(**{name: [1.5]})
