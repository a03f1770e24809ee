"""The encoder that training and serving share, over either of two back ends."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from metasense.store.encoder import hub, onnx_graph
from metasense.store.encoder.pieces import PieceCutter
from metasense.store.encoder.spec import Backend, EncoderSpec, Precision, Runtime
from metasense.store.errors import ResourceError, require_training_extra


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
        if device == "cpu" and onnx_graph.supports(config):
            from metasense.store.encoder.onnx_backend import OnnxBackend

            self._backend = OnnxBackend(spec, config, layers, int8=precision == "int8")
            self.runtime = Runtime.ONNX_INT8 if precision == "int8" else Runtime.ONNX_FLOAT32
        else:
            require_training_extra(f"Running {spec.name} on {device}")
            from metasense.store.encoder.torch_backend import TorchBackend

            self._backend = TorchBackend(spec, layers, device)
            self.runtime = Runtime.TORCH_CUDA if device == "cuda" else Runtime.TORCH_CPU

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
