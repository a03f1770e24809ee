"""Each model's speed and memory, from outside, on the same sentences."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence

import numpy as np

from metasense.store.encoder.machine import usable_cores
from metasense.store.io.raganato import Document
from metasense.trainer.benchmarks.service import Service, running_service
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.wsd import GIVEN, request_body

RAW_RATE, TARGET_RATE, F1 = "raw sentences a second", "targets a second", "F1 on those targets"
_LONG_TEXT = 100_000
_CALLS = 3
_CLIENTS = 8


def _raw_rate(service: Service, sentences: Sequence[Document]) -> float:
    bodies = [{"text": sentence.text} for sentence in sentences]
    return round(len(bodies) / service.tag_all(bodies, _CLIENTS)[1], 1)


def _latency(service: Service, sentences: Sequence[Document]) -> dict[str, float]:
    replies, _ = service.tag_all([{"text": sentence.text} for sentence in sentences], 1)
    seconds = np.array([reply.seconds for reply in replies])
    outside = seconds - [reply.encoder_seconds for reply in replies]
    return {
        "median ms for a sentence, one client": round(1000 * float(np.median(seconds)), 1),
        "median ms outside the encoder": round(1000 * float(np.median(outside)), 1),
        "% of that time outside the encoder": round(100 * outside.sum() / seconds.sum(), 1),
    }


def _call_seconds(flags: Sequence[str], text: str) -> float:
    def once() -> float:
        started, command = time.perf_counter(), [sys.executable, "-m", "metasense", "disambiguate"]
        subprocess.run([*command, *flags, "--", text], capture_output=True, check=True)
        return time.perf_counter() - started

    return round(min(once() for _ in range(_CALLS)), 2)


def measure_model(
    flags: Sequence[str],
    sentences: Sequence[Document],
    long_text: str,
) -> dict[str, object]:
    figures: dict[str, object] = {}
    with running_service(flags) as service:
        figures["seconds to ready"] = round(service.seconds_to_ready, 1)
        first, again = (_latency(service, sentences) for _ in range(2))
        figures |= first | {f"{name}, second pass": value for name, value in again.items()}
        figures[RAW_RATE] = _raw_rate(service, sentences)
        bodies = [request_body(sentence, GIVEN) for sentence in sentences]
        replies, spent = service.tag_all(bodies, _CLIENTS)
        tokens = [token for sentence in sentences for token in sentence.tagged]
        senses = [word["sense"] for reply in replies for word in json.loads(reply.body)["words"]]
        right = [bool(s) and s["key"] in t.keys for s, t in zip(senses, tokens, strict=True)]
        figures |= {TARGET_RATE: round(len(tokens) / spent, 1), F1: percent(np.array(right))}
        figures["peak MB so far"] = service.peak_megabytes()
        for size in (_LONG_TEXT // 10, _LONG_TEXT):
            reply = service.ask("/disambiguate", {"text": long_text[:size]})
            figures[f"seconds for {size:,} characters"] = round(reply.seconds, 2)
            figures[f"peak MB after {size:,} characters"] = service.peak_megabytes()
    figures["seconds for a command-line call"] = _call_seconds(flags, sentences[0].text)
    return figures


def measure_scaling(flags: Sequence[str], sentences: Sequence[Document]) -> dict[str, object]:
    """On one core, and with a worker for each. Only Linux lets a process choose its cores."""
    if sys.platform != "linux" or (cores := usable_cores()) < 2:
        return {}
    figures: dict[str, object] = {}
    for name, extra in (("one core", "--threads=1"), (f"{cores} workers", f"--workers={cores}")):
        with running_service([*flags, extra]) as service:
            if name == "one core":
                service.keep_to_one_core()
            _raw_rate(service, sentences)  # The other figures come after a first pass too.
            figures[f"{RAW_RATE}, {name}"] = _raw_rate(service, sentences)
    return figures
