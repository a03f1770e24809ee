"""What names an encoder, and the ways to run one."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Protocol

import numpy as np

from metasense.store.encoder.own_weights import NO_WEIGHTS, OwnWeights

Precision = Literal["int8", "float32"]

#: ONNX Runtime is quickest on calls of about so many word pieces.
PIECES_IN_AN_ONNX_CALL = 192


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


class Backend(Protocol):
    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Map each window's ids to float32 (pieces, layers, width), whatever its batch-mates."""
        ...
