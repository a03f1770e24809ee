"""Load, faults, keys and logs, on real servers."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest

from metasense.store.format.storage import BUNDLED_STORE
from tests.support import drills
from tests.support.processes import Server, wait_until

SENTENCE = "The committee met again on Monday and talked about the weather. "
WIC = {"word": "bank", "sentence1": "He rowed to the bank.", "sentence2": "My bank is shut."}
ORIGIN = "https://app.example"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server with a key, a queue of two and a store of its own."""
    path = Path(shutil.copy(BUNDLED_STORE, tmp_path_factory.mktemp("live")))
    flags = "--store", path, "--cors-origins", ORIGIN
    with Server(*flags, METASENSE_API_KEY="sesame", METASENSE_MAX_QUEUE=2) as running:
        running.http.headers["Authorization"] = "Bearer sesame"
        yield running


@contextmanager
def long_body(server):
    body = json.dumps({"text": SENTENCE * 3000})
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            "POST /disambiguate HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer sesame\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        yield


@contextmanager
def long_request(server):
    """Occupies a place in the queue, and is abandoned on leaving."""
    before = server.metric("metasense_queue")
    with long_body(server):
        wait_until(lambda: server.metric("metasense_queue") > before)
        yield
    wait_until(lambda: server.metric("metasense_queue") == before)


def test_an_answer_does_not_depend_on_what_else_is_served(server):
    calls = [("/disambiguate", {"text": SENTENCE * size + "Fish swim."}) for size in range(12)]
    calls += [("/wic", WIC), ("/wic/batch", {"items": [WIC] * 3})] * 2

    def ask(call):
        return server.post(call[0], **call[1]).raise_for_status().json()

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, calls)) == list(map(ask, calls))


def test_a_long_document_lets_short_ones_by_and_is_dropped_when_abandoned(guarded):
    abandoned = 'metasense_requests_total{route="/disambiguate",status="499"}'
    before = guarded.metric(abandoned)
    with long_request(guarded):
        assert all(guarded.words("Fish swim.") for _ in range(3))
        assert guarded.metric("metasense_queue") == 1
    wait_until(lambda: guarded.metric(abandoned) == before + 1)


def test_a_full_queue_refuses_single_and_batch_calls_but_not_look_ups(guarded):
    with long_request(guarded), long_request(guarded):
        for route, body in [("/disambiguate", {"text": "Fish swim."}), ("/wic", WIC)]:
            for refused in (
                guarded.post(route, **body),
                guarded.post(f"{route}/batch", items=[body]),
            ):
                assert (refused.status_code, refused.json()["error"]["code"]) == (429, "overloaded")
                assert int(refused.headers["Retry-After"]) >= 1
        for route in ("/health", "/senses/bank.n.01/neighbours"):
            assert guarded.http.get(route).status_code == 200
    assert guarded.words("Fish swim.")


@contextmanager
def half_a_body(server, size=10):
    with socket.create_connection(("127.0.0.1", server.port), timeout=120) as connection:
        head = f"POST /wic HTTP/1.1\r\nHost: x\r\nContent-Length: {2 * size}\r\n\r\n"
        connection.sendall(head.encode() + b" " * size)
        yield connection


def test_unfinished_bodies_are_limited_in_time_and_together_in_size():
    limits = "--max-body-seconds", 3, "--max-body-bytes", 2000, "--max-arriving-bytes", 2500
    with Server(*limits) as server:
        for _ in range(2):  # The second round shows that the first gave its bytes back.
            with ExitStack() as stack:
                waiting = [stack.enter_context(half_a_body(server, 1000)) for _ in range(3)]
                assert server.words("Fish swim.")
                statuses = [connection.recv(12)[-3:] for connection in waiting]
            assert sorted(statuses) == [b"408", b"408", b"429"]


