"""`metasense tag`: formats, bad records and resuming."""

import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from metasense.app.batch.job import Job
from metasense.app.batch.journal import Line, open_journal
from metasense.app.batch.ray_engine import ray_engine
from metasense.app.engine.options import Options
from metasense.app.engine.results import Word
from metasense.store.errors import InputError, ResourceError
from tests.support import ROOT, tiny
from tests.support.corpora import lines_of, read, records, tagger
from tests.support.processes import COMMAND, assert_one_clear_line, run, wait_until

ROWS = [{"id": "a", "text": "Fish swim, he said."}, {"id": "b", "text": "The café shut."}]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'id,text\na,"Fish swim, he said."\nb,The café shut.\n'
FILES = {
    "in.jsonl": JSONL.encode(),
    "no suffix": f"\ufeff\n{JSONL}\n".replace("\n", "\r\n").replace('"text"', '"Text"').encode(),
    "in.jsonl.gz": gzip.compress(JSONL.encode()),
    "in.csv": CSV.encode(),
    "excel.CSV": 'Notes\r\n\r\nID;Text\r\na;Fish swim, he said.\r\n;\r\nb;"The café shut."'.encode(
        "utf-8-sig"
    ),
    "in.tsv": "id\ttext\ra\tFish swim, he said.\rb\tThe café shut.\r".encode(),
}


@pytest.fixture
def tagged(model):
    return tagger(model)


@pytest.mark.parametrize("name", FILES)
def test_every_input_reads_alike(name, tmp_path):
    assert [{"id": r.id, "text": r.text} for r in records(tmp_path, name, FILES[name])] == ROWS


@given(st.sampled_from(list(FILES)), st.integers(0, 200), st.binary(max_size=3), st.integers(0, 9))
def test_a_damaged_input_gives_records_or_a_clear_error(tmp_path_factory, name, at, junk, lost):
    content = FILES[name][:at] + junk + FILES[name][at + lost :]
    try:
        found = list(records(tmp_path_factory.mktemp("fuzz"), name, content))
    except ResourceError:
        return
    assert all(record.fault or record.text.encode().decode() == record.text for record in found)


def test_bad_records_are_reported_with_their_lines_and_the_rest_go_on(tagged, tmp_path, caplog):
    bad = b'{"id": 7\n{"id": 8}\n{"id": "own", "text": "\\udce9"}\n'
    bad += b'{"text": "A fox.", "targets": [{"start": 2, "end": 99}]}\n{"text": "", "targets": 1}\n'
    answers = lines_of(
        tagged(records(tmp_path, "in.jsonl", bad + JSONL.encode()), tmp_path / "out.jsonl")
    )
    assert [answer["id"] for answer in answers] == [1, 8, "own", 4, 5, "a", "b"]
    faults = [answer["error"]["message"][:7] for answer in answers if "error" in answer]
    assert faults == ["line 1:", "line 2:", "line 3:"]
    # A bad target is passed over, and its record is kept.
    assert [(one["words"], len(one["warnings"])) for one in answers[3:5]] == [([], 1)] * 2
    assert [word["lemma"] for word in answers[5]["words"]] == ["fish", "swim", "say"]
    assert caplog.text.count("Not tagged") == 3


def test_parquet_in_and_out(tagged, server, tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist([*ROWS, {"id": "c"}]), tmp_path / "in.parquet")
    out = tagged(read(tmp_path / "in.parquet"), tmp_path / "out.parquet")
    first, _, empty = parquet.read_table(out).to_pylist()
    served = server.words(ROWS[0]["text"])
    assert list(map(Word.model_validate, first["words"])) == list(map(Word.model_validate, served))
    assert (empty["id"], empty["error"]["code"]) == ("c", "invalid_record")


def test_xml_gives_an_answer_file(tagged, tmp_path):
    tiny.write_corpus(tmp_path, "set", 1)
    out = tagged(read(tmp_path / "set.data.xml"), tmp_path / "out.key.txt")
    answers, gold = (
        dict(map(str.split, p.read_text().splitlines()))
        for p in (out, tmp_path / "set.gold.key.txt")
    )
    assert list(answers) == list(gold)
    assert (answers["d0.s0.t1"], answers["d0.s1.t1"]) == ("river%1:17:00::", "bank%1:14:00::")


def test_standard_input_to_standard_output(server):
    (answer,) = map(json.loads, run("tag", "-", stdin="\nFish swim.\n").stdout.splitlines())
    kept = {"id": 2, "source": "standard input", "text": "Fish swim.", "fields": {}}
    assert answer == kept | {"words": server.words("Fish swim.")}


def test_a_missing_input_leaves_nothing_behind(tagged, tmp_path):
    with pytest.raises(ResourceError, match="Cannot read"):
        tagged(read(tmp_path / "a.txt"), tmp_path / "b.jsonl")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
