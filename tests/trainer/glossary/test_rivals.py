"""A glossary that stands alone: what it does not cover, and definitions with no examples."""

import pytest

import metasense
from metasense.app.cli import main

GLOSSARY = """id,lemma,pos,definition,examples,level
phone-call,call,noun,a conversation by telephone,I got a call from Ann.|The call lasted an hour.,A1
arthritis,RA,noun,rheumatoid arthritis,,
atrium,RA,noun,right atrium,,
machine,crane,noun,crane (machine),,
bird,crane,noun,crane (bird),,
quit,give up,verb,to stop trying,,
although,although,conjunction,in spite of the fact that,,
"""


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    (folder / "terms.csv").write_text(GLOSSARY)
    flags = ["--glossary", str(folder / "terms.csv"), "--out", str(folder / "terms.h5")]
    assert main(["train", *flags]) == 0
    return metasense.load(folder / "terms.h5")


def test_a_use_that_the_glossary_has_gets_its_sense_and_its_other_columns(glossary):
    (word,) = glossary.disambiguate("She answered the call on the second ring.", ["call"])
    assert (word.sense.key, word.sense.fields) == ("phone-call", {"level": "A1"})
    assert word.alternatives == []


@pytest.mark.parametrize(
    "text",
    [
        "We heard the mating call of an owl in the woods.",
        "The umpire made a bad call at second base.",
        "The union issued a call for higher wages.",
    ],
)
def test_a_use_that_it_lacks_gets_none(glossary, text):
    assert glossary.disambiguate(text, ["call"])[0].reason_code == "no_sense_fits"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("RA with swollen joints, on methotrexate", "arthritis"),
        ("The catheter passed through the RA into the ventricle.", "atrium"),
    ],
)
def test_an_abbreviation_is_told_by_its_expansion(glossary, text, key):
    assert glossary.disambiguate(text, ["RA"])[0].sense.key == key


def test_irregular_forms_are_found(glossary):
    assert [word.sense.key for word in glossary.disambiguate("He gave up.")] == ["quit"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("A crane lifted the steel beam onto the roof.", "machine"),
        ("A crane waded through the marsh, hunting frogs.", "bird"),
        ("A crane stood in the marsh on one leg.", "bird"),
    ],
)
def test_a_title_that_repeats_its_word_is_enough(glossary, text, key):
    assert glossary.disambiguate(text, ["crane"])[0].sense.key == key
