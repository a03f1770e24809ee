"""Teaching by examples, aliases and weights, and scoring a user's own sentences."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import metasense
from metasense.app.cli import main
from metasense.store.format.storage import read_store
from metasense.store.senses.inventory import Inventory
from metasense.trainer.glossary.placing import set_apart

GLOSSARY = """id,lemma,pos,definition,aliases,weight,hypernym,examples
cpp,C++,noun,a compiled programming language,,,programming_language.n.01,
node,Node.js,noun,a runtime for JavaScript on servers,,,,
pr,pull request,noun,a proposed change to a repository,PR,,,Merge the PR.|Review my pull request.
pod,pod,noun,a group of containers that run together,,,,The pod restarted.|Delete the pod.
crane%1:05:00::,,,,,,,The crane stood by the site.|We photographed the [[bird]] by the road.
"""
CRANE = "The crane stood by the site."


def teach(folder, text, *flags):
    (folder / "terms.csv").write_text(text)
    return main(
        ["train", "--glossary", str(folder / "terms.csv"), "--out", str(folder / "s.h5"), *flags]
    )


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Taught in a process that cannot import what the plain install lacks."""
    folder = tmp_path_factory.mktemp("taught")
    (folder / "terms.csv").write_text(GLOSSARY)
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'scipy', 'transformers']))\n"
        "from metasense.app.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    flags = ["train", "--glossary", folder / "terms.csv", "--out", folder / "s.h5"]
    subprocess.run([sys.executable, "-c", program, *flags], check=True)
    return folder / "s.h5"


@pytest.fixture(scope="module", params=["base", "fast"])
def taught(request, store):
    return metasense.load(store, model=request.param)


def keys(model, text):
    return {word.text: word.sense and word.sense.key for word in model.disambiguate(text)}


def test_terms_of_code_and_aliases_are_found_in_raw_text(taught):
    found = keys(taught, "I opened two PRs that port the parser from C++ to Node.js.")
    assert [found[text] for text in ("PRs", "C++", "Node.js")] == ["pr", "cpp", "node"]


def test_taught_sentences_stay_right_and_like_ones_follow(taught):
    assert keys(taught, "Delete the pod.")["pod"] == "pod"
    assert keys(taught, "Both pods crashed after the deploy.")["pods"] == "pod"
    assert keys(taught, "She shelled the peas from each pod.")["pod"].startswith("pod%")


def test_examples_teach_a_wordnet_sense(taught):
    assert keys(metasense.load(), CRANE)["crane"] == "crane%1:06:00::"
    assert keys(taught, CRANE)["crane"] == "crane%1:05:00::"
    assert keys(taught, "The crane hoisted ten tons of steel.")["crane"] == "crane%1:06:00::"
    assert "We photographed the bird by the road." in taught.sense("crane%1:05:00::").examples


def test_only_rival_senses_that_have_examples_are_set_apart():
    ids, lemmas = list("abcd"), ["pod", "pod", "pod", "node"]
    senses = Inventory("", ids, lemmas, ["noun"] * 4, ids, [1, 2, 3, 1], {})
    vectors, uses = np.tile([1.0, 0, 0], (4, 1)), np.array([[0.6, 0.8, 0], [0.6, 0, 0.8]])
    moved = set_apart(vectors, senses, [uses[:1], uses[1:], uses[:0], uses[:1]])
    assert (uses @ moved[:2].T).argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_allclose(moved[2:], vectors[2:])


def test_a_hypernym_gives_relations_and_a_supersense(taught):
    assert taught.sense("cpp").supersense == "noun.communication"
    assert "cpp" in [sense.key for sense in taught.related("programming_language.n.01", "hyponym")]


