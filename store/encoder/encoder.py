"""The encoder that training and serving share, over either of two back ends."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from metasense.store.encoder import hub, onnx_graph
from metasense.store.encoder.pieces import PieceCutter
from metasense.store.encoder.spec import Backend, EncoderSpec, Precision, Runtime
from metasense.store.errors import ResourceError, require_training_extra


def config_of(spec: EncoderSpec) -> dict[str, Any]:
    if spec.own.is_whole:
        return dict(json.loads(spec.own.text("config.json")))
    return hub.encoder_config(spec.name, spec.revision)


def _has_one_weights_file(spec: EncoderSpec) -> bool:
    """Pickled and sharded weights are left to torch."""
    return spec.own.is_whole or hub.has_file(spec.name, spec.revision, "model.safetensors")


def _size(config: dict[str, Any], spec: EncoderSpec, *names: str) -> int:
    """Each family of models has its own name for it."""
    if not (found := [config[name] for name in names if name in config]):
        raise ResourceError(f"The config of {spec.name} has no {names[0]}. Choose another encoder.")
    return int(found[0])


class Encoder:
    """Word pieces in, hidden states out. Safe to share between threads."""

    def __init__(
        self, spec: EncoderSpec, *, precision: Precision = "int8", device: str = "cpu"
    ) -> None:
        config = config_of(spec)
        depth = _size(config, spec, "num_hidden_layers", "n_layer", "n_layers")
        if not all(-depth - 1 <= layer <= depth for layer in spec.layers):
            raise ResourceError(
                f"The encoder {spec.name} has layers 0 to {depth}, not {list(spec.layers)}. "
                "Choose other layers or another encoder."
            )
        layers = [layer % (depth + 1) for layer in spec.layers]
        self.spec = spec
        self.width = _size(config, spec, "hidden_size", "d_model", "dim", "n_embd")
        self._layers = layers
        self.cutter = PieceCutter(
            spec.own.text("tokenizer.json")
            if spec.own.is_whole
            else hub.encoder_file(spec.name, spec.revision, "tokenizer.json")
        )
        self._backend: Backend
        if device == "cpu" and onnx_graph.supports(config) and _has_one_weights_file(spec):
            from metasense.store.encoder.onnx_backend import OnnxBackend

            self._backend = OnnxBackend(spec, config, layers, int8=precision == "int8")
            self.runtime = Runtime.ONNX_INT8 if precision == "int8" else Runtime.ONNX_FLOAT32
        else:
            require_training_extra(f"Running {spec.name} on {device}")
            from metasense.store.encoder.torch_backend import TorchBackend

            half = device == "cuda" and precision != "float32"
            self._backend = TorchBackend(spec, layers, device, half=half)
            self.runtime = Runtime.TORCH_CUDA if device == "cuda" else Runtime.TORCH_CPU

    @cached_property
    def identity(self) -> str:
        """Changes whenever the states would: with the weights, the layers or the runtime."""
        name, own = self.spec.name, self.spec.own
        published = "" if own.is_whole else hub.weights_version(name, self.spec.revision)
        return f"{name} {published} {own.digest} {self._layers} {self.runtime}"

    def calls(self, windows: Sequence[np.ndarray]) -> list[list[int]]:
        """Group windows of a like length. On ONNX Runtime only those of one length share a call,
        so nothing is padded and a window's states do not depend on the others."""
        sizes, calls = list(map(len, windows)), list[list[int]]()
        pads, most = self.runtime.wants_batches, self.runtime.pieces_in_a_call
        for at in sorted(range(len(windows)), key=sizes.__getitem__):
            alike = calls and (pads or sizes[calls[-1][0]] == sizes[at])
            if alike and (len(calls[-1]) + 1) * sizes[at] <= most:
                calls[-1].append(at)
            else:
                calls.append([at])
        return calls

    def encode_wrapped(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """As `encode`, with the states of the control tokens too."""
        states: dict[int, np.ndarray] = {}
        for call in self.calls(windows):
            wrapped = [self.cutter.wrap(windows[at]) for at in call]
            states.update(zip(call, self._backend.states(wrapped), strict=True))
        return [states[at] for at in range(len(windows))]

    def encode(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """One (pieces, layers, width) array for each window of ids, control tokens left out."""
        skipped = len(self.cutter.opening)
        pairs = zip(windows, self.encode_wrapped(windows), strict=True)
        return [states[skipped : skipped + len(window)] for window, states in pairs]
