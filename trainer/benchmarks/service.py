"""Start `metasense serve`, and time it from outside."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.trainer.evaluation.client import HttpClient, Json


@dataclass(frozen=True)
class Reply:
    body: bytes
    seconds: float
    encoder_seconds: float


class Service:
    def __init__(self, process: subprocess.Popen[bytes], port: int) -> None:
        self._process = process
        self._client = HttpClient(f"http://127.0.0.1:{port}")
        started = time.perf_counter()
        while True:
            if process.poll() is not None:
                raise ResourceError("The service did not start. Run `metasense serve` to see why.")
            try:
                socket.create_connection(("127.0.0.1", port)).close()
                self.ask("/ready")
                break
            except OSError:
                time.sleep(0.05)
        self.seconds_to_ready = time.perf_counter() - started

    def ask(self, path: str, body: Json | None = None) -> Reply:
        started = time.perf_counter()
        response = self._client.send(path, body)
        encoder = float(response.headers.get("Server-Timing", "=0").partition("=")[2]) / 1000
        return Reply(response.data, time.perf_counter() - started, encoder)

    def tag_all(self, bodies: Sequence[Json], clients: int) -> tuple[list[Reply], float]:
        started = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            replies = list(pool.map(lambda body: self.ask("/disambiguate", body), bodies))
        return replies, time.perf_counter() - started

    def keep_to_one_core(self) -> None:
        core = {min(os.sched_getaffinity(0))}
        for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), core)

    def peak_megabytes(self) -> int | None:
        return peak_megabytes(self._process.pid)


def peak_megabytes(process: int | str = "self") -> int | None:
    """Known on Linux only."""
    status = Path(f"/proc/{process}/status")
    if not status.exists():
        return None
    return round(int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6)


@contextmanager
def running_service(flags: Sequence[str]) -> Iterator[Service]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "metasense", "serve", "--port", str(port), "--api-key", ""]
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", *flags], stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield Service(process, port)
        finally:
            process.terminate()
