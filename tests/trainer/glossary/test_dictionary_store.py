"""A wordnet in WN-LMF as the inventory."""

import gzip

import numpy as np
import pytest

import metasense
from metasense.app.cli import main

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="my" label="My Wordnet" language="en" version="2" license="CC0">
  <LexicalEntry id="bank-n"><Lemma writtenForm="bank" partOfSpeech="n"/>
    <Sense id="shore" synset="s-shore"/>
    <Sense id="my-bank__1.14.00.." synset="s-firm"/>
    <Sense id="ridge" synset="s-ridge" dc:identifier="bank%1:17:00::"/>
    <Sense id="switches" synset="s-new"><SenseRelation relType="metaphor" target="shore"/></Sense>
  </LexicalEntry>
  <LexicalEntry id="brink-n"><Lemma writtenForm="waterbrink" partOfSpeech="n"/>
    <Form writtenForm="waterbrinken"/><Sense id="brink" synset="s-shore"/>
  </LexicalEntry>
  <Synset id="s-shore" ili="i85041" partOfSpeech="n" lexfile="noun.object" members="brink-n bank-n">
    <Definition>land beside
      water</Definition><Example>a muddy bank</Example>
    <SynsetRelation relType="hypernym" target="s-ridge"/>
  </Synset>
  <Synset id="s-firm" ili="" partOfSpeech="n"><Definition>a firm that lends</Definition></Synset>
  <Synset id="s-ridge" ili="in" partOfSpeech="n"/>
  <Synset id="s-new" ili="in" partOfSpeech="n">
    <Definition>a block of computer memory that is addressed as one</Definition>
  </Synset>
</Lexicon>
<LexiconExtension id="more" language="en"><Extends id="my" version="2"/></LexiconExtension>
</LexicalResource>"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lmf")
    (folder / "my.xml.gz").write_bytes(gzip.compress(LMF.encode("utf-8-sig")))
    arguments = ["--glossary", folder / "my.xml.gz", "--out", folder / "my.h5", "--model", "fast"]
    assert main(["train", *map(str, arguments)]) == 0
    return folder / "my.h5"


@pytest.mark.parametrize("name", [None, "base"])
def test_answers_carry_the_file_s_own_ids(store, name):
    mine = metasense.load(store, model=name)
    (shore,), (firm,) = (
        mine.disambiguate(text, ["bank"])
        for text in ("We fished from the river bank.", "My bank raised its fees.")
    )
    assert (shore.sense.key, shore.sense.synset, shore.sense.ili) == ("shore", "s-shore", "i85041")
    assert (shore.sense.definition, shore.sense.inventory) == ("land beside water", "My Wordnet 2")
    assert firm.sense.key == "my-bank__1.14.00.."


def test_a_sense_that_wordnet_has_keeps_its_vector_and_a_new_one_is_placed(store, fast):
    mine = metasense.load(store)
    for ours, theirs in [("shore", "bank.n.01"), ("brink", "bank.n.01"), ("ridge", "bank.n.03")]:
        np.testing.assert_array_equal(mine.vector(ours), fast.vector(theirs))
    placed = mine.vector("switches")
    assert placed @ fast.vector("computer_memory.n.01") > placed @ fast.vector("river.n.01")


def test_the_file_s_relations_forms_and_examples_are_kept(store):
    mine = metasense.load(store)
    assert [(sense.kind, sense.key) for sense in mine.related("shore")] == [("hypernym", "ridge")]
    assert [sense.key for sense in mine.senses("waterbrinken")] == ["brink"]
    assert mine.sense("i85041").key == mine.sense("s-shore").key == "brink"
    shore = mine.sense("bank%1:17:01::", translate="es")
    assert (shore.examples, shore.supersense) == (["a muddy bank"], "noun.object")
    assert shore.translations[0] == "orilla"


def test_a_glossary_can_be_added_to_it(store, tmp_path):
    (tmp_path / "a.csv").write_text("lemma,pos,definition\npod,noun,a group of containers\n")
    arguments = ["--glossary", tmp_path / "a.csv", "--store", store, "--out", tmp_path / "b.h5"]
    assert main(["train", *map(str, arguments)]) == 0
    both = metasense.load(tmp_path / "b.h5")
    assert [word.lemma for word in both.disambiguate("a pod on a bank")] == ["pod", "bank"]
    assert both.sense("shore").definition == "land beside water"


def test_what_is_not_read_is_named(tmp_path, caplog):
    (tmp_path / "my.xml").write_text(
        LMF.replace('synset="s-new"', 'synset="s-shore"').replace(
            'synset="s-ridge"', 'synset="s-shore"'
        )
    )
    assert (
        main(["train", "--glossary", str(tmp_path / "my.xml"), "--out", str(tmp_path / "a.h5")])
        == 0
    )
    assert "the extension more" in caplog.text
    assert "the relation metaphor" in caplog.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LMF[:900], "Cannot read"),
        ("<html/>", "opens with <html>"),
        (LMF.replace('"en"', '"es"'), "--languages"),
        (LMF.replace('id="ridge"', 'id="shore"'), "uses the id shore twice"),
        (LMF.replace(' synset="s-firm"', ""), "bank-n lacks 'synset'"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_cause(content, words, tmp_path, capsys):
    (tmp_path / "my.xml").write_text(content)
    assert (
        main(["train", "--glossary", str(tmp_path / "my.xml"), "--out", str(tmp_path / "a.h5")])
        == 1
    )
    assert words in capsys.readouterr().err
