"""Assemble an ONNX Runtime graph for a BERT-style encoder from its safetensors weights.

Building the graph here spares the service torch and an export step, and lets us pick fused
operators and stop at the last layer that a store reads.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from metasense.store.encoder.machine import usable_cores
from metasense.store.encoder.onnx_messages import TensorProto, messages, node, tensor_type
from metasense.store.encoder.own_weights import WEIGHT_LEVELS, OwnWeights, quantised

ARCHITECTURES = frozenset({"bert", "roberta", "xlm-roberta", "mpnet"})
ACTIVATION_LEVELS = 127
_FUSED = "com.microsoft"
_BERT_ATTENTION = ("self.query", "self.key", "self.value", "output.dense", "output.")
_MPNET_ATTENTION = ("attn.q", "attn.k", "attn.v", "attn.o", "")
#: Each holds a float matrix or two while it works.
_MOST_THREADS = 4


class _Dense(NamedTuple):
    #: (inputs, outputs): floats, or codes that have a scale for each output.
    matrix: np.ndarray
    scales: np.ndarray | None
    bias: np.ndarray


def supports(config: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in ARCHITECTURES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class GraphBuilder:
    """Maps `ids` (batch, pieces; no padding) to `states` (batch, pieces, layers, width)."""

    def __init__(
        self,
        config: Mapping[str, Any],
        published: Callable[[str], np.ndarray],
        own: OwnWeights,
        *,
        int8: bool,
    ) -> None:
        self._config = config
        self._published = published
        self._own = own
        self._int8 = int8
        self._nodes: list[Any] = []
        self._inline: list[Any] = []
        self._attention = _MPNET_ATTENTION if config["model_type"] == "mpnet" else _BERT_ATTENTION
        #: Large tensors stay out of the protobuf, which would copy them twice.
        self.external: dict[str, np.ndarray] = {}

    def build(self, layers: Sequence[int]) -> bytes:
        length = self._op("Shape", "ids", start=1, end=2)
        states = [self._embeddings(length)]
        bias = self._distance_bias(length) if self._config["model_type"] == "mpnet" else ""
        prefixes = [f"encoder.layer.{layer}." for layer in range(max(layers))]
        # Quantising is the longest part of a start, and runs outside the interpreter's lock.
        with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
            for prefix, own in zip(prefixes, pool.map(self._layer_weights, prefixes), strict=True):
                states.append(self._layer(states[-1], bias, prefix, own))
        axis = self._integers(2)
        kept = [self._op("Unsqueeze", states[layer], axis) for layer in layers]
        self._nodes.append(node("Concat", kept, ["states"], axis=2))
        ids = {
            "elem_type": TensorProto.INT64,
            "shape": {"dim": [{"dim_param": "batch"}, {"dim_param": "pieces"}]},
        }
        graph = messages.GraphProto(
            name="encoder",
            node=self._nodes,
            input=[{"name": "ids", "type": {"tensor_type": ids}}],
            output=[{"name": "states", "type": {"tensor_type": {"elem_type": TensorProto.FLOAT}}}],
            initializer=self._inline,
        )
        opsets = [{"domain": "", "version": 17}, {"domain": _FUSED, "version": 1}]
        model = messages.ModelProto(graph=graph, opset_import=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _weight(self, name: str) -> np.ndarray:
        return self._own.weight(name, self._published)

    def _codes(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._own.codes(name) or quantised(self._weight(name), WEIGHT_LEVELS)

    def _embeddings(self, length: str) -> str:
        kind = self._config["model_type"]
        positions = self._weight("embeddings.position_embeddings.weight")
        if kind != "bert":
            positions = positions[self._config["pad_token_id"] + 1 :]
        if kind != "mpnet":
            positions = positions + self._weight("embeddings.token_type_embeddings.weight")[0]
        used = self._op("Slice", self._constant(positions), self._integers(0), length)
        return self._add_and_norm(self._word_embeddings(), used, "embeddings.")

    def _word_embeddings(self) -> str:
        name = "embeddings.word_embeddings.weight"
        if (stored := self._own.codes(name)) is None:
            return self._op("Gather", self._constant(self._weight(name)), "ids")
        codes, scales = (self._constant(part) for part in (stored[0], stored[1][:, None]))
        rows = self._op("Cast", self._op("Gather", codes, "ids"), to=TensorProto.FLOAT)
        return self._op("Mul", rows, self._op("Gather", scales, "ids"))

    def _distance_bias(self, length: str) -> str:
        """MPNet's attention bias: 16 buckets each way, exact to 8 pieces and logarithmic to 128."""
        places = np.arange(self._config["max_position_embeddings"])
        behind = places[:, None] - places[None, :]
        distance = np.abs(behind)
        far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(np.int64)
        buckets = np.where(distance < 8, distance, np.minimum(far, 15)) + 16 * (behind < 0)
        table = self._weight("encoder.relative_attention_bias.weight").T[None][:, :, buckets]
        ends = self._op("Concat", length, length, axis=0)
        corner = self._integers(0, 0), ends, self._integers(2, 3)
        return self._op("Slice", self._constant(table), *corner)

    def _dense_weights(self, names: Sequence[str]) -> _Dense:
        """Of layers that read one input, side by side."""
        bias = np.concatenate([self._weight(f"{name}.bias") for name in names])
        if self._int8:
            parts = zip(*(self._codes(f"{name}.weight") for name in names), strict=True)
            codes, scales = map(np.concatenate, parts)
            return _Dense(np.ascontiguousarray(codes.T), scales, bias)
        matrix = np.concatenate([self._weight(f"{name}.weight") for name in names])
        return _Dense(np.ascontiguousarray(matrix.T), None, bias)

    def _layer_weights(self, prefix: str) -> list[_Dense]:
        query, key, value, output, _ = (f"attention.{name}" for name in self._attention)
        groups = [query, key, value], [output], ["intermediate.dense"], ["output.dense"]
        return [self._dense_weights([prefix + name for name in group]) for group in groups]

    def _layer(self, state: str, bias: str, prefix: str, weights: Sequence[_Dense]) -> str:
        together, output, widening, narrowing = weights
        parts = [f"{prefix}{part}" for part in "qkv"]
        self._nodes.append(node("Split", [self._dense(state, together)], parts, axis=2))
        heads = self._config["num_attention_heads"]
        attended = self._op(
            "MultiHeadAttention", *parts, "", "", bias, domain=_FUSED, num_heads=heads
        )
        norm = f"{prefix}attention.{self._attention[-1]}"
        state = self._add_and_norm(self._dense(attended, output), state, norm)
        inner = self._op("Gelu", self._dense(state, widening), domain=_FUSED)
        return self._add_and_norm(self._dense(inner, narrowing), state, f"{prefix}output.")

    def _add_and_norm(self, state: str, skip: str, prefix: str) -> str:
        return self._op(
            "LayerNormalization",
            self._op("Add", state, skip),
            self._constant(self._weight(f"{prefix}LayerNorm.weight")),
            self._constant(self._weight(f"{prefix}LayerNorm.bias")),
            epsilon=self._config.get("layer_norm_eps", 1e-12),
        )

    def _dense(self, state: str, weights: _Dense) -> str:
        if weights.scales is None:
            product = self._op("MatMul", state, self._constant(weights.matrix))
        else:
            product = self._int8_product(state, weights.matrix, weights.scales)
        return self._op("Add", product, self._constant(weights.bias))

    def _int8_product(self, state: str, codes: np.ndarray, scales: np.ndarray) -> str:
        """Each word piece gets its own scale, so that its result ignores its batch-mates."""
        peak = self._op("ReduceMax", self._op("Abs", state), axes=[-1])
        peak = self._op("Max", peak, self._constant(np.array(1e-12, np.float32)))
        step = self._constant(np.array(1 / ACTIVATION_LEVELS, np.float32))
        zero = self._constant(np.array(128, np.uint8))
        scaled = self._op("Mul", state, self._op("Reciprocal", peak))
        product = self._op(
            "MatMulIntegerToFloat",
            self._op("QuantizeLinear", scaled, step, zero),
            self._constant(codes),
            step,
            self._constant(scales),
            zero,
            domain=_FUSED,
        )
        return self._op("Mul", product, peak)

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(node(kind, inputs, [name], **attributes))
        return name

    def _integers(self, *values: int) -> str:
        return self._constant(np.array(values, np.int64))

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self._inline)}"
        tensor = TensorProto(name=name, dims=value.shape, data_type=tensor_type(value.dtype))
        if value.ndim < 2:
            tensor.raw_data = value.tobytes()
        else:
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="memory")
            self.external[name] = np.ascontiguousarray(value)
        self._inline.append(tensor)
        return name