@pytest.mark.parametrize(
    "arguments",
    [
        "a.jsonl --out a.jsonl",
        "- --out a.jsonl < a.jsonl",
        "link.jsonl --out a.jsonl",
        ". --out a.jsonl",
        "a.jsonl >> a.jsonl",
    ],
)
def test_an_output_that_is_an_input_is_refused(arguments, tmp_path):
    (tmp_path / "a.jsonl").write_bytes(JSONL.encode())
    os.link(tmp_path / "a.jsonl", tmp_path / "link.jsonl")
    command = ["sh", "-c", f'"$@" tag {arguments}', "sh", *COMMAND]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert_one_clear_line(done, "input too")
    assert (tmp_path / "a.jsonl").read_bytes() == JSONL.encode()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("in.jsonl", b'{"body": "Owls hunt."}\n{\n', "Every record is bad.*line 1: It has no"),
        ("in.txt", b"\n \n", "no records"),
        ("in.csv", b"id,text\n", "no records"),
        ("in.txt", "Owls hunt.\n".encode("utf-16-le"), "--encoding utf-16"),
        ("in.csv", CSV.encode("utf-16-be"), "--encoding utf-16"),
        ("in.txt", "Owls hunt.\n".encode("utf-32"), "--encoding"),
    ],
    ids=range(6),
)
def test_a_job_that_tags_nothing_keeps_the_old_output(name, content, words, tagged, tmp_path):
    (out := tmp_path / "out.jsonl").write_text("good")
    with pytest.raises((InputError, ResourceError), match=words):
        tagged(records(tmp_path, name, content), out)
    assert out.read_text() == "good"
    assert {path.name for path in tmp_path.iterdir()} == {name, "out.jsonl"}


def test_a_second_job_for_one_output_is_refused(tmp_path):
    with open_journal(tmp_path / "out.jsonl") as journal:
        journal.add(b"0" * 16, Line(b"{}"))
        second = run("tag", "-", "--out", tmp_path / "out.jsonl", stdin="Owls hunt.")
        assert_one_clear_line(second, "Another job is writing")
        assert list(journal.answers()) == [b"{}\n"]


@pytest.fixture
def corpus(fast, tmp_path):
    """The arguments of a job of many batches, and what it must give."""
    text = "".join(f"Ferry {number} left the bank.\n" for number in range(2000))
    expected = tagger(fast)(records(tmp_path, "in.txt", text.encode()), tmp_path / "expected.jsonl")
    arguments = ["tag", tmp_path / "in.txt", "--model", "fast", "--out", tmp_path / "out.jsonl"]
    return arguments, expected.read_bytes()


def test_a_job_killed_three_times_gives_the_same_bytes(corpus, tmp_path):
    out, journal = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    for answers in (5, 300, 600):
        with subprocess.Popen([*COMMAND, *corpus[0]], stderr=subprocess.DEVNULL) as process:
            wait_until(lambda n=answers: journal.exists() and journal.read_bytes().count(b"\n") > n)
            process.kill()
        assert not out.exists()
        journal.write_bytes(journal.read_bytes()[:-20])
    assert "Going on after" in run(*corpus[0]).stderr
    assert out.read_bytes() == corpus[1]
    assert not journal.exists()


def test_answers_to_an_older_input_are_not_reused(tagged, tmp_path):
    def interrupted():
        yield from records(tmp_path, "in.jsonl", JSONL.encode() + b'{"text": ""}\n' * 2000)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tagged(interrupted(), tmp_path / "out.jsonl")
    assert b"caf" in (tmp_path / "out.jsonl.partial").read_bytes()
    changed = records(tmp_path, "in.jsonl", JSONL.replace("café", "shop").encode())
    assert [a["words"][0]["lemma"] for a in lines_of(tagged(changed, tmp_path / "out.jsonl"))] == [
        "fish",
        "shop",
    ]


def test_a_ray_client_address_is_refused(model, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:1")
    with pytest.raises(InputError, match="ray job submit"):
        next(ray_engine(Job(Options()), model, iter(())))


def descendants(pid):
    try:
        files = list(Path(f"/proc/{pid}/task").glob("*/children"))
        children = [int(child) for file in files for child in file.read_text().split()]
    except OSError:
        return []
    return [*children, *(further for child in children for further in descendants(child))]


def is_tagging(pid):
    try:
        title = Path(f"/proc/{pid}/cmdline").read_bytes()
        return b"_tag_block" in title and "onnxruntime" in Path(f"/proc/{pid}/maps").read_text()
    except OSError:
        return False


@pytest.mark.skipif(
    not Path("/proc/self/task").is_dir(), reason="finding Ray's workers needs /proc"
)
def test_ray_gives_the_same_output_though_a_worker_is_killed(corpus, tmp_path):
    start = [sys.executable, "-m", "tests.support.ray_cluster"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(start, cwd=ROOT, text=True, **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        assert address
        environment = os.environ | {
            "RAY_ADDRESS": address,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with subprocess.Popen([*COMMAND, *corpus[0], "--engine", "ray"], env=environment) as job:
            try:
                worker = wait_until(
                    lambda: next(filter(is_tagging, descendants(cluster.pid)), None)
                )
                os.kill(worker, signal.SIGKILL)
                assert job.wait(300) == 0
            finally:
                job.terminate()
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]


def test_ray_with_no_cluster_runs_on_this_machine():
    done = run("tag", "-", "--engine", "ray", "--model", "fast", stdin="Owls hunt.", RAY_ADDRESS="")
    assert "names no cluster" in done.stderr
    assert json.loads(done.stdout)["words"][0]["lemma"] == "owl"
