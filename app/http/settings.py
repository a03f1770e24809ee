"""The service's settings. Each is a flag of `metasense serve` and a METASENSE_* variable."""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: Any, explanation: str) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass(frozen=True)
class Limits:
    max_body_bytes: int = _setting(4_000_000, "largest request body")
    max_text_chars: int = _setting(200_000, "longest text or sentence")
    max_targets: int = _setting(10_000, "most targets for one text")
    max_batch_targets: int = _setting(100_000, "most targets in a whole batch")
    max_items: int = _setting(256, "most items in a batch")
    max_k: int = _setting(1000, "largest k and top_k")
    max_senses: int = _setting(100_000, "most senses in an answer, beyond one for each character")
    max_queue: int = _setting(64, "requests that may be at the encoder or waiting for it")
    max_body_seconds: int = _setting(30, "longest wait for a request's body")
    max_arriving_bytes: int = _setting(64_000_000, "most bytes of all unfinished bodies together")
    max_shutdown_seconds: int = _setting(50, "longest wait for requests in hand after SIGTERM")


@dataclass(frozen=True)
class Settings:
    limits: Limits = field(default_factory=Limits)
    api_key: str | None = None
    cors_origins: tuple[str, ...] = ()
