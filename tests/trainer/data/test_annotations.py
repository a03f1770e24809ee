"""Our own data is whole, and names only senses that exist."""

import pytest

from metasense.store.format.modern import with_modern_senses
from metasense.store.lang.lexicon import Lexicon
from metasense.trainer.data import annotations
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.samples import Origin
from metasense.trainer.data.training_set import TrainingSet
from metasense.trainer.data.translations import translated_samples
from metasense.trainer.data.wic_data import fingerprint, held_out_sentences


@pytest.fixture(scope="module")
def written():
    files = annotations.written_files() + annotations.written_files(Origin.SHORT)
    return [sentence for path in files for sentence in annotations.written_sentences(path)]


@pytest.fixture(scope="module")
def keys(bundled):
    return with_modern_senses(bundled).space.inventory.key_to_row.keys()


def test_each_written_sentence_marks_a_word_with_a_known_sense(written, keys):
    assert len(written) > 160_000
    assert {sentence.key for sentence in written} <= keys
    assert all(sentence.text[slice(*sentence.span)].strip() for sentence in written)


def test_no_written_sentence_is_one_of_wic_s(written, shared_data):
    held_out = held_out_sentences(Datasets(shared_data).wic())
    assert held_out.isdisjoint(fingerprint(sentence.text) for sentence in written)


def test_a_second_pass_takes_the_written_sentences_after_the_first_s():
    samples = TrainingSet({Origin.WRITTEN: list("abcdefghij"), Origin.SHORT: ["s"]}, [])
    assert samples.take({"written": 0.25}) == list("abc")
    assert samples.from_written(0.25).take({"written": 0.5, "short": 1}) == list("defgs")


def test_each_translation_has_its_original_and_its_word_s_other_senses(bundled):
    inventory = with_modern_senses(bundled).space.inventory
    samples = list(translated_samples(Lexicon(inventory)))
    assert len(samples) > 19_000
    for sample in samples:
        (label,), (original,) = sample.labels, sample.original.labels
        assert sample.text[label.start : label.end].strip()
        assert sample.original.text[original.start : original.end].strip()
        synsets = [inventory.synsets[row] for row in label.candidates]
        assert label.gold[0] in label.candidates
        assert len(set(synsets)) == len(synsets) > 1


def test_each_label_is_a_known_sense_or_a_reason_for_none(keys):
    labels = [label for use in annotations.labelled_uses() for label in use.label.split()]
    assert len(labels) > 50_000
    assert set(labels) - keys == {"name", "idiom", "other_word", "none"}


def test_labelled_uses_are_found_in_masc_and_missing_manuals_are_named(
    shared_data, tmp_path, caplog
):
    documents = annotations.labelled_documents(Datasets(shared_data).masc(), tmp_path)
    found = [one.text[token.start : token.end] for one in documents for token in one.tokens]
    uses = annotations.labelled_uses()
    assert sorted(found) == sorted(use.written for use in uses if use.document.startswith("masc/"))
    assert "python3.11-doc" in caplog.text


def test_masc_is_read_with_its_spacing_and_sentences(shared_data):
    parts = read_masc(Datasets(shared_data).masc(), senses=True)
    assert len({part.id for part in parts}) == 390
    for part in parts:
        assert set(part.sentence_starts) <= {token.start for token in part.tokens}
        assert not any(part.text[token.start].isspace() for token in part.tokens)
    assert sum(bool(token.keys) for part in parts for token in part.tokens) > 100_000
