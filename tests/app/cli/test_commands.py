"""The command line, and how start-up fails."""

import json
import socket
from dataclasses import replace

import pytest

from metasense.store.format.storage import BUNDLED_SPACE, write_store
from tests.support.processes import assert_one_clear_line, free_port, run

SENTENCES = "He rowed to the bank.", "My bank raised its fees."


def test_json_output_is_what_the_routes_answer(server):
    text = f"\ufeff{SENTENCES[0]}"
    assert json.loads(run("disambiguate", "-", "--json", stdin=text).stdout) == {
        "words": server.words(SENTENCES[0]),
        "warnings": [],
    }
    asked = server.post("/wic", word="bank", sentence1=SENTENCES[0], sentence2=SENTENCES[1])
    assert json.loads(run("wic", "bank", *SENTENCES, "--json").stdout) == asked.json()
    nearest = server.http.get("/senses/bank.n.01/neighbours?k=3").json()
    assert (
        json.loads(run("neighbours", "bank.n.01", METASENSE_JSON=1, METASENSE_K=3).stdout)
        == nearest
    )


def test_readable_output_abstains_and_keeps_escapes_from_the_terminal():
    flags = "--word", "bank", "--word", "a\x1b[2J", "--min-confidence", "1"
    bank, escape = run("disambiguate", "My bank is a\x1b[2J", *flags).stdout.splitlines()
    assert bank.split()[:5] == ["bank", "-", "The", "best", "confidence,"]
    assert escape.startswith("a\\x1b[2J")


def test_a_terminal_that_cannot_show_a_word_gets_its_escape():
    assert run("disambiguate", "A café.", PYTHONIOENCODING="ascii").stdout.startswith("caf\\xe9")


def test_inspect_tells_how_the_bundled_model_was_made():
    summary = json.loads(run("inspect").stdout)
    assert summary["senses"] == 206_941
    assert "Princeton University" in summary["about"]["wordnet_licence"]
    assert len(summary["sources"]) >= 3
    assert BUNDLED_SPACE.stat().st_size <= 40_000_000


@pytest.mark.parametrize(
    ("kept", "words"), [(None, "No store at"), (0, "cut off"), (5_000_000, "cut off")]
)
def test_a_missing_or_cut_store(tmp_path, kept, words):
    path = tmp_path / "store.h5"
    if kept is not None:
        path.write_bytes(BUNDLED_SPACE.read_bytes()[:kept])
    assert_one_clear_line(run("serve", "--store", path, "--port", free_port()), words, str(path))


def test_an_unreachable_hub(tmp_path):
    result = run(
        "serve",
        "--port",
        free_port(),
        HF_HOME=tmp_path,
        HF_HUB_CACHE=tmp_path,
        HF_ENDPOINT=f"http://127.0.0.1:{free_port()}",
    )
    assert_one_clear_line(result, "Cannot fetch", "--encoder")


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_clear_line(run("serve", "--port", taken.getsockname()[1]), "--port")


def test_a_store_that_does_not_fit_its_encoder(bundled, tmp_path):
    reader = replace(bundled.default_reader, reference=bundled.default_reader.reference[::-1])
    write_store(replace(bundled, readers={"base": reader}), tmp_path / "other.h5")
    assert_one_clear_line(
        run("disambiguate", "Fish swim.", "--store", tmp_path / "other.h5"), "does not fit"
    )
