"""`/wic`: whether two uses mean the same."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

RIVER, MONEY = "He rowed to the bank of the river.", "My bank raised its fees."


def wic(server, word, first, second, **more):
    return server.post("/wic", word=word, sentence1=first, sentence2=second, **more)


@pytest.mark.parametrize(
    ("word", "first", "second", "same"),
    [
        ("bank", RIVER, MONEY, False),
        ("bank", "The banks refused to lend us money.", MONEY, True),
        ("give up", "She gave up smoking.", "He is giving up smoking too.", True),
        ("give up", "She gave up smoking.", "He is giving up alcohol.", True),
        ("plant", "Water the plant daily.", "The steel plant laid off its workers.", False),
    ],
)
def test_answers_are_right_and_symmetric(server, word, first, second, same):
    answer, mirrored = (
        wic(server, word, first, second).json(),
        wic(server, word, second, first).json(),
    )
    assert answer["same_sense"] is same
    assert answer == mirrored | {"first": mirrored["second"], "second": mirrored["first"]}


def test_a_word_outside_wordnet_is_compared_by_context_and_says_so(server):
    uses = "She posted a selfie.", "He posted two selfies."
    answer = wic(server, "selfie", *uses, modern=False).json()
    assert answer["same_sense"] is True
    assert [warning["code"] for warning in answer["warnings"]] == ["context_only"]
    assert wic(server, "selfie", *uses).json()["warnings"] == []


def test_a_word_that_occurs_twice_needs_its_span(server):
    twice = "The bank on the bank of the river lends money."
    refused = wic(server, "bank", RIVER, twice)
    assert refused.status_code == 422
    assert "span2" in refused.json()["error"]["message"]
    assert wic(server, "bank", RIVER, twice, span2={"start": 16, "end": 20}).json()["same_sense"]


@pytest.mark.parametrize(
    ("start", "end", "shown"), [(12, 15, "'the'"), (20, 16, "''"), (28, 99, "'river.'")]
)
def test_a_wrong_span_is_shown_what_it_covers(server, start, end, shown):
    refused = wic(server, "bank", RIVER, MONEY, span1={"start": start, "end": end})
    assert refused.status_code == 422
    assert f"covers {shown}" in refused.json()["error"]["message"]


def test_a_lemma_is_trusted(server):
    answer = wic(server, "bank", RIVER, MONEY, span1={"start": 28, "end": 33}, lemma="bank").json()
    assert (answer["first"]["text"], answer["first"]["lemma"]) == ("river", "bank")


def test_a_batch_answers_as_single_calls_do(server):
    item = {"word": "bank", "sentence1": RIVER, "sentence2": MONEY}
    good, bad = server.post("/wic/batch", items=[item, item | {"word": "fox"}]).json()["results"]
    assert good == wic(server, "bank", RIVER, MONEY).json()
    assert "'fox' is not in the text" in bad["error"]["message"]


WORDS = "break run set take make cut pass draw carry play turn hold".split()
FRAMES = ["They {} it.", "We will {} the line", "You can {} over there.", "I never {} those"]
COPIES = [str, str.lower, lambda text: f"Well, {text}", lambda text: text.rstrip(".") + "!"]


@pytest.mark.parametrize("name", ["model", "fast"])
def test_a_use_never_differs_from_itself_or_from_a_near_copy(name, request):
    reader = request.getfixturevalue(name)

    @given(st.sampled_from(WORDS), st.sampled_from(FRAMES), st.sampled_from(COPIES))
    def check(word, frame, copy):
        text = frame.format(word)
        assert reader.wic(word, text, text).probability > 0.95
        assert reader.wic(word, text, copy(text)).same_sense

    check()


@given(st.sampled_from(WORDS), st.sampled_from(FRAMES), st.sampled_from(FRAMES))
def test_the_verdict_agrees_with_the_senses_that_are_shown(fast, word, first, second):
    answer = fast.wic(word, first.format(word), second.format(word), pos="verb")
    assert answer.same_sense == (answer.first.sense.meaning == answer.second.sense.meaning)


def test_two_words_of_one_synset_mean_the_same(model):
    assert model.wic("buy", "I buy bread.", "They purchase cars.", word2="purchase").same_sense
