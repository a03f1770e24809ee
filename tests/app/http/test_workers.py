"""Several processes in place of threads."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import httpx2
import pytest

from metasense.store.format.storage import bundled_model, read_store, write_store
from metasense.store.io.files import sha256
from tests.support.processes import Server, run, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers need Linux")


def workers_of(server):
    pid = server.process.pid
    return set(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def test_workers_answer_are_replaced_and_stop_together():
    with Server("--model", "fast", "--workers", 2) as server:
        first = wait_until(lambda: len(found := workers_of(server)) == 2 and found)
        assert re.search(r'metasense_queue{worker="[12]"}', server.http.get("/metrics").text)
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        second = wait_until(lambda: len(found := workers_of(server) - first) == 2 and found)
        body = {"text": "My bank raised its fees."}
        answer = httpx2.post(f"{server.url}/disambiguate", json=body, trust_env=False, timeout=60)
        assert answer.json()["words"][0]["sense"]["key"] == "bank%1:14:00::"
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert not any(Path(f"/proc/{pid}").exists() for pid in second)


def test_tag_gives_the_same_bytes_in_processes_as_in_one():
    text = "".join(f"The {number} cranes lifted steel.\n" for number in range(150))
    one, two = (run("tag", "-", "--model", "fast", "--threads", n, stdin=text) for n in (1, 2))
    assert one.stdout.count("\n") == 150
    assert one.stdout == two.stdout


def test_a_new_worker_serves_the_live_store(tmp_path):
    store = Path(shutil.copy(bundled_model("fast"), tmp_path / "store.h5"))
    with Server("--store", store, "--workers", 2) as server:
        first = wait_until(lambda: len(found := workers_of(server)) == 2 and found)
        write_store(read_store(store), store)
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not first & workers_of(server))
        info = httpx2.get(f"{server.url}/info", trust_env=False, timeout=120).json()
        assert info["store"]["sha256"] == sha256(store)


def test_a_worker_that_keeps_dying_waits_longer_each_time():
    with Server("--model", "fast", "--workers", 2) as server:
        seen = {min(wait_until(lambda: len(found := workers_of(server)) == 2 and found))}
        for _ in range(3):
            (pid,) = wait_until(lambda: workers_of(server) - seen)
            os.kill(pid, signal.SIGKILL)
            seen.add(pid)
        wait_until(lambda: server.log.count("has died") == 3)
        assert re.findall(r"started again in (\d+) s", server.log) == ["0", "1", "2"]
