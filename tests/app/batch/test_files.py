"""Outputs, journals and text encodings: nothing is lost, and nothing is misread."""

import datetime
import os
import stat
import subprocess
import sys
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from metasense.app.cli import main
from metasense.store.errors import ResourceError
from metasense.store.io.files import check_writable, read_cached, replacing, write_cached
from tests.support.corpora import lines_of, records, tagger
from tests.support.processes import COMMAND, assert_one_clear_line, run

TABLE = "id,text\n1,Owls hunt.\n2,It’s a café.\n"


@pytest.mark.skipif(os.name == "nt", reason="it needs POSIX modes")
@pytest.mark.parametrize("mode", [0o600, 0o400, 0o664])
def test_a_replaced_file_keeps_its_mode_throughout(mode, tmp_path):
    (path := tmp_path / "out").touch()
    path.chmod(mode)
    with replacing(path) as partial:
        partial.write_text("new")
        assert stat.S_IMODE(partial.stat().st_mode) == mode | 0o600
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)


@pytest.mark.skipif(os.name == "nt", reason="it needs a named pipe")
def test_a_device_or_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ResourceError, match="Name a file"):
        check_writable(tmp_path / "pipe")


def test_a_damaged_cache_file_counts_as_missing(tmp_path):
    write_cached(path := tmp_path / "entry", b"the content")
    assert read_cached(path) == b"the content"
    path.write_bytes(path.read_bytes().replace(b"con", b"\0\0\0"))
    assert read_cached(path) is None


def test_damaged_answers_in_the_journal_are_made_again(model, tmp_path):
    content = b"Owls hunt.\n" * 30
    expected = tagger(model)(records(tmp_path, "in.txt", content), tmp_path / "expected.jsonl")

    def interrupted():
        yield from records(tmp_path, "in.txt", content + b"?\n" * 2000)
        raise KeyboardInterrupt

    (out := tmp_path / "out.jsonl").touch(0o600)
    with pytest.raises(KeyboardInterrupt):
        tagger(model)(interrupted(), out)
    journal = tmp_path / "out.jsonl.partial"
    assert journal.stat().st_mode == out.stat().st_mode
    journal.write_bytes(journal.read_bytes().replace(b"nocturnal", b"\0" * 9, 1))
    assert b"\0" in journal.read_bytes()
    tagger(model)(records(tmp_path, "in.txt", content), out)
    assert out.read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a.csv", "train --glossary a.csv --out a.csv"),
        ("a.bin", "export --store a.bin --out a.bin"),
        ("a.json", "tag in.txt --store a.json --out a.json"),
        ("config.json", "tag in.txt --encoder . --out config.json"),
        ("a.csv.partial", "tag a.csv.partial --out a.csv"),
    ],
)
def test_no_command_writes_over_its_input(name, arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("mine")
    assert main(arguments.split()) == 1
    assert "input too" in capsys.readouterr().err
    assert Path(name).read_text() == "mine"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_a_full_disk_behind_standard_output_gets_a_message():
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "tag", "-", "--model", "fast"]
        done = subprocess.run(
            command, input="Owls hunt.", stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert_one_clear_line(done, "Make room")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_read_when_it_is_named_and_refused_otherwise(encoding, tmp_path):
    content = TABLE.encode(encoding)
    found = records(tmp_path, "a.csv", content, encoding=encoding)
    assert [record.text for record in found] == ["Owls hunt.", "It’s a café."]
    line = 3 if encoding in ("cp1252", "utf-16-be") else 1
    with pytest.raises(ResourceError, match=f"a.csv, line {line}: .*--encoding"):
        list(records(tmp_path, "a.csv", content))


def test_a_folder_with_a_file_in_another_encoding_is_tagged_and_fails(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.csv").write_text(TABLE, "cp1252")
    (folder / "b.txt").write_text("Cats nap.")
    command = ["tag", folder, "--out", tmp_path / "out.jsonl", "--model", "fast"]
    assert_one_clear_line(run(*command), "a.csv", "--encoding")
    assert lines_of(tmp_path / "out.jsonl")[-1]["words"][0]["lemma"] == "cat"
    assert run(*command, "--encoding", "cp1252").returncode == 0
    assert lines_of(tmp_path / "out.jsonl")[1]["text"] == "It’s a café."
    assert "not a text encoding" in run(*command, "--encoding", "base64").stderr


def test_parquet_with_nanoseconds_needs_no_pandas(tmp_path):
    nanoseconds = pyarrow.timestamp("ns")
    columns = {
        "text": ["Owls hunt."],
        "exact": pyarrow.array([1], nanoseconds),
        "whole": pyarrow.array([datetime.datetime(2020, 1, 2)], nanoseconds),
        "nested": pyarrow.array([[{"at": 5}]], pyarrow.list_(pyarrow.struct({"at": nanoseconds}))),
        "took": pyarrow.array([7], pyarrow.duration("ns")),
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "in.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "metasense", "tag", "in.parquet", "--out", "out.jsonl"]
    subprocess.run([*command, "--model", "fast"], cwd=tmp_path, check=True)
    assert lines_of(tmp_path / "out.jsonl")[0]["fields"] == {
        "exact": "1970-01-01 00:00:00.000000001",
        "whole": "2020-01-02 00:00:00",
        "nested": [{"at": "1970-01-01 00:00:00.000000005"}],
        "took": "7",
    }
