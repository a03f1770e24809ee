"""Recipes, corpora, WordNet's files and downloads."""

import gzip
import hashlib
import tarfile
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from metasense.store.errors import ResourceError
from metasense.store.lang.lexicon import Lexicon
from metasense.store.senses import wordnet_finder
from metasense.store.senses.lookup import WordNetLookup
from metasense.store.senses.wordnet import read_wordnet
from metasense.trainer.data import datasets
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.examples import usable_examples
from metasense.trainer.data.glosses import gloss_samples
from metasense.trainer.data.wic_data import fingerprint, held_out_sentences
from metasense.trainer.evaluation.bias import association
from metasense.trainer.evaluation.measures import calibration_error, paired_p_value
from metasense.trainer.evaluation.wsd import by_set, first_sense
from metasense.trainer.merging.optimisation import repeatable
from metasense.trainer.recipe import PACKAGED, read_recipe
from tests.support import tiny
from tests.support.processes import file_server

SOURCE = '[corpus]\n[[sources]]\nkind = "graph"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed = \n", "line 1"),
        ("", "sources: Field required"),
        (SOURCE + "[method]\nalpha = 2", "method.alpha"),
        (SOURCE + "[method]\nalfa = 1", "method.alfa: no such setting"),
        (SOURCE + '[method]\nname = "pca"', "not one of aeme, avg, conc, npms, svd"),
        (SOURCE + "[encoder]\nlayer_weights = [1]", "one weight for each"),
        (SOURCE + '[[sources]]\npath = "lost.txt"', "sources.1.path: there is no file"),
        (SOURCE.replace("[corpus]", ""), r"no \[corpus\]"),
    ],
)
def test_a_bad_recipe_names_its_line_or_field(text, words, tmp_path):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(ResourceError, match=words):
        read_recipe(str(tmp_path / "recipe.toml"))


def test_a_recipe_saved_on_windows_reads_alike(tmp_path):
    (tmp_path / "r.toml").write_text(
        (PACKAGED / "default.toml").read_text(), "utf-8-sig", newline="\r\n"
    )
    assert read_recipe(str(tmp_path / "r.toml")).model_dump() == read_recipe("default").model_dump()


def test_packaged_recipes_are_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ResourceError, match=r"sources\.0\.path: there is no file"):
        read_recipe("paper")
    for name in (
        "lmms_2048.bert-large-cased.npz",
        "ares_bert_large.txt",
        "sensembert_EN_supervised.txt",
    ):
        (tmp_path / name).touch()
    for path in PACKAGED.glob("*.toml"):
        recipe = read_recipe(path.stem)
        assert len((recipe.for_merging() if hasattr(recipe, "reader") else recipe).sources) >= 3


def test_wordnet_reads_alike_with_crlf_and_from_nltks_zip(tmp_path):
    clean = read_wordnet(tiny.write_wordnet(tmp_path / "lf"))
    assert clean == read_wordnet(tiny.write_wordnet(tmp_path / "crlf", "\r\n"))
    with zipfile.ZipFile(tmp_path / "wordnet.zip", "w") as archive:
        for path in (tmp_path / "lf").iterdir():
            archive.write(path, f"wordnet/{path.name}")
    for source in ("wordnet.zip", "crlf"):
        article = WordNetLookup(tmp_path / source).article(tiny.RIVER_BANK)
        assert article.definition == "land beside water"
    (tmp_path / "lf" / "data.noun").write_text("00000001 17 n 01 slope 0 000 | raised land\n")
    with pytest.raises(ResourceError, match=r"data\.noun.*lacks the synset"):
        WordNetLookup(tmp_path / "lf").check()
    assert clean.synsets[1].examples == ("the river bank flooded", "a muddy bank")


