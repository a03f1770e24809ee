"""What names an encoder, and the ways to run one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

import numpy as np

from metasense.store.encoder.own_weights import NO_WEIGHTS, OwnWeights

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class EncoderSpec:
    """A hub name or a folder, and the layers read: 0 is the embeddings, -1 the last layer."""

    name: str
    revision: str | None = None
    layers: tuple[int, ...] = (-4, -3, -2, -1)
    own: OwnWeights = NO_WEIGHTS


class Runtime(StrEnum):
    ONNX_INT8 = "onnxruntime int8"
    ONNX_FLOAT32 = "onnxruntime float32"
    TORCH_CPU = "torch cpu"
    TORCH_CUDA = "torch cuda"

    @property
    def wants_batches(self) -> bool:
        """torch spreads one call over the machine; ONNX Runtime takes one core for each call."""
        return self in {Runtime.TORCH_CPU, Runtime.TORCH_CUDA}

    @property
    def pieces_in_a_call(self) -> int:
        """The size of call, in word pieces, at which it is about quickest."""
        return {Runtime.TORCH_CPU: 512, Runtime.TORCH_CUDA: 16_384}.get(self, 192)


class Backend(Protocol):
    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Map each window of one call to float32 (pieces, layers, width)."""
        ...
