"""`metasense tag`: formats, bad records and resuming."""

import gzip
import json
import os
import signal
import subprocess
from pathlib import Path

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from metasense.app.batch.job import Job, tag
from metasense.app.batch.records import read_records
from metasense.app.engine.options import Options
from metasense.store.errors import ResourceError
from tests.support import tiny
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
    "in.tsv": "id\ttext\ra\tFish swim, he said.\rb\tThe café shut.\r".encode("utf-16"),
}


def records(folder, name, content):
    (folder / name).write_bytes(content)
    return read_records(str(folder / name), None)


@pytest.fixture
def tagged(model):
    """Runs a job with the model that is loaded already."""

    def run_job(found, out):
        tag(
            Job(Options(), 3, 0.0),
            lambda job, some: (job.answer(model, r) for r in some),
            found,
            out,
        )
        return out

    return run_job


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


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
    bad = b'{"id": 7\n{"id": 8}\n{"text": "\xe9"}\n'
    bad += b'{"text": "A fox.", "targets": ["dog"]}\n{"text": "", "targets": 1}\n'
    answers = lines_of(
        tagged(records(tmp_path, "in.jsonl", bad + JSONL.encode()), tmp_path / "out.jsonl")
    )
    assert [answer["id"] for answer in answers] == [1, 8, 3, 4, 5, "a", "b"]
    assert [a["error"]["message"][:7] for a in answers[:5]] == [f"line {n}:" for n in range(1, 6)]
    assert [word["lemma"] for word in answers[5]["words"]] == ["fish", "swim", "say"]
    assert caplog.text.count("Not tagged") == 5


def test_parquet_in_and_out(tagged, server, tmp_path):
    parquet.write_table(pyarrow.Table.from_pylist([*ROWS, {"id": "c"}]), tmp_path / "in.parquet")
    out = tagged(read_records(str(tmp_path / "in.parquet"), None), tmp_path / "out.parquet")
    first, _, empty = parquet.read_table(out).to_pylist()
    assert first["words"] == [word | {"instance": None} for word in server.words(ROWS[0]["text"])]
    assert (empty["id"], empty["error"]["code"]) == ("c", "invalid_record")


def test_xml_gives_an_answer_file(tagged, tmp_path):
    tiny.write_corpus(tmp_path, "set", 1)
    out = tagged(read_records(str(tmp_path / "set.data.xml"), None), tmp_path / "out.key.txt")
    answers, gold = (
        dict(map(str.split, p.read_text().splitlines()))
        for p in (out, tmp_path / "set.gold.key.txt")
    )
    assert list(answers) == list(gold)
    assert (answers["d0.s0.t1"], answers["d0.s1.t1"]) == ("river%1:17:00::", "bank%1:14:00::")


def test_standard_input_to_standard_output(server):
    (answer,) = map(json.loads, run("tag", "-", stdin="\nFish swim.\n").stdout.splitlines())
    assert answer == {"id": 2, "words": server.words("Fish swim.")}


def test_a_missing_input_or_an_output_that_would_replace_it(tmp_path):
    assert_one_clear_line(
        run("tag", tmp_path / "a.jsonl", "--out", tmp_path / "a.jsonl"), "input too"
    )
    assert_one_clear_line(
        run("tag", tmp_path / "a.txt", "--out", tmp_path / "b.jsonl"), "Cannot read"
    )
    assert not list(tmp_path.iterdir())


@pytest.fixture
def corpus(tagged, tmp_path):
    """A corpus, and what tagging it must give."""
    text = "".join(f"Ferry {number} left the bank.\n" for number in range(200))
    expected = tagged(records(tmp_path, "in.txt", text.encode()), tmp_path / "expected.jsonl")
    return tmp_path / "in.txt", expected.read_bytes()


def test_a_killed_job_goes_on_with_nothing_lost_or_doubled(corpus, tmp_path):
    out, journal = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial"
    with subprocess.Popen(
        [*COMMAND, "tag", corpus[0], "--out", out], stderr=subprocess.DEVNULL
    ) as process:
        wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > 5)
        process.kill()
    assert not out.exists()
    journal.write_bytes(journal.read_bytes()[:-20])
    assert "Going on after" in run("tag", corpus[0], "--out", out).stderr
    assert out.read_bytes() == corpus[1]
    assert not journal.exists()


def test_answers_to_an_older_input_are_not_reused(tagged, tmp_path):
    def interrupted():
        yield from records(tmp_path, "in.jsonl", JSONL.encode())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tagged(interrupted(), tmp_path / "out.jsonl")
    changed = records(tmp_path, "in.jsonl", JSONL.replace("café", "shop").encode())
    assert [a["words"][0]["lemma"] for a in lines_of(tagged(changed, tmp_path / "out.jsonl"))] == [
        "fish",
        "shop",
    ]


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
    command = [*COMMAND, "tag", corpus[0], "--out", tmp_path / "out.jsonl", "--engine", "ray"]
    with subprocess.Popen(command, env=os.environ | {"RAY_ADDRESS": ""}) as process:
        try:
            worker = wait_until(lambda: next(filter(is_tagging, descendants(process.pid)), None))
            os.kill(worker, signal.SIGKILL)
            assert process.wait(600) == 0
        finally:
            process.terminate()
    assert (tmp_path / "out.jsonl").read_bytes() == corpus[1]