def test_wordnet_is_fetched_only_if_its_hash_is_right(tmp_path, monkeypatch):
    with tarfile.open(tmp_path / "wn.tar.gz", "w:gz") as archive:
        archive.add(tiny.write_wordnet(tmp_path / "dict"), "WordNet-3.0/dict")
    monkeypatch.setattr(wordnet_finder, "_usual_places", list)
    with file_server(tmp_path) as url:
        monkeypatch.setattr(wordnet_finder, "ARCHIVE_URL", f"{url}/wn.tar.gz")
        with pytest.raises(ResourceError, match="SHA-256 differs"):
            wordnet_finder.find_wordnet()
        assert not list((tmp_path / "cache").iterdir())
        right = hashlib.sha256((tmp_path / "wn.tar.gz").read_bytes()).hexdigest()
        monkeypatch.setattr(wordnet_finder, "ARCHIVE_SHA256", right)
        inventory = read_wordnet(wordnet_finder.find_wordnet()).inventory
    assert (len(inventory), inventory.irregular["lent", "verb"]) == (13, ["lend"])


def test_a_download_without_the_irregular_forms_is_refused(tmp_path, monkeypatch):
    (tiny.write_wordnet(tmp_path / "dict") / "verb.exc").unlink()
    with tarfile.open(tmp_path / "wn.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "dict", "dict")
    monkeypatch.setattr(wordnet_finder, "_usual_places", list)
    monkeypatch.setattr(wordnet_finder, "ARCHIVE_SHA256", None)
    with file_server(tmp_path) as url:
        monkeypatch.setattr(wordnet_finder, "ARCHIVE_URL", f"{url}/wn.tar.gz")
        with pytest.raises(ResourceError, match="does not hold all"):
            wordnet_finder.find_wordnet()


@pytest.mark.parametrize(("platform", "below"), [("linux", "prefix/share"), ("win32", "roaming")])
def test_wordnet_3_1_is_passed_over_for_nltks_copy(platform, below, tmp_path, monkeypatch, caplog):
    newer = tiny.write_wordnet(tmp_path / "newer")
    (newer / "data.adv").write_text("  14 WordNet 3.1 Copyright 2011 by Princeton University.\n")
    right = tiny.write_wordnet(tmp_path / below / "nltk_data" / "corpora" / "wordnet")
    monkeypatch.setattr(
        wordnet_finder, "sys", SimpleNamespace(prefix=tmp_path / "prefix", platform=platform)
    )
    places = {"WNSEARCHDIR": newer, "APPDATA": tmp_path / "roaming", "HOME": tmp_path}
    for name, value in (places | {"NLTK_DATA": ""}).items():
        monkeypatch.setenv(name, str(value))
    assert wordnet_finder.find_wordnet() == right
    assert "is WordNet 3.1" in caplog.text
    with pytest.raises(ResourceError, match=r"is WordNet 3\.1, not 3\.0"):
        wordnet_finder.find_wordnet(newer)


def test_every_scored_set_is_unpacked_and_has_its_real_hash(shared_data):
    for name in ("senseval2", "senseval3", "semeval2007", "semeval2013", "semeval2015", "ALL"):
        hashes = Datasets(shared_data).corpus(name).hashes()
        assert hashes.items() <= datasets.FRAMEWORK_SHA256.items()


def test_merging_on_a_gpu_asks_for_repeatable_sums():
    with repeatable("cuda"):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()


def test_semcor_is_fetched_only_if_it_passes_its_checks(world, tmp_path, monkeypatch):
    files = {path.name: path for path in world.places.data.glob("*/*.*")}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, path in files.items():
            archive.write(path, f"Framework/Sets/{name}")
    right = {"ALL.data.xml": hashlib.sha256(files["ALL.data.xml"].read_bytes()).hexdigest()}
    with file_server(tmp_path) as url:
        monkeypatch.setattr(datasets, "FRAMEWORK_URL", f"{url}/all.zip")
        for hashes, count, wrong in [({"ALL.data.xml": "0"}, 168, "ALL"), (right, 169, "semcor")]:
            monkeypatch.setattr(datasets, "FRAMEWORK_SHA256", hashes)
            monkeypatch.setattr(datasets, "SEMCOR_INSTANCES", count)
            with pytest.raises(ResourceError, match=f"^{wrong}.* not the file that we expect"):
                Datasets().corpus("semcor")
        monkeypatch.setattr(datasets, "SEMCOR_INSTANCES", 168)
        assert len(Datasets().corpus("semcor").read()) == 12
    assert Datasets().corpus("semcor").read()[0].text.startswith("The river bank flooded. My bank")


def test_held_out_sentences_are_left_out_whole_or_in_part(world):
    wordnet = read_wordnet(world.places.wordnet)
    held_out = {fingerprint(text) for text in ("A muddy bank .", "Then the river bank flooded .")}
    assert [text for _, text in usable_examples(wordnet, held_out)] == [
        "The bank lends cash.",
        "My bank pays.",
    ]


def test_no_training_example_is_in_wic_dev_or_test(shared_data, wordnet):
    def letters(text):
        return "".join(filter(str.isalnum, text.lower()))

    files = [shared_data / "wic" / split / f"{split}.data.txt" for split in ("dev", "test")]
    lines = [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
    sentences = {letters(sentence) for fields in lines for sentence in fields[3:]}
    every = {letters(example) for synset in wordnet.synsets for example in synset.examples}
    used = {
        letters(text)
        for _, text in usable_examples(wordnet, held_out_sentences(shared_data / "wic"))
    }
    assert len(every & sentences) > 2900
    assert not used & sentences
    assert len(used) > 44_000


def test_the_first_sense_baseline_has_its_published_scores(shared_data, wordnet):
    tokens = [
        token
        for document in Datasets(shared_data).corpus("ALL").read()
        for token in document.tagged
    ]
    scores = by_set([token.id for token in tokens], first_sense(wordnet.inventory, tokens))
    assert [round(score, 1) for score in scores.values()] == [66.8, 66.2, 55.2, 63.0, 67.8, 65.2]


def test_measures_give_known_values():
    assert calibration_error(np.array([0.95, 0.95, 0.3, 1.0]), np.array([1, 0, 0, 1])) == 0.3
    assert paired_p_value(np.arange(10) < 9, np.arange(10) == 9) == pytest.approx(22 / 1024)
    effect, p = association(np.eye(2)[:1], np.eye(2)[[0] * 4], np.eye(2)[[1] * 4])
    assert effect == pytest.approx(3.5**0.5)
    assert p == pytest.approx(2 / 70, abs=0.006)


GLOSSES = """<wordnet><synset><gloss desc="wsd">
<def>
 <wf tag="man">
  <id sk="lend%2:40:00::"/>lend</wf>
 <wf sep="" tag="un">cash</wf><wf>,</wf><wf>as</wf><wf>a</wf>
 <cf><glob><id sk="savings_bank%1:14:00::"/></glob>savings</cf><cf sep="">bank</cf><wf>;</wf>
</def>
<ex><qf><wf><id sk="flood%2:35:00::"/>flooded</wf></qf></ex>
</gloss></synset></wordnet>"""


def test_a_tagged_gloss_is_a_sample_and_its_examples_are_none(world, tmp_path):
    inventory = read_wordnet(world.places.wordnet).inventory
    lexicon, path = Lexicon(inventory), tmp_path / "verb.xml.gz"
    path.write_bytes(gzip.compress(GLOSSES.encode()))
    assert Datasets(tmp_path).tagged_glosses() == [path]
    (sample,) = gloss_samples(path, lexicon)
    assert sample.text == "Lend cash, as a savings bank."
    assert {sample.text[w.start : w.end]: w.gold for w in sample.labels} == {
        "Lend": (inventory.key_to_row["lend%2:40:00::"],),
        **dict.fromkeys(["cash", "savings", "bank"], ()),
    }
    path.write_text(GLOSSES[:200])
    with pytest.raises(ResourceError, match="not a file of the WordNet Gloss Corpus"):
        list(gloss_samples(path, lexicon))
