"""The CPU back end: ONNX Runtime over a graph assembled in memory."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnxruntime
from safetensors import SafetensorError, safe_open

from metasense.store.encoder import hub
from metasense.store.encoder.onnx_graph import GraphBuilder
from metasense.store.encoder.spec import EncoderSpec


def _plain_name(name: str, model_type: str) -> str:
    """Undo a task model's prefix, and the names that old checkpoints give to layer norms."""
    name = name.removeprefix(f"{model_type.removeprefix('xlm-')}.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def _published_weights(spec: EncoderSpec, model_type: str) -> Callable[[str], np.ndarray]:
    if spec.own.is_whole:
        return dict[str, np.ndarray]().__getitem__
    path = hub.encoder_file(spec.name, spec.revision, "model.safetensors")
    names: dict[str, str] = {}

    def read(name: str) -> np.ndarray:
        # The file is mapped, and all that has been read of it counts as memory until it is closed.
        try:
            with safe_open(path, "np") as weights:
                if not names:
                    names.update({_plain_name(key, model_type): key for key in weights.keys()})  # noqa: SIM118
                return np.asarray(weights.get_tensor(names[name]), np.float32)
        except (SafetensorError, KeyError, OSError) as error:
            raise hub.damaged_file(path, error) from error

    return read


class OnnxBackend:
    def __init__(
        self,
        spec: EncoderSpec,
        config: Mapping[str, Any],
        layers: Sequence[int],
        *,
        int8: bool,
    ) -> None:
        published = _published_weights(spec, config["model_type"])
        builder = GraphBuilder(config, published, spec.own, int8=int8)
        graph = builder.build(layers)
        options = onnxruntime.SessionOptions()
        # One call for each core is faster than all cores on one call.
        options.intra_op_num_threads = 1
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(a) for a in builder.external.values()]
        options.add_external_initializers(list(builder.external), values)
        # The session copies the weights, so the builder's arrays may go.
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        return list(self._session.run(None, {"ids": np.array(windows)})[0])
