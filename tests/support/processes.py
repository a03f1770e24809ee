"""Run the real command, as a user would."""

import http.server
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2

COMMAND = [sys.executable, "-m", "metasense"]


def run(*arguments, stdin=None, **environment):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        check=False,
    )


def assert_one_clear_line(result, *words):
    assert result.returncode == 1, result.stderr
    lines = [line for line in result.stderr.splitlines() if line.startswith("metasense: ")]
    assert lines == result.stderr.splitlines()[-1:]
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in lines[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


class Server:
    """`metasense serve` under real uvicorn, on a port of its own."""

    def __init__(self, *flags, port=None, **environment):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", "--port", str(self.port), *map(str, flags)],
                stderr=log,
                env=os.environ | {name: str(value) for name, value in environment.items()},
            )
        self.http = httpx2.Client(base_url=self.url, timeout=300, trust_env=False)

    @property
    def log(self):
        return self._log.read_text()

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        try:
            return self.http.get("/ready").status_code == 200
        except httpx2.TransportError:
            return False

    def __enter__(self):
        try:
            wait_until(self._is_ready, 900)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.http.close()
        self._folder.cleanup()

    def post(self, route, **body):
        return self.http.post(route, json=body)

    def words(self, text, targets=None, **options):
        response = self.post("/disambiguate", text=text, targets=targets, **options)
        assert response.status_code == 200, response.text
        return response.json()["words"]

    def metric(self, name):
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def serving(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def file_server(folder):
    """Serve a folder on this machine, in place of a download site."""
    return serving(partial(http.server.SimpleHTTPRequestHandler, directory=folder))
