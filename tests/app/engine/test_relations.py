"""A sense as a dictionary shows it."""

import pytest

from metasense.store.senses.lookup import WordNetLookup
from metasense.store.senses.wordnet_finder import find_wordnet
from tests.support.processes import run


def test_a_sense_has_examples_a_supersense_and_a_frequency(server):
    sense = server.http.get("/senses/bank.n.01").json()
    assert "they pulled the canoe up on the bank" in sense["examples"]
    assert (sense["supersense"], sense["frequency"]) == ("noun.object", 25)


@pytest.mark.parametrize(
    ("synset", "key"),
    [
        ("02958343-n", "car%1:06:00::"),
        ("01387319-s", "huge%5:00:01:large:00"),
        ("01387319-a", "huge%5:00:01:large:00"),
    ],
)
def test_a_synset_s_id_gives_its_first_sense(server, synset, key):
    assert server.http.get(f"/senses/{synset}").json()["key"] == key


@pytest.mark.parametrize(
    ("key", "kind", "lemma"),
    [
        ("car.n.01", "hypernym", "motor_vehicle"),
        ("car.n.01", "hyponym", "ambulance"),
        ("car.n.01", "part", "bumper"),
        ("car.n.01", "Meronyms", "bumper"),
        ("bumper.n.02", "whole", "car"),
        ("hot.a.01", "antonym", "cold"),
        ("teach.v.01", "derivation", "teacher"),
    ],
)
def test_related_senses_of_one_kind(server, key, kind, lemma):
    related = server.http.get(f"/senses/{key}/related", params={"kind": kind}).json()["related"]
    assert lemma in [sense["lemma"] for sense in related]
    assert len({sense["kind"] for sense in related}) == 1


def test_an_antonym_is_of_the_word_and_not_of_its_synonyms(model):
    assert [sense.lemma for sense in model.related("big%3:00:01::", "antonym")] == ["little"]
    assert [sense.lemma for sense in model.related("large%3:00:00::", "antonym")] == ["small"]


def test_an_unknown_kind_is_refused_with_the_known_ones(server):
    response = server.http.get("/senses/car.n.01/related?kind=cousin")
    assert response.status_code == 422
    assert "hypernym" in response.json()["error"]["message"]


def test_one_neighbour_for_each_synset(server):
    def synsets(query):
        found = server.http.get(f"/senses/car.n.01/neighbours?{query}").json()["neighbours"]
        return [sense["synset"] for sense in found]

    assert len(set(synsets(""))) < 10
    assert len(set(synsets("one_per_synset=true"))) == 10


def test_the_command_lists_examples_and_relations():
    printed = run("sense", "bank.n.01", "--kind", "hypernym").stdout
    assert "canoe" in printed
    assert "slope%1:17:00::" in printed


def test_looking_up_agrees_with_reading_the_whole(wordnet):
    lookup, inventory = WordNetLookup(find_wordnet()), wordnet.inventory
    for row in [*range(0, len(inventory), 97), len(inventory) - 1]:
        synset, article = (
            wordnet.synsets[wordnet.synset_of_row[row]],
            lookup.article(inventory.keys[row]),
        )
        assert (article.definition, article.examples) == (synset.definition, synset.examples)
    assert lookup.article(min(inventory.keys))
    assert lookup.article(max(inventory.keys))
    assert lookup.article("zzz%1:00:00::") is None
