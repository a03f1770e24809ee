"""Senses that WordNet 3.0 lacks."""

import csv

import pytest

import metasense
from metasense.app.cli.local_client import LocalClient
from metasense.trainer.data.rows import unmarked
from metasense.trainer.evaluation.labelled import labelled_scores
from metasense.trainer.glossary.supplement import GLOSSARY
from tests.support import FIXTURES

USES = FIXTURES / "modern-uses-dev.jsonl"


@pytest.mark.parametrize(
    ("text", "word"), [("Users can tweet.", "tweet"), ("Ignore the trolls.", "trolls")]
)
def test_a_modern_use_gets_its_sense_or_else_no_old_one(server, text, word):
    (usual,) = server.words(text, [{"word": word}])
    assert usual["sense"]["key"].startswith("modern:")
    assert usual["sense"]["inventory"] != "WordNet 3.0"
    (plain,) = server.words(text, [{"word": word}], modern=False)
    assert (plain["sense"], plain["reason_code"]) == (None, "no_sense_fits")
    assert "`modern`" in plain["reason"]
    assert {sense["inventory"] for sense in plain["alternatives"]} == {"WordNet 3.0"}


def test_modern_senses_need_no_asking(model):
    words = model.disambiguate("She posted a selfie and tweeted about it.")
    assert [word.sense.key.split(".")[0] for word in words] == [
        *("modern:post", "modern:selfie", "modern:tweet")
    ]


def test_an_old_use_keeps_its_sense(model):
    (word,) = model.disambiguate("The sparrows tweeted in the hedge.", ["tweet"], modern=True)
    assert word.sense.key == "tweet%2:39:00::"


def test_with_the_option_off_every_key_is_wordnet_s(model):
    text = "She posted a selfie on social media, and used 2FA to stop the phishing."
    words = model.disambiguate(text, top_k=50, modern=False)
    senses = [sense for word in words for sense in [word.sense, *word.alternatives] if sense]
    senses += model.senses("tweet", modern=False) + model.search(text, "selfie", modern=False)
    senses += model.neighbours("tweet.v.01", modern=False) + model.related("photograph.n.01")
    assert {sense.inventory for sense in senses} == {"WordNet 3.0"}
    assert {word.text: word.reason_code for word in words}["selfie"] == "not_in_inventory"
    assert model.search(text, "selfie")[0].lemma == "selfie"
    assert len(model.senses("tweet")) > len(model.senses("tweet", modern=False))


def test_the_bundled_senses_are_those_of_the_glossary(model):
    with GLOSSARY.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) >= 1500
    for row in rows:
        sense = model.sense(row["id"])
        examples = [unmarked(example)[0] for example in row["examples"].split("|")]
        assert (sense.definition, sense.examples) == (row["definition"], examples)
        (hypernym,) = model.related(row["id"], "hypernym")
        assert hypernym.synset == model.sense(row["hypernym"]).synset


def test_floors_on_the_development_sentences(model):
    scores = labelled_scores(LocalClient(model), USES, {"modern": True})["Labelled sentences"]
    assert scores["other senses"]["% right"] >= 80
    assert scores["WordNet's senses"]["% right"] >= 92


def test_a_store_that_has_no_modern_senses_is_not_refused():
    found = metasense.load(FIXTURES / "store-v1.h5").senses("bank")
    assert {sense.lemma for sense in found} == {"bank"}