def test_half_a_body_does_not_hold_up_a_shutdown():
    limits = "--max-body-seconds", 3600, "--max-shutdown-seconds", 1
    with Server(*limits) as server, half_a_body(server), long_body(server):
        wait_until(lambda: server.metric("metasense_queue"))
        server.process.terminate()
        assert server.process.wait(120) == 0


def test_the_key_guards_all_but_the_probes_and_the_docs(guarded):
    for offered in ("", "Bearer wrong", "Basic sesame", b"Bearer \xe9"):
        headers = {"Authorization": offered}
        for route in ("/info", "/metrics", "/senses/bank.n.01", "/disambiguate"):
            assert (
                guarded.http.get(route, headers=headers).json()["error"]["code"] == "unauthorized"
            )
        for route in ("/health", "/ready", "/docs", "/openapi.json"):
            assert guarded.http.get(route, headers=headers).status_code == 200
    assert "sesame" not in guarded.http.get("/info").text + guarded.log


def test_only_listed_origins_may_call(guarded, server):
    def allowed(service, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST", "Authorization": ""}
        return service.http.options("/wic", headers=headers).headers.get(
            "Access-Control-Allow-Origin"
        )

    assert allowed(guarded, ORIGIN) == ORIGIN
    assert allowed(guarded, "https://other.example") is None
    assert allowed(server, ORIGIN) is None


def test_logs_are_json_with_request_ids_and_none_of_the_users_text(guarded):
    guarded.post("/disambiguate", text="My secret.", targets=[{"word": "secrets!"}])
    guarded.http.get("/senses/secret?lemma=secret")
    odd = guarded.http.get("/secret", headers={"X-Request-ID": '"secret" {}'})
    guarded.http.get("/info", headers={"X-Request-ID": "mine-1"})
    wait_until(lambda: "mine-1" in guarded.log)
    lines = {line.get("request_id"): line for line in map(json.loads, guarded.log.splitlines())}
    assert (lines["mine-1"]["route"], lines["mine-1"]["status"]) == ("/info", 200)
    assert lines[odd.headers["X-Request-ID"]]["status"] == 404
    assert "secret" not in guarded.log + guarded.http.get("/metrics").text


def test_overload_gives_answers_and_429s_and_nothing_else():
    with Server(METASENSE_MAX_QUEUE=4) as server:
        assert set(drills.overload(server, 2)["statuses"]) == {200, 429}


def test_a_store_is_swapped_under_load_and_sigterm_drains(tmp_path):
    path = Path(shutil.copy(BUNDLED_STORE, tmp_path))
    with Server("--store", path, HF_HUB_OFFLINE=1) as server, ThreadPoolExecutor(1) as pool:
        drills.store_swapped(server, path)
        answer = pool.submit(server.words, SENTENCE * 200, [{"word": "weather"}])
        wait_until(lambda: server.metric("metasense_queue"))
        server.process.terminate()
        assert len(answer.result()) == 200
        assert server.process.wait(60) == 0


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
def test_nginx_passes_keys_and_loses_nothing_when_a_replica_dies(server):
    with Server() as second, drills.gateway(server, second) as url:
        http = httpx2.Client(base_url=url, trust_env=False)
        for key in ("km%2Fh%251%3A28%3A00%3A%3A", "km/h%251:28:00::"):
            assert http.get(f"/senses/{key}/neighbours").json()["sense"]["key"] == "km/h%1:28:00::"
        raw = http.get("/senses/bank%1:14:00::/neighbours")
        assert (raw.status_code, raw.json()["error"]["code"]) == (400, "invalid_request")
        assert "%25" in raw.json()["error"]["message"]
        assert http.post("/wic", content=b" " * 5_000_000).json()["error"]["code"] == "too_large"
        assert "/metrics/1" in http.get("/metrics").json()["error"]["message"]
        for number, replica in [(1, server), (2, second)] * 2:
            lines = http.get(f"/metrics/{number}").text.splitlines()
            (started,) = (line for line in lines if line.startswith("process_start_time"))
            assert float(started.split()[1]) == replica.metric("process_start_time")
        drills.replica_killed(url, second)
