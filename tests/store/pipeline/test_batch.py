"""Many texts at once, and one long text in parts."""

import json

from hypothesis import given
from hypothesis import strategies as st

from metasense.app.engine.model import engine_of
from metasense.store.errors import InputError
from metasense.store.pipeline import tokenise
from metasense.store.pipeline.request import Question, Request

REQUESTS = [
    Request("The crew gave up, and rowed to the bank."),
    Request("She turned the offer down. Voters rejected it.", None, Question(top_k=5, prior=0.5)),
    Request("She posted a <b>selfie</b>.", None, Question(modern=False)),
    Request("My bank is by the river bank.", [{"at": 4}, (24, 28)]),
    Request(["I", "ca", "n't", "swim"]),
    Request("bass"),
    Request(""),
]


@given(st.lists(st.sampled_from(REQUESTS), max_size=6))
def test_an_answer_does_not_depend_on_its_batch_mates(fast, requests):
    alone = [engine_of(fast).answer([request])[0].json() for request in requests]
    assert [answer.json() for answer in engine_of(fast).answer(requests)] == alone


def test_a_bad_request_spoils_no_other(fast):
    bad, good = engine_of(fast).answer([Request("Owls.", ["fox"]), Request("Owls.")])
    assert isinstance(bad, InputError)
    assert good.words()[0].lemma == "owl"


def test_the_json_is_what_the_objects_give(fast):
    for answer in engine_of(fast).answer(REQUESTS):
        words = [word.model_dump(mode="json") for word in answer.words()]
        assert json.loads(answer.json())["words"] == words


def test_a_word_knows_its_sentence(fast):
    text = '<p>It rained.  "Owls hunt," he said.</p>'
    spans = (word.sentence for word in fast.disambiguate(text))
    assert [text[span.start : span.end] for span in spans] == [
        "It rained.",
        *['"Owls hunt," he said.'] * 3,
    ]


def test_a_long_text_loses_no_word_between_its_parts(fast, monkeypatch):
    text = "The <i>crew</i> gave up. They rowed home.\n\n" * 40

    def found(targets=None):
        return [(w.spans, w.lemma, w.sentence) for w in fast.disambiguate(text, targets)]

    targets = ["row", {"at": len(text) - 5}]
    whole = found(), found(targets)
    monkeypatch.setattr(tokenise, "CHARACTERS_IN_A_BATCH", 300)
    assert (found(), found(targets)) == whole
