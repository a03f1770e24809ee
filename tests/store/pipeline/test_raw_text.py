"""Text as people send it, with no targets."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st


def found(reader, text):
    """What each answer covers, and its lemma if it has a sense."""
    return {
        " … ".join(text[span.start : span.end] for span in word.spans): word.sense and word.lemma
        for word in reader.disambiguate(text)
    }


CLOSE_THE_DOOR = {"Close": "close", "door": "door"}
WHOLE_ANSWERS = [
    ("He left -LRB- sadly -RRB- .", {"left": "leave", "sadly": "sadly"}),
    ("<i>Close the door</i>", CLOSE_THE_DOOR),
    ("{\\an8}Close the door.", CLOSE_THE_DOOR),
    ('<font color="red">Close the door.</font>', CLOSE_THE_DOOR),
    ("1\n00:00:01,000 --> 00:00:02,500\nClose the door.\n", CLOSE_THE_DOOR),
    ("Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,Close the door.", CLOSE_THE_DOOR),
    ("Close the [[Front door|door]].", CLOSE_THE_DOOR),
    ("\\item{Close} the \\emph{door} \\cite{smith}.", CLOSE_THE_DOOR),
    ("{\\i1}Close the\\hdoor{\\i0}.", CLOSE_THE_DOOR),
    ("Salt &amp; pepper spilled", {"Salt": "salt", "pepper": "pepper", "spilled": "spill"}),
    ("Officials deny it.", {"Officials": "official", "deny": "deny"}),
    ("bank", {"bank": "bank"}),
]
SOME_WORDS = [
    ("Let's eat.", {"Let": "let", "eat": "eat"}),
    ("I -hate- Mondays", {"hate": "hate"}),
    ("the bank shut.then the river flooded.", {"shut": "shut", "river": "river"}),
    ("apple,bank,river," * 13, {"apple": "apple", "bank": "bank", "river": "river"}),
    ("I'll pick you up.", {"pick … up": "pick_up"}),
    ("She turned the offer down.", {"turned … down": "turn_down", "offer": "offer"}),
    ("She called off the wedding.", {"called off": "call_off"}),
    ("We've run out of gas.", {"run out": "run_out"}),
    ("The Fed cuts rates.", {"cuts": "cut", "rates": "rate"}),
    ("The hos-\npital closed.", {"hos-\npital": "hospital"}),
    ("The hos- pital closed.", {"hos- pital": "hospital"}),
    ("She grew a sun-flower.", {"sun-flower": "sunflower"}),
    ("The ﬁre reached the oﬃce ﬂoor.", {"ﬁre": "fire", "oﬃce": "office", "ﬂoor": "floor"}),
    ("They were runnin'.", {"runnin'": "run"}),
    ("I recomend the auhtority.", {"recomend": "recommend", "auhtority": "authority"}),
    (
        "The peopel wrok seperately.",
        {"peopel": "people", "wrok": "work", "seperately": "separately"},
    ),
    ("He does not smoke.", {"not": "not"}),
    ("The Department of Labor replied.", {"Department of Labor": "department_of_labor"}),
    ("It improves their quality of life.", {"quality of life": "quality_of_life"}),
    ("Hope you enjoy the trip", {"Hope": "hope"}),
    ("They were zorbling.", {"zorbling": None}),
    ("The best services", {"best": "good", "services": "service"}),
    ("He felt ill and showed his id", {"ill": "ill", "id": "id"}),
    ("She rose, as was her wont, and spoke political cant.", {"wont": "wont", "cant": "cant"}),
    ("She wrote 'cause' twice.", {"cause": "cause"}),
    ("It rained, y'know?", {"know": "know"}),
    ("It is sorta cold.", {"sorta": "sort_of"}),
    ("an over-the-counter cure", {"over-the-counter": "over-the-counter"}),
    ("so baaad", {"baaad": "bad"}),
    ("He knoweth it.", {"knoweth": "know"}),
    ("two cupsful", {"cupsful": "cupful"}),
    ("several substrata", {"substrata": "substratum"}),
    ("an xray", {"xray": "x-ray"}),
    ("The treaty¹ ended quickly.", {"treaty": "treaty"}),
    ("It weighs 40lb.", {"lb": "lb"}),
    (
        "The ex-director thanked the co-founder.",
        {"director": "director", "co-founder": "cofounder"},
    ),
    ("She made up her mind.", {"made up her mind": "make_up_one's_mind"}),
    ("MAN: Open the gate. [DOOR SLAMS]", {"MAN": "man", "DOOR": "door", "SLAMS": "slam"}),
]
NO_SENSE = [
    ("You're fine.", "'re"),
    ("I'm late.", "'m"),
    ("Let's eat.", "'s"),
    ("We waited but nobody called.", "nobody"),
    ("We found nothing there.", "nothing"),
    ("Shares fell after the virus hit.", "after"),
    ("The ex-director left.", "ex"),
    ("She turned the offer down.", "down"),
    ("The drug was over-prescribed.", "over"),
    ("ill call you later", "ill"),
    ("thanks, id love to come", "id"),
    ("i think shell be fine", "shell"),
    ("id love to come but i cant", "cant"),
    ("the printer wont start", "wont"),
    ("'Tis the season.", "Tis"),
    ("She left 'cause it rained.", "cause"),
    ("Th-th-that's wrong.", "th"),
]


@pytest.mark.parametrize(("text", "wanted"), WHOLE_ANSWERS)
def test_the_words_are_these_and_no_others(reader, text, wanted):
    assert found(reader, text) == wanted


def test_a_verb_and_its_object_stay_apart(reader):
    assert found(reader, "They saw logs.") == {"saw": "see", "logs": "log"}


@pytest.mark.parametrize("text", ["We ship biscuits.", "They water plants.", "Then we play lists."])
def test_no_noun_takes_in_the_verb_after_a_subject(reader, text):
    verb, noun = reader.disambiguate(text)[-2:]
    assert f"{verb.text} {noun.text}.".split() == text.split()[-2:]
    assert (verb.pos, noun.pos) == ("verb", "noun")


@pytest.mark.parametrize("text", ["Are they fish cakes?", "We sell Type I fish cakes."])
def test_a_noun_after_a_pronoun_that_is_no_subject_is_joined(reader, text):
    assert reader.disambiguate(text)[-1].lemma == "fish_cake"


@pytest.mark.parametrize(("text", "wanted"), SOME_WORDS)
def test_these_words_are_found(reader, text, wanted):
    answers = found(reader, text)
    assert {written: answers.get(written, "absent") for written in wanted} == wanted


@pytest.mark.parametrize(("text", "written"), NO_SENSE)
def test_grammar_gets_no_sense(reader, text, written):
    answers = found(reader, text)
    assert any(answers.values())
    assert not answers.get(written)


def test_a_function_word_that_is_asked_for_says_so(reader):
    (word,) = reader.disambiguate("I can't go.", ["can"])
    assert (word.sense, word.reason_code) == (None, "function_word")


@pytest.mark.parametrize("word", ["Each", "another", "some"])
def test_a_quantifier_that_is_asked_for_gets_its_everyday_sense(reader, word):
    (found,) = reader.disambiguate("Each child took another apple and some nuts.", [word])
    assert (found.lemma, found.sense.pos) == (word.lower(), "adj")


def test_a_short_query_is_answered_in_full(reader):
    words = reader.disambiguate("dog food")
    assert " ".join(word.text for word in words) == "dog food"
    assert all(word.sense for word in words)


def test_one_word_alone_gets_a_common_sense_and_an_honest_confidence(reader):
    (word,) = reader.disambiguate("bank")
    assert word.sense.name in ("bank.n.01", "depository_financial_institution.n.01")
    assert 0.1 < word.sense.confidence < 0.7


def test_a_name_that_is_also_a_word_gets_its_modern_sense_or_none(reader):
    text = "I use Chrome and Docker."
    assert [word.sense.key for word in reader.disambiguate(text)[1:]] == [
        *("modern:Chrome.n.browser", "modern:Docker.n.software")
    ]
    assert [word.sense for word in reader.disambiguate(text, modern=False)[1:]] == [None, None]


def test_names_and_queries(model):
    apple = model.disambiguate("Shares in Apple fell.")[-2]
    assert (apple.text, apple.sense.key) == ("Apple", "modern:Apple.n.company")
    assert model.disambiguate("cheap flights to turkey in march")[-1].sense.name == "march.n.01"


def test_a_headline_s_capitals_make_no_name(model):
    assert model.disambiguate("Local Farms Hire Teachers")[0].pos == "adj"


@pytest.mark.parametrize("text", ["Das Gift war stark.", "Hay un banco en la plaza."])
def test_another_language_gets_a_warning(server, text):
    (warning,) = server.post("/disambiguate", text=text).json()["warnings"]
    assert warning["code"] == "not_english"


@pytest.mark.parametrize("text", ["The gift was strong.", "cheap flights", "Open gate now"])
def test_english_gets_none(model, text):
    assert model.disambiguate(text).warnings == []


def test_a_tap_gives_what_raw_text_gives(reader):
    text = "The vice president turned the <b>offer</b> down.\n\nThey gave up."
    words = reader.disambiguate(text)
    assert any(len(word.spans) == 2 for word in words)
    for word in words:
        for span in word.spans:
            (tapped,) = reader.disambiguate(text, [{"at": span.end - 1}])
            assert (tapped.spans, tapped.sense.key) == (word.spans, word.sense.key)


def test_a_lower_prior_favours_rarer_senses(reader):
    def first_sense(prior):
        (word,) = reader.disambiguate("We looked at the plant.", ["plant"], top_k=9, prior=prior)
        return {s.name: s.confidence for s in [word.sense, *word.alternatives] if s}["plant.n.03"]

    assert first_sense(0) > first_sense(1)


CONTENT = "river window deny quickly green teachers flooded".split()
NOISE = [*' ,.;:!?()[]"\n\t—…“”*/', "<b>", "</b>", "&amp;", "-LRB-", "😀", "¹", "\x00", "中", "42"]


@given(st.lists(st.sampled_from([*(f" {word} " for word in CONTENT), *NOISE]), max_size=14))
def test_no_content_word_vanishes(model, parts):
    text = "".join(parts)
    words = model.disambiguate(text)
    covered = {at for word in words for span in word.spans for at in range(span.start, span.end)}
    for match in re.finditer("|".join(CONTENT), text):
        assert covered.issuperset(range(*match.span()))
    for word in words:
        assert word.text == text[word.start : word.end]
        assert word.sense.confidence > 0.005 if word.sense else word.reason and word.reason_code


@given(st.text(max_size=40))
def test_no_text_is_refused(reader, text):
    assert all(word.text == text[word.start : word.end] for word in reader.disambiguate(text))
