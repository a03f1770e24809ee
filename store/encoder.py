"""The encoder that training and serving share, over either of two back ends."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from metasense.store import hub, onnx_graph
from metasense.store.errors import ResourceError
from metasense.store.pieces import PieceCutter

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class EncoderSpec:
    """A hub name or a folder, and the layers read: 0 is the embeddings, -1 the last layer."""

    name: str
    revision: str | None = None
    layers: tuple[int, ...] = (-4, -3, -2, -1)


class Backend(Protocol):
    #: How many pieces one call should hold to run at full speed.
    batch_pieces: int

    def states(self, ids: np.ndarray) -> np.ndarray:
        """Map unpadded (batch, pieces) ids to float32 (batch, pieces, layers, width)."""
        ...


class Encoder:
    """Word pieces in, hidden states out. Safe to share between threads."""

    def __init__(
        self,
        spec: EncoderSpec,
        *,
        precision: Precision = "int8",
        device: str = "cpu",
        threads: int = 1,
    ) -> None:
        config = hub.encoder_config(spec.name, spec.revision)
        depth = config.get("num_hidden_layers") or config.get("n_layer") or config["n_layers"]
        if not all(-depth - 1 <= layer <= depth for layer in spec.layers):
            raise ResourceError(
                f"The encoder {spec.name} has layers 0 to {depth}, not {list(spec.layers)}. "
                "Choose other layers or another encoder."
            )
        layers = [layer % (depth + 1) for layer in spec.layers]
        self.spec = spec
        self._layers = layers
        self.cutter = PieceCutter(hub.encoder_file(spec.name, spec.revision, "tokenizer.json"))
        self._backend: Backend
        if device == "cpu" and onnx_graph.supports(config):
            from metasense.store.onnx_backend import OnnxBackend

            self._backend = OnnxBackend(spec, config, layers, precision == "int8", threads)
            self.runtime = f"onnxruntime {precision}"
        else:
            from metasense.store.torch_backend import TorchBackend

            self._backend = TorchBackend(spec, layers, device)
            self.runtime = f"torch {device}"

    @cached_property
    def identity(self) -> str:
        """Changes whenever the states would: with the weights, the layers or the runtime."""
        name = self.spec.name
        return f"{name} {hub.weights_version(name, self.spec.revision)} {self._layers} {self.runtime}"

    def encode(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """One (pieces, layers, width) array for each window of ids, control tokens left out.

        Only windows of one length share a call, so nothing is ever padded.
        """
        by_length = defaultdict(list)
        for at, window in enumerate(windows):
            by_length[len(window)].append(at)
        skipped = len(self.cutter.opening)
        results = {}
        for length, members in by_length.items():
            size = max(1, self._backend.batch_pieces // (length + 2))
            for first in range(0, len(members), size):
                batch = members[first : first + size]
                ids = np.stack([self.cutter.wrap(windows[at]) for at in batch])
                states = self._backend.states(ids)[:, skipped : skipped + length]
                results.update(zip(batch, states, strict=True))
        return [results[at] for at in range(len(windows))]


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, round(int(quota) / int(period))))
    except (OSError, ValueError):
        return cores or 1
