"""Run the service under uvicorn, with JSON logs."""

import gc
import json
import logging
import os
import signal
import socket
import sys
from dataclasses import replace
from datetime import UTC, datetime

import uvicorn

from metasense.app.engine.forking import may_fork
from metasense.app.engine.options import Options
from metasense.app.http.application import create_app
from metasense.app.http.live_store import LiveStore
from metasense.app.http.settings import Settings
from metasense.app.http.workers import run_workers
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import InputError, ResourceError

logger = logging.getLogger("metasense")
#: Longer than a proxy's usual 60 s, so that we never close a connection that it is about to use.
_KEEP_ALIVE_SECONDS = 75


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        return json.dumps(line | getattr(record, "fields", {}))


def _claim(host: str, port: int) -> socket.socket:
    """Bind before loading, to fail early. Nothing can connect until uvicorn listens."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        claimed = socket.socket(family, kind, protocol)
        if hasattr(socket, "SO_REUSEPORT"):  # Not on Windows, where this would share the port.
            claimed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        claimed.bind(address)
    except (OSError, OverflowError, UnicodeError) as error:
        raise ResourceError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --host or --port."
        ) from error
    return claimed


def serve(options: Options, settings: Settings, host: str, port: int, workers: int = 1) -> None:
    if workers > 1:
        if not may_fork(options):
            raise InputError("--workers needs Linux and a CPU. Drop it, and run replicas instead.")
        options = replace(options, threads=options.threads or max(1, usable_cores() // workers))
    for handler in logging.getLogger().handlers:
        handler.setFormatter(JsonFormatter())
    # Process 1 ignores a signal that has no handler. Until we listen there is nothing to finish,
    # and a tidy exit would wait for the thread that downloads the encoder.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    with _claim(host, port) as claimed:
        # Loading makes a million objects that live for ever; collecting among them is wasted time.
        gc.disable()
        live = LiveStore(options, will_fork=workers > 1)
        app = create_app(live, settings)
        gc.freeze()
        gc.enable()
        claimed.listen()
        shown = f"[{host}]" if ":" in host else host
        logger.info("Ready at http://%s:%d", shown, claimed.getsockname()[1])
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=settings.limits.max_shutdown_seconds,
        )
        # uvicorn raises the signal again once it has drained; a drained stop is a clean one.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        if workers == 1:
            return uvicorn.Server(config).run([claimed])

        def serve_as(number: int) -> None:
            app.state.service.metrics.worker = str(number)
            uvicorn.Server(config).run([claimed])

        return run_workers(workers, serve_as, live)