def test_a_weight_moves_the_odds_and_earlier_teaching_stays(store, tmp_path):
    def share(path):
        (word,) = metasense.load(path).disambiguate("We talked about the bass.", ["bass"], top_k=20)
        return {s.name: s.confidence for s in [word.sense, *word.alternatives] if s}["bass.n.08"]

    assert teach(tmp_path, "key,weight\nbass.n.08,50\n", "--store", str(store)) == 0
    assert share(tmp_path / "s.h5") > 3 * share(store)
    assert keys(metasense.load(tmp_path / "s.h5"), CRANE)["crane"] == "crane%1:05:00::"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("crane%1:99:00::,,,,,,,A crane.", "The keys of 'crane' are"),
        ("x,y,noun,z,,lots,,", "`weight` is 'lots'"),
        ("x,y,noun,z,,,flurble.n.01,", "no sense 'flurble.n.01'"),
        ("bank.n.01,crane,noun,,,,,A crane.", "a sense of the noun 'bank'"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_the_old_store_stays(row, words, tmp_path, capsys):
    (tmp_path / "s.h5").write_text("old")
    assert teach(tmp_path, GLOSSARY + row) == 1
    error = capsys.readouterr().err
    assert "line 7" in error
    assert words in error
    assert (tmp_path / "s.h5").read_text() == "old"


def test_a_user_s_sentences_are_scored_and_the_misses_listed(store, tmp_path, capsys):
    rows = "Sentence,Key\nDelete the pod.,pod\nShe shelled the peas from each [[pod]].,pod\n"
    (tmp_path / "mine.csv").write_text(rows)
    flags = ["--examples", str(tmp_path / "mine.csv"), "--store", str(store), "--json"]
    assert main(["evaluate", *flags]) == 0
    tables = json.loads(capsys.readouterr().out)
    assert tables["Labelled sentences"]["all"]["% right"] == 50
    assert list(tables["Misses"]) == ["line 3"]


def test_raw_text_is_scored_against_a_treebank(tmp_path, capsys):
    words = ["They they PRON 2 nsubj", "turned turn VERB 0 root", "the the DET 4 det"]
    words += ["offer offer VERB 2 obj", "down down ADP 2 compound:prt"]
    lines = [
        "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format(number, *word.split())
        for number, word in enumerate(words, 1)
    ]
    (tmp_path / "t.conllu").write_text("".join(lines))
    assert main(["evaluate", "--treebank", str(tmp_path / "t.conllu"), "--json"]) == 0
    (scores,) = json.loads(capsys.readouterr().out).values()
    assert scores["split phrasal verbs joined"] == {"percent": 100, "of": 1}
    # The treebank calls "offer" a verb.
    assert scores["content words with the right lemma and part of speech"]["percent"] == 50
    assert scores["function words given a sense"] == {"percent": 0, "of": 2}


def test_a_store_that_is_added_to_keeps_all_that_it_had(store, tmp_path):
    out, before = Path(shutil.copy(store, tmp_path / "s.h5")), read_store(store)
    more = "id,lemma,pos,definition\nshard,shard,noun,a part of a database\n"
    assert teach(tmp_path, more, "--store", str(out), "--model", "fast") == 0
    after = read_store(out)
    assert after.space.inventory.keys == [*before.space.inventory.keys, "shard"]
    assert after.space.taught.keys() > before.space.taught.keys()
    assert list(after.readers) == ["base", "fast"]


def test_an_id_column_yields_to_a_label(store, tmp_path, capsys):
    (tmp_path / "mine.csv").write_text("id,text,label\n1,Delete the café's pod.,pod\n", "cp1252")
    flags = ["--examples", str(tmp_path / "mine.csv"), "--store", str(store), "--json"]
    assert main(["evaluate", *flags, "--encoding", "cp1252"]) == 0
    scored = json.loads(capsys.readouterr().out)["Labelled sentences"]
    assert scored["other senses"]["sentences"] == scored["all"]["sentences"] == 1


@pytest.mark.xfail(strict=True, reason="`base` prefers an aircraft's pod, by 0.5 to 0.3.")
def test_a_taught_example_holds_with_a_stray_word_in_it(store):
    assert keys(metasense.load(store), "Delete the café's pod.")["pod"] == "pod"
