"""English inputs that once went wrong, each standing for its kind."""

import pytest


def word_of(model, text, written):
    """Return the raw text's answer that begins with this word, or None."""
    words = model.disambiguate(text)
    return next((word for word in words if word.start == text.index(written)), None)


@pytest.mark.parametrize(
    "text",
    [
        "Voters rejected the plan.",
        "Farmers blocked the road.",
        "Nurses went on strike.",
        "Critics praised the film.",
        "Miners found gold.",
        "Lawyers met on Monday.",
    ],
)
def test_a_noun_that_opens_a_sentence_is_no_name(reader, text):
    first = reader.disambiguate(text)[0]
    assert (first.sense.pos, first.lemma) == ("noun", first.text.lower().removesuffix("s"))


@pytest.mark.parametrize("text", ["Smith rejected the plan.", "Baker said that he would resign."])
def test_a_name_that_opens_a_sentence_is_one(reader, text):
    assert reader.disambiguate(text)[0].reason_code == "name"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("We left early in order to catch the train.", "order"),
        ("We left early in order to catch the train.", "in order"),
        ("She grows fruit such as pears.", "such"),
        ("They went out in spite of the rain.", "spite"),
        ("We are going to party all night.", "going"),
        ("It is going to be cold.", "going"),
        ("They met Muqtada al-Sadr.", "al-"),
    ],
)
def test_a_fixed_phrase_is_grammar(reader, text, written):
    word = word_of(reader, text, written)
    assert word is None or word.reason_code == "function_word"


def test_going_to_a_place_keeps_its_sense(reader):
    assert word_of(reader, "We are going to the market.", "going").lemma == "go"


@pytest.mark.parametrize(
    ("text", "written", "defined_by"),
    [
        ("Indent the code block.", "block", "program statements"),
        ("Sweet crude rose.", "Sweet", "crude oil"),
        ("They got wasted.", "wasted", "drunk"),
        ("She posted a selfie.", "posted", "social network"),
        ("The players walked onto the pitch.", "pitch", "area of ground"),
        ("We watched anime all night.", "anime", "animated"),
        ("The river bank flooded.", "bank", "sloping land"),
        ("A crane stood in the marsh on one leg.", "crane", "bird"),
        pytest.param(
            "apple stock",
            "apple",
            "company",
            marks=pytest.mark.xfail(strict=True, reason="`base` reads it as the fruit."),
        ),
        ("I caught a bass.", "bass", "fish"),
        ("He rowed to the bank.", "bank", "sloping land"),
        ("bass fishing lures", "bass", "fish"),
        ("I was afraid that you were engaged.", "engaged", "agreed to marry"),
        ("He gave the book back.", "gave", "pay back"),
    ],
)
def test_a_word_gets_the_sense_that_a_reader_sees(model, text, written, defined_by):
    assert defined_by in word_of(model, text, written).sense.definition


def test_a_firm_that_opens_a_sentence_is_no_tree(reader):
    sense = word_of(reader, "Apple shares fell.", "Apple").sense
    assert sense is None or sense.key == "modern:Apple.n.company"


def test_a_stray_capital_leaves_a_fair_confidence(model):
    assert word_of(model, "My Hamster escaped.", "Hamster").sense.confidence > 0.3


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Storms hit several northern Iraqi cities.", "Iraqi"),
        ("The story ran in Western papers last week.", "Western"),
    ],
)
def test_an_adjective_that_always_has_a_capital_is_no_name(reader, text, written):
    assert word_of(reader, text, written).sense.pos == "adj"


@pytest.mark.parametrize(
    ("text", "pos"), [("The line is engaged.", "adj"), ("He was engaged by the firm.", "verb")]
)
def test_a_participle_is_an_adjective_where_it_names_a_state(model, text, pos):
    assert word_of(model, text, "engaged").pos == pos
