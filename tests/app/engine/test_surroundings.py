"""Forks, containers and other systems."""

import contextvars
import http.server
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from metasense.app.cli import _parser
from metasense.app.engine.scheduler import AbandonedError, Ticket, current_ticket, map_in_threads
from metasense.app.http.live_store import _stamp
from metasense.store.encoder import machine
from tests.support import ROOT
from tests.support.processes import serving

FORKS = """
import multiprocessing, threading
import metasense
from metasense.app.engine.once import Once

model = metasense.load()
entered, may_end = threading.Event(), threading.Event()
slow = Once(lambda: entered.is_set() or entered.set() or may_end.wait())

def answer(text):
    many = model.disambiguate_many([text])
    return [w.sense.key for w in next(many)], model.neighbours("bank.n.01", 2), slow()

may_end.set()
expected = answer("My bank raised its fees.")
# A second part is being made, by another thread, at the moment of the fork.
entered.clear(), may_end.clear()
slow = Once(slow._make)
threading.Thread(target=slow, daemon=True).start()
entered.wait()
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(answer, ["My bank raised its fees."] * 4).get(120) == [expected] * 4
may_end.set()
assert answer("My bank raised its fees.") == expected
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_a_model_that_has_been_used_survives_a_fork():
    done = subprocess.run(
        [sys.executable, "-c", FORKS], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


LEAVES = """
import signal, sys
import metasense

model = metasense.load(model="fast")
model.disambiguate("Fish swim.")
signal.signal(signal.SIGALRM, lambda *_: sys.exit(3))
signal.alarm(1)
while True:
    model.disambiguate("The committee met on Monday and talked about the weather. " * 1500)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm signal")
def test_a_program_that_leaves_in_the_middle_of_a_text_keeps_its_exit_status():
    done = subprocess.run(
        [sys.executable, "-c", LEAVES], capture_output=True, text=True, check=False, timeout=300
    )
    assert done.returncode == 3, done.stderr


def test_a_batch_takes_no_more_items_once_its_client_has_gone():
    ticket, context, begun = Ticket(), contextvars.copy_context(), []
    context.run(current_ticket.set, ticket)
    answers = map_in_threads(
        lambda item: begun.append(item) or ticket.abandoned.set(), range(99), 1
    )
    with pytest.raises(AbandonedError):
        context.run(list, answers)
    assert len(begun) <= 2


def test_the_cores_can_be_limited(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    machine.keep_to_cores(1)
    assert machine.usable_cores() == 1


def test_the_address_of_a_kubernetes_service_is_not_our_port(monkeypatch):
    monkeypatch.setenv("METASENSE_PORT", "tcp://127.0.0.1:80")
    assert _parser().parse_args(["serve"]).port == 8000
    assert _parser().parse_args(["serve", "--port", "81"]).port == 81


def test_an_overwritten_store_is_noticed_where_ctime_is_the_creation_time():
    def file(written):
        status = SimpleNamespace(st_ino=1, st_size=9, st_ctime_ns=1, st_mtime_ns=written)
        return SimpleNamespace(stat=lambda: status)

    assert _stamp(file(2)) != _stamp(file(3))


@pytest.mark.parametrize(("status", "exit_status"), [(200, 0), (503, 1)])
def test_the_images_health_check_asks_the_service_and_no_proxy(status, exit_status):
    def answering(code):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(code)
                self.end_headers()

        return serving(Handler)

    dockerfile = (ROOT / "docker" / "Dockerfile").read_text()
    _, *arguments = json.loads(re.search(r'CMD (\["python".*)', dockerfile)[1])
    with answering(status) as service, answering(703 - status) as proxy:
        places = {"METASENSE_PORT": service.rpartition(":")[2], "http_proxy": proxy, "no_proxy": ""}
        assert subprocess.call([sys.executable, *arguments], env=os.environ | places) == exit_status
