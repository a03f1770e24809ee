"""Faults while the encoder downloads or a store is written. The hub here is a local mock."""

import hashlib
import http.server
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from metasense.app.cli import main
from tests.support import tiny
from tests.support.processes import COMMAND, assert_one_clear_line, run, serving

resource = pytest.importorskip("resource")
HUB_FAULTS = {"/gated/": "GatedRepo", "/lost/": "RepoNotFound", "/v9/": "RevisionNotFound"}


@pytest.fixture(scope="module")
def store(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METASENSE_CACHE", str(folder))
        assert main(["train", str(world.recipe), *world.flags, "--out", str(folder / "s.h5")]) == 0
    return folder / "s.h5"


@pytest.fixture
def hub(world, tmp_path, monkeypatch):
    """While `flowing` is clear, the weights stop half-way and set `halfway`."""

    class Hub(http.server.BaseHTTPRequestHandler):
        flowing, halfway = threading.Event(), threading.Event()

        def do_HEAD(self):
            if "/busy/" in self.path:
                self.send_response(429)
                self.send_header("Retry-After", "0")
                self.send_header("Content-Length", "0")
                return self.end_headers()
            path = world.encoder / self.path.rpartition("/")[2]
            faults = [code for part, code in HUB_FAULTS.items() if part in self.path]
            if faults or not path.is_file():
                self.send_response(401 if "GatedRepo" in faults else 404)
                self.send_header("X-Error-Code", faults[0] if faults else "EntryNotFound")
                self.send_header("X-Repo-Commit", "1" * 40)
                self.send_header("Content-Length", "0")
                return self.end_headers()
            self.content = path.read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(self.content).hexdigest()}"')
            self.send_header("Content-Length", str(len(self.content)))
            return self.end_headers()

        def do_GET(self):
            self.content = b""
            self.do_HEAD()
            self.wfile.write(self.content[:50_000])
            if self.path.endswith(".safetensors"):
                Hub.halfway.set()
                Hub.flowing.wait(60)
            self.wfile.write(self.content[50_000:])

    Hub.flowing.set()
    with serving(Hub) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        yield Hub
        Hub.flowing.set()


@pytest.fixture
def start(store, world, hub):
    flags = [
        "--store",
        str(store),
        "--encoder",
        "mock/tiny",
        "--wordnet",
        str(world.places.wordnet),
    ]
    return ["disambiguate", "My bank lends money.", "--word", "bank", *flags]


def run_on_a_full_disk(arguments, room):
    """Writes fail once a file has `room` bytes."""
    return subprocess.run(
        [*COMMAND, *arguments],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        check=False,
    )


def test_two_first_starts_at_once_and_then_no_network(start, monkeypatch):
    with ThreadPoolExecutor(2) as pool:
        assert all(tiny.MONEY_BANK in done.stdout for done in pool.map(lambda _: run(*start), "ab"))
    assert tiny.MONEY_BANK in run(*start, HF_HUB_OFFLINE=1).stdout


def test_a_kill_and_a_full_disk_during_the_download(start, hub):
    assert_one_clear_line(run_on_a_full_disk(start, 20_000), "model.safetensors", "free space")
    hub.flowing.clear()
    hub.halfway.clear()
    with subprocess.Popen([*COMMAND, *start], stderr=subprocess.DEVNULL) as process:
        assert hub.halfway.wait(60)
        process.kill()
    hub.flowing.set()
    assert tiny.MONEY_BANK in run(*start).stdout


def test_files_that_are_cut_off_in_the_cache_are_fetched_again(start, tmp_path):
    assert tiny.MONEY_BANK in run(*start).stdout
    for path in (tmp_path / "hub").glob("*/snapshots/*/*"):
        path.write_bytes(path.read_bytes()[:-10])
    again = run(*start)
    assert tiny.MONEY_BANK in again.stdout
    assert again.stderr.count("Fetching it again") == 3
    assert tiny.MONEY_BANK in run(*start, HF_HUB_OFFLINE=1).stdout


ASK_THE_HUB = """
from metasense.store.encoder import hub
for name, revision, file in [
    ("mock/gated", None, "config.json"),
    ("mock/lost", None, "config.json"),
    ("mock/tiny", "v9", "config.json"),
    *[("mock/tiny", None, "other.json")] * 2,
]:
    try:
        hub.encoder_file(name, revision, file)
    except hub.ResourceError as error:
        print(error)
print([hub.has_file("mock/tiny", None, file) for file in ("config.json", "other.json")])
"""


def test_each_refusal_of_the_hub_has_its_own_cause(hub):
    said = subprocess.check_output([sys.executable, "-c", ASK_THE_HUB], text=True).splitlines()
    causes = ["is gated", "Check the name", "no revision v9", *["has no other.json"] * 2]
    for line, cause in zip(said, [*causes, "[True, False]"], strict=True):
        assert cause in line


def test_the_hubs_rate_limit_is_logged_and_named(start):
    done = run(*(flag.replace("mock/tiny", "mock/busy") for flag in start))
    assert_one_clear_line(done, "rate limit", "HF_TOKEN")
    assert "Waiting 1.0s" in done.stderr


def test_sigterm_stops_the_service_during_its_first_download(start, hub):
    hub.flowing.clear()
    hub.halfway.clear()
    command = [*COMMAND, "serve", "--port", "0", *start[4:]]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert hub.halfway.wait(60)
        process.terminate()
        # A death by the signal would mean that it has no handler, which process 1 needs.
        assert process.wait(30) == 0


def test_a_full_disk_during_training_leaves_the_old_store(world, store, tmp_path):
    out = tmp_path / "out" / "s.h5"
    out.parent.mkdir()
    out.write_bytes(b"the old store")
    arguments = ["train", str(world.recipe), *world.flags, "--out", str(out)]
    assert_one_clear_line(
        run_on_a_full_disk(arguments, store.stat().st_size - 5000), "Cannot write", "s.h5"
    )
    assert [path.read_bytes() for path in out.parent.iterdir()] == [b"the old store"]
    assert main(arguments) == 0
