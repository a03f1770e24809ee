"""The encoder that training and serving share, over either of two back ends."""

import importlib.util
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from metasense.store import hub, onnx_graph
from metasense.store.errors import ResourceError, require_training_extra
from metasense.store.pieces import PieceCutter

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class EncoderSpec:
    """A hub name or a folder, and the layers read: 0 is the embeddings, -1 the last layer."""

    name: str
    revision: str | None = None
    layers: tuple[int, ...] = (-4, -3, -2, -1)


class Backend(Protocol):
    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Map each window's ids to float32 (pieces, layers, width), whatever its batch-mates."""
        ...


class Encoder:
    """Word pieces in, hidden states out. Safe to share between threads."""

    def __init__(
        self, spec: EncoderSpec, *, precision: Precision = "int8", device: str = "cpu"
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
        self.width: int = config.get("hidden_size") or config.get("d_model") or config["dim"]
        self._layers = layers
        self.cutter = PieceCutter(hub.encoder_file(spec.name, spec.revision, "tokenizer.json"))
        self._backend: Backend
        self.device = device
        if device == "cpu" and onnx_graph.supports(config):
            from metasense.store.onnx_backend import OnnxBackend

            self._backend = OnnxBackend(spec, config, layers, int8=precision == "int8")
            self.runtime = f"onnxruntime {precision}"
        else:
            require_training_extra(f"Running {spec.name} on {device}")
            from metasense.store.torch_backend import TorchBackend

            self._backend = TorchBackend(spec, layers, device)
            self.runtime = f"torch {device}"

    @cached_property
    def identity(self) -> str:
        """Changes whenever the states would: with the weights, the layers or the runtime."""
        name = self.spec.name
        return (
            f"{name} {hub.weights_version(name, self.spec.revision)} {self._layers} {self.runtime}"
        )

    def encode(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """One (pieces, layers, width) array for each window of ids, control tokens left out."""
        skipped = len(self.cutter.opening)
        encoded = self._backend.states([self.cutter.wrap(window) for window in windows])
        pairs = zip(windows, encoded, strict=True)
        return [states[skipped : skipped + len(window)] for window, states in pairs]


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, round(int(quota) / int(period))))
    except (OSError, ValueError):
        return cores or 1


def choose_device(wanted: str) -> str:
    """Resolve "auto" without importing torch on a machine that has no NVIDIA driver."""
    if wanted == "cpu":
        return wanted
    usable = False
    if importlib.util.find_spec("torch") and shutil.which("nvidia-smi"):
        import torch

        usable = torch.cuda.is_available()
    if wanted == "cuda" and not usable:
        raise ResourceError(
            "No CUDA device can be used. Install the `train` extra on a machine with an NVIDIA "
            "driver, or pass --device cpu."
        )
    return "cuda" if usable else "cpu"
