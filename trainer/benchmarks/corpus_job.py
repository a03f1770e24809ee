"""Time `tag`, `find` and `count` from outside, on a corpus and on a tenth of it."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.files import sha256
from metasense.trainer.benchmarks.service import peak_megabytes
from metasense.trainer.evaluation.tables import Table

_COMMAND = (sys.executable, "-m", "metasense")
_POLL_SECONDS = 0.02
_KILLS = 3
_COMMON_SENSE = "person%1:03:00::"


def _write_corpus(passages: Sequence[str], words: int, path: Path) -> int:
    written = 0
    with path.open("w", encoding="utf-8") as file:
        for passage in cycle(passages):
            if written >= words:
                break
            file.write(f"{passage}\n")
            written += len(passage.split())
    return written


def _run(
    arguments: Sequence[object], log: Path, kill_at: tuple[Path, int] | None = None
) -> tuple[float, int | None]:
    """Seconds and peak megabytes. `kill_at` is a file, and the size at which the command dies."""
    started, peak = time.perf_counter(), None
    command = [*_COMMAND, *map(str, arguments)]
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        while process.poll() is None:
            with suppress(OSError, IndexError):  # It may be ending just now.
                peak = peak_megabytes(process.pid) or peak
                if kill_at and kill_at[0].stat().st_size >= kill_at[1]:
                    process.kill()
                    return time.perf_counter() - started, peak
            time.sleep(_POLL_SECONDS)
    if kill_at and not process.returncode:
        raise ResourceError("The job ended before it could be killed. Ask for more --words.")
    if process.returncode:
        cause = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        raise ResourceError(f"`metasense {arguments[0]}` failed. {cause}")
    return time.perf_counter() - started, peak


def bench_corpus(passages: Sequence[str], words: int, flags: Sequence[str]) -> dict[str, Table]:
    """Words are counted between spaces, and times include the start."""
    speeds: dict[str, dict[str, object]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = folder / "log"
        for size, wanted in [("tenth", max(1, words // 10)), ("whole", words)]:
            corpus, out = folder / f"{size}.txt", folder / f"{size}.jsonl"
            written = _write_corpus(passages, wanted, corpus)
            for arguments in (
                ["tag", corpus, "--out", out, *flags],
                ["find", _COMMON_SENSE, out],
                ["count", out],
            ):
                seconds, peak = _run(arguments, log)
                speeds[f"{arguments[0]}, {size}"] = {
                    "words": written,
                    "seconds": round(seconds, 1),
                    "words a second": round(written / seconds),
                    "peak MB": peak,
                }
        unbroken, out = folder / "tenth.jsonl", folder / "resumed.jsonl"
        job = ["tag", folder / "tenth.txt", "--out", out, *flags]
        for kill in range(1, _KILLS + 1):
            size_then = unbroken.stat().st_size * kill // (_KILLS + 2)
            _run(job, log, (folder / "resumed.jsonl.partial", size_then))
        _run(job, log)
        resumed = {"kills": _KILLS, "same bytes": sha256(out) == sha256(unbroken)}
    return {"corpus job": dict(sorted(speeds.items())), "resuming": {"tag, tenth": resumed}}
