"""Load and fault drills. Each asserts what must hold, and returns what it measured.

The tests run them briefly. For the figures in docs/results.md:

    python -m tests.support.drills --seconds 300
"""

import argparse
import getpass
import json
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np

from metasense.store.format.storage import BUNDLED_SPACE, read_store, write_store
from tests.support.processes import Server, free_port, wait_until

BODY = {
    "text": "The jury said that the crew, which had charge of the old ferry, rowed to the far "
    "bank of the river before the storm broke."
}
NGINX_CONF = Path(__file__).parents[2] / "docker" / "nginx.conf"


def milliseconds(seconds):
    return {f"p{q}": round(1000 * float(np.percentile(seconds, q)), 1) for q in (50, 99)}


@contextmanager
def steady_load(url, clients=4):
    """Clients that ask again as soon as they are answered. Yields a live count of outcomes."""
    outcomes, stop, lock = Counter(), threading.Event(), threading.Lock()

    def ask():
        with httpx2.Client(base_url=url, timeout=60, trust_env=False) as http:
            while not stop.is_set():
                try:
                    outcome = http.post("/disambiguate", json=BODY).status_code
                except httpx2.TransportError as error:
                    outcome = type(error).__name__
                with lock:
                    outcomes[outcome] += 1

    with ThreadPoolExecutor(clients) as pool:
        for _ in range(clients):
            pool.submit(ask)
        try:
            wait_until(lambda: outcomes.total() >= 10)
            yield outcomes
        finally:
            stop.set()


def let_more_through(outcomes, count=20):
    before = outcomes.total()
    wait_until(lambda: outcomes.total() >= before + count)


def overload(server, seconds):
    """Requests arrive at twice the rate that the service can answer, whatever it answers."""
    with steady_load(server.url) as outcomes:
        before, started = outcomes.total(), time.monotonic()
        time.sleep(min(seconds, 5))
        capacity = (outcomes.total() - before) / (time.monotonic() - started)
    local = threading.local()
    context = httpx2.create_ssl_context()

    def ask(route):
        if not hasattr(local, "http"):
            local.http = httpx2.Client(
                base_url=server.url, timeout=60, verify=context, trust_env=False
            )
        started = time.monotonic()
        response = (
            local.http.post(route, json=BODY) if route == "/disambiguate" else local.http.get(route)
        )
        assert response.status_code != 429 or int(response.headers["Retry-After"]) >= 1
        return route, response.status_code, time.monotonic() - started

    probes, memory, futures = ["/health", "/senses/bank.n.01/neighbours"], [], []
    total, started = int(2 * capacity * seconds), time.monotonic()
    with ThreadPoolExecutor(100) as pool:
        for number in range(total):
            time.sleep(max(0, started + number / (2 * capacity) - time.monotonic()))
            futures.append(pool.submit(ask, "/disambiguate"))
            if number % 20 == 0:
                futures += [pool.submit(ask, route) for route in probes]
            if number % (total // 5) == total // 10:
                memory.append(round(server.metric("process_resident_memory_bytes") / 1e6))
    answers = [future.result() for future in futures]
    statuses = Counter(status for route, status, _ in answers if route == "/disambiguate")
    assert set(statuses) <= {200, 429}
    assert all(status == 200 for route, status, _ in answers if route in probes)
    answered = {
        f"{path} ms": milliseconds(
            [t for route, status, t in answers if (route, status) == (path, 200)]
        )
        for path in ["/disambiguate", *probes]
    }
    return {"capacity": round(capacity, 1), "statuses": dict(statuses), "MB": memory, **answered}


@contextmanager
def gateway(first, second):
    """nginx with the committed configuration, in which only the addresses are changed."""
    port = free_port()
    site = NGINX_CONF.read_text().replace("listen 8080", f"listen 127.0.0.1:{port}")
    site = site.replace(" resolve;", ";")  # These addresses are numbers.
    for number, replica in enumerate((first, second), 1):
        site = site.replace(f"replica-{number}:8000", f"127.0.0.1:{replica.port}")
    with tempfile.TemporaryDirectory() as folder:
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        main = f"daemon off; user {getpass.getuser()}; pid {folder}/pid; error_log {folder}/log;"
        Path(folder, "nginx.conf").write_text(f"{main} events {{}} http {{ {paths}\n{site} }}")
        with subprocess.Popen(["nginx", "-p", folder, "-e", "log", "-c", "nginx.conf"]) as process:
            try:
                wait_until(lambda: process.poll() is not None or Path(folder, "pid").exists())
                assert process.poll() is None, Path(folder, "log").read_text()
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


def replica_killed(url, victim):
    with steady_load(url) as outcomes:
        wait_until(lambda: victim.metric("metasense_queue") > 0)
        victim.process.kill()
        let_more_through(outcomes, 50)
    assert set(outcomes) == {200}
    return {"statuses": dict(outcomes)}


def store_swapped(server, path):
    """A damaged file is written over the live one in place; then a good one arrives."""

    def live():
        return server.http.get("/info").json()["store"]

    first, store = live(), read_store(path)
    with steady_load(server.url, 2) as outcomes:
        path.write_bytes(path.read_bytes()[:100_000])
        wait_until(lambda: server.metric("metasense_stores_refused"))
        assert live() == first
        space = replace(store.space, about={**store.space.about, "edition": 2})
        write_store(replace(store, space=space), path)
        started = time.monotonic()
        wait_until(lambda: time.sleep(0.2) or live()["sha256"] != first["sha256"])
        seconds = time.monotonic() - started
        let_more_through(outcomes)
    assert live()["about"]["edition"] == 2
    assert set(outcomes) == {200}
    return {"statuses": dict(outcomes), "seconds to swap": round(seconds, 1)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=300)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(BUNDLED_SPACE, folder))
        with Server("--store", path) as first:
            figures = {"overload": overload(first, seconds), "swap": store_swapped(first, path)}
            with Server() as second, gateway(first, second) as url:
                figures["replica killed"] = replica_killed(url, second)
    print(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
