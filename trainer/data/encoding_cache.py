"""Encode once: an encoder's output on disk, in shards keyed by the encoder and the input."""

import hashlib
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from metasense.store.encoder import hub
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.machine import usable_cores
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import InputError
from metasense.store.io.files import cache_folder, read_cached, write_cached

Item = TypeVar("Item")
Result = TypeVar("Result")


class CachedEncoder:
    """Keeps float16 states, with the layers apart. A killed run loses only its open shards."""

    def __init__(self, encoder: Encoder, folder: Path, workers: int) -> None:
        self.encoder = encoder
        self._folder = folder
        self._workers = workers

    def encode(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """What `Encoder.encode` gives. All the windows of one call share a file."""
        if not windows:
            return []
        states = self._cached(windows, lambda: np.concatenate(self.encoder.encode(windows)))
        return np.split(states, np.cumsum([len(window) for window in windows])[:-1])

    def pooled(self, windows: Sequence[np.ndarray], ranges: Sequence[np.ndarray]) -> np.ndarray:
        """The mean over layers and over each (n, 2) range of pieces: far smaller to keep."""

        def compute() -> np.ndarray:
            states = [window.mean(axis=1) for window in self.encoder.encode(windows)]
            pairs = zip(states, ranges, strict=True)
            return np.stack([rows[lo:hi].mean(axis=0) for rows, some in pairs for lo, hi in some])

        return self._cached([*windows, *ranges], compute).astype(np.float32)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], label: str
    ) -> Iterator[Result]:
        """Run `work` on every core, in order, with a progress bar."""
        queue = list(items)
        pool = ThreadPoolExecutor(self._workers)
        try:
            yield from tqdm(pool.map(work, queue), label, len(queue), mininterval=1)
        finally:
            pool.shutdown(cancel_futures=True)

    def _cached(self, inputs: Sequence[np.ndarray], make: Callable[[], np.ndarray]) -> np.ndarray:
        digest = hashlib.sha256(self.encoder.identity.encode())
        for array in inputs:
            digest.update(str(array.shape).encode() + array.astype("<i8").tobytes())
        path = self._folder / f"{digest.hexdigest()[:32]}.npy"
        if (content := read_cached(path)) is not None:
            states = np.asarray(np.load(io.BytesIO(content)))
        else:
            states, file = make().astype(np.float16), io.BytesIO()
            np.save(file, states)
            write_cached(path, file.getbuffer())
        with suppress(OSError):  # A cache that is shared read-only still serves.
            os.utime(path)
        return states


def _most_bytes() -> float:
    written = os.environ.get("METASENSE_CACHE_GB") or "20"
    if not re.fullmatch(r"\d+(\.\d+)?", written):
        raise InputError(f"METASENSE_CACHE_GB is {written!r}. Set it to a number, such as 20.")
    return float(written) * 1e9


def prune(folder: Path, most_bytes: float) -> None:
    """Delete the shards that were used longest ago, until the rest fit."""
    shards = []
    for path in folder.glob("*.npy"):
        with suppress(FileNotFoundError):  # Another run may be pruning too.
            shards.append((path.stat(), path))
    for status, path in sorted(shards, key=lambda shard: -shard[0].st_mtime):
        most_bytes -= status.st_size
        if most_bytes < 0:
            with suppress(OSError):
                path.unlink()


def open_encoder(spec: EncoderSpec, device: str) -> CachedEncoder:
    # A store must find an encoder's folder from any working folder.
    name = str(Path(spec.name).resolve()) if Path(spec.name).is_dir() else spec.name
    revision = spec.revision if spec.own.is_whole else hub.pinned_revision(name, spec.revision)
    pinned = replace(spec, name=name, revision=revision)
    encoder = Encoder(pinned, device=device)
    workers = 1 if encoder.runtime.wants_batches else usable_cores()
    folder = cache_folder() / "encodings"
    prune(folder, _most_bytes())
    return CachedEncoder(encoder, folder, workers)
