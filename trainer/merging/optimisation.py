"""Helpers for training loops."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import torch

from metasense.store.io.files import read_cached, write_cached


@contextmanager
def repeatable(device: str) -> Iterator[None]:
    """On CUDA, `index_add` and its kin otherwise add in whatever order their threads run."""
    before = torch.are_deterministic_algorithms_enabled()
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(before or device != "cpu", warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)


class MeanSize:
    """Divides a loss by its running mean size, so that alpha weighs like against like."""

    def __init__(self) -> None:
        self._mean = 0.0

    def divide(self, loss: torch.Tensor) -> torch.Tensor:
        size = abs(loss.item())
        self._mean = 0.9 * self._mean + 0.1 * size if self._mean else size
        return loss / max(self._mean, 1e-12)


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any], /) -> Any: ...


class Checkpoint:
    """Lets a killed run go on from its last whole epoch."""

    def __init__(self, folder: Path | None, name: str, *parts: Stateful) -> None:
        self._path = folder / f"{name}.pt" if folder else None
        self._parts = parts

    def restore(self) -> int:
        """Return the number of epochs that are done."""
        if self._path is None or (content := read_cached(self._path)) is None:
            return 0
        done, states = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        return int(done)

    def save(self, done: int) -> None:
        if self._path is not None:
            content = io.BytesIO()
            torch.save((done, [part.state_dict() for part in self._parts]), content)
            write_cached(self._path, content.getbuffer())
