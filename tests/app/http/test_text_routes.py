"""Inputs that broke other taggers, through a real server with the bundled model."""

import pytest

FILLER = "The committee met again on Monday and talked about the weather. " * 82


def marked(server, bracketed, **target):
    """The answer for the [bracketed] span."""
    start, end = bracketed.index("["), bracketed.index("]") - 1
    text = bracketed.replace("[", "").replace("]", "")
    (word,) = server.words(text, [{"start": start, "end": end, **target}], top_k=10)
    assert (word["text"], word["start"], word["end"]) == (text[start:end], start, end)
    return word


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("My [bank] raised its fees.", "bank%1:14:00::"),
        ("The\u0010 river [bank] flooded.", "bank%1:17:01::"),
        ("The river [bank]😀 flooded.", "bank%1:17:01::"),
        ("We\u0010 sat on the river [bank].", "bank%1:17:01::"),
        ("We sat on the river [bank]😀 today.", "bank%1:17:01::"),
        ("The </s> [bank] of the river <mask> flooded.", "bank%1:17:01::"),
        ("THE RIVER [BANK] WAS FLOODED AGAIN.", "bank%1:17:01::"),
        pytest.param(
            FILLER + "He rowed to the far [bank] of the river.", "bank%1:17:01::", id="long text"
        ),
        pytest.param(
            FILLER.replace(".", ",") + "and he rowed to the river [bank]",
            "bank%1:17:01::",
            id="long sentence",
        ),
    ],
)
def test_senses(server, text, key):
    assert marked(server, text)["sense"]["key"] == key


@pytest.mark.parametrize(
    ("text", "lemma", "pos"),
    [
        ("The crew [mopped] the deck.", "mop", "verb"),
        ("We [saw] a fox.", "see", "verb"),
        ("They dimmed the [lights].", "light", "noun"),
        ("Two [attorneys general] spoke.", "attorney_general", "noun"),
        ("She [gave up] sugar.", "give_up", "verb"),
        ("Both [mothers-in-law] came.", "mother-in-law", "noun"),
        ("We met in a [café] near the station.", "cafe", "noun"),
        ("“The [bank]’s shut,” she said.", "bank", "noun"),
        ("🎣🎣 I caught a [bass].", "bass", "noun"),
    ],
)
def test_lemmas_are_found_with_a_span_and_in_raw_text(server, text, lemma, pos):
    word = marked(server, text)
    assert (word["lemma"], word["pos"]) == (lemma, pos)
    assert word in server.words(text.replace("[", "").replace("]", ""), top_k=10)


def test_a_form_that_is_also_a_lemma_may_stay_one(server):
    assert marked(server, "They [saw] logs for a living.")["lemma"] == "saw"


def test_satellites_count_as_adjectives(server):
    word = marked(server, "A [sturdy] table.", pos="a")
    keys = [sense["key"] for sense in (word["sense"], *word["alternatives"])]
    assert sorted(key[:8] for key in keys) == ["sturdy%3", "sturdy%5", "sturdy%5"]


def test_a_word_outside_wordnet_gets_a_reason_and_others_an_answer(server):
    for targets in (None, [{"word": "selfie"}, {"word": "hate"}]):
        hated, selfie = server.words("She hated the selfie.", targets, modern=False)
        assert hated["sense"]["lemma"] == "hate"
        assert selfie["sense"] is None
        assert selfie["reason"].startswith("'selfie' is not in WordNet 3.0.")


def test_a_wrong_part_of_speech_is_told_the_right_one(server):
    word = marked(server, "He left [quickly].", pos="noun")
    assert word["sense"] is None
    assert word["reason"] == "WordNet 3.0 has 'quickly' as adv, not as noun."


def test_function_words_get_no_sense(server):
    text = "I hope he gives us a lift."
    assert [word["lemma"] for word in server.words(text)] == ["hope", "give", "lift"]
    assert [w["sense"] for w in server.words(text, [{"word": "he"}, {"word": "us"}])] == [None] * 2


def test_names_numbers_urls_and_code_get_no_sense(server):
    text = (
        "Yesterday Tim Cook told Bill Baker that Oracle paid 3,400 dollars, see "
        "https://bank.example/plant or mail bass@crane.example, then call `open file` and "
        "os.path.join(root, file_name) in /usr/bin/python."
    )
    senses = {word["text"]: word["sense"]["key"] for word in server.words(text) if word["sense"]}
    assert senses.pop("Oracle") == "modern:Oracle.n.company"
    tagged = senses.keys()
    assert {"told", "paid", "dollars"} <= tagged
    assert tagged <= {"Yesterday", "told", "paid", "dollars", "see", "mail", "then", "call"}


def test_each_occurrence_of_a_word_has_its_own_sense(server):
    text = "Cranes and herons nest in the marsh. At the dock, a crane lifted steel beams."
    bird, machine = server.words(text, [{"word": "crane"}])
    assert (bird["sense"]["key"], machine["sense"]["key"]) == ("crane%1:05:00::", "crane%1:06:00::")
    words = server.words(
        "The bank that lent us money stands on the river bank.", [{"word": "bank"}]
    )
    assert [word["sense"]["key"][:9] for word in words] in (
        ["bank%1:14", "bank%1:17"],
        ["bank%1:06", "bank%1:17"],
    )


def test_a_word_matches_its_forms_but_not_its_derivatives(server):
    words = server.words("The banker banked at two Banks.", [{"word": "bank"}])
    assert [word["text"] for word in words] == ["banked", "Banks"]


@pytest.mark.parametrize(
    "variant", ["“The bank’s shut,” she said.", "`` The bank 's shut , '' she said ."]
)
def test_typography_does_not_change_the_answer(server, variant):
    (plain,) = server.words('"The bank\'s shut," she said.', [{"word": "bank"}])
    (other,) = server.words(variant, [{"word": "bank"}])
    assert (other["text"], other["sense"]) == ("bank", plain["sense"])


def test_a_lemma_is_trusted_whatever_the_span_reads(server):
    assert (
        marked(server, "Prices rose 5[%].", lemma="percent")["sense"]["key"] == "percent%1:24:00::"
    )
    assert marked(server, "They [rode] the storm out.", lemma="ride out")["lemma"] == "ride_out"


def test_min_confidence_abstains_and_keeps_the_candidates(server):
    (sure,) = server.words("They made a run.", [{"word": "run"}])
    limit = sure["sense"]["confidence"]
    assert server.words("They made a run.", [{"word": "run"}], min_confidence=limit) == [sure]
    (unsure,) = server.words("They made a run.", [{"word": "run"}], min_confidence=limit + 0.001)
    assert unsure["sense"] is None
    assert "confidence" in unsure["reason"]
    assert unsure["alternatives"] == [sure["sense"], *sure["alternatives"]]


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b", "?!", "the of", "12 34"])
def test_text_without_content_words_gives_an_empty_list(server, text):
    assert server.words(text) == []


def test_ten_thousand_targets_are_answered(server):
    words = server.words("He rowed to the bank.", [{"start": 16, "end": 20}] * 10_000, top_k=1)
    assert words[0]["lemma"] == "bank"
    assert words == [words[0]] * 10_000


def test_a_batch_gives_each_item_its_result_or_its_error(server):
    items = [{"text": "Fish swim."}, {"text": 3}, {"text": "No.", "targets": [{"word": "yes"}]}, []]
    good, *bad = server.post("/disambiguate/batch", items=items).json()["results"]
    assert good == {"words": server.words("Fish swim."), "warnings": []}
    assert [result["error"]["code"] for result in bad] == ["invalid_request"] * 3
