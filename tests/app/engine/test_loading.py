"""Loading falls back where it can, and says so."""

import logging

import pytest

import metasense
from metasense.store.encoder import onnx_graph
from metasense.store.senses import wordnet_finder
from tests.support.processes import free_port


def test_broken_int8_falls_back_to_float32(monkeypatch, caplog):
    monkeypatch.setattr(onnx_graph, "WEIGHT_LEVELS", 1)
    with caplog.at_level(logging.WARNING):
        assert metasense.load(device="cpu").preload().encoder.runtime == "onnxruntime float32"
    assert "float32 is used" in caplog.text


def test_without_wordnet_definitions_are_null_after_one_warning(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("METASENSE_CACHE", str(tmp_path))
    monkeypatch.setattr(wordnet_finder, "_usual_places", list)
    monkeypatch.setattr(wordnet_finder, "ARCHIVE_URL", f"http://127.0.0.1:{free_port()}/")
    with caplog.at_level(logging.WARNING):
        model = metasense.load()
        senses = model.senses("bank", modern=False) + model.senses("fox", modern=False)
        assert {sense.definition for sense in senses} == {None}
    (warning,) = caplog.messages
    assert "`wordnet` extra" in warning


def test_a_chosen_wordnet_must_be_whole(tmp_path):
    with pytest.raises(metasense.ResourceError, match="not a whole WordNet"):
        metasense.load(wordnet=tmp_path).sense("bank.n.01")
