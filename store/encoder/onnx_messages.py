"""ONNX's protocol buffers, without the rest of its package, which can take seconds to import."""

import importlib.machinery
import importlib.util
from collections.abc import Sequence
from typing import Any

import numpy as np


def _load_messages() -> Any:
    package = importlib.util.find_spec("onnx")
    folders = package.submodule_search_locations if package else None
    spec = importlib.machinery.PathFinder.find_spec("onnx_ml_pb2", folders)
    if spec is None or spec.loader is None:
        return importlib.import_module("onnx")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


messages = _load_messages()
TensorProto = messages.TensorProto


def tensor_type(dtype: np.dtype[Any]) -> int:
    return int(getattr(TensorProto, "FLOAT" if dtype == np.float32 else dtype.name.upper()))


def _attribute(name: str, value: int | float | list[int]) -> Any:
    kinds = messages.AttributeProto
    field, kind = {int: ("i", kinds.INT), float: ("f", kinds.FLOAT), list: ("ints", kinds.INTS)}[
        type(value)
    ]
    return kinds(name=name, type=kind, **{field: value})


def node(
    kind: str, inputs: Sequence[str], outputs: Sequence[str], domain: str = "", **attributes: Any
) -> Any:
    settings = [_attribute(*pair) for pair in attributes.items()]
    return messages.NodeProto(
        op_type=kind, input=inputs, output=outputs, domain=domain, attribute=settings
    )
