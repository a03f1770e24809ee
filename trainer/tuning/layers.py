"""The layers that are tuned, and what a reader then carries of them."""

import json
from typing import Any

import numpy as np
import torch
from torch import nn

from metasense.store.encoder import hub
from metasense.store.encoder.own_weights import OwnWeights, quantised
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.encoder.torch_backend import torch_model
from metasense.store.errors import ResourceError

_LIKE_BERT = frozenset({"bert", "roberta", "xlm-roberta"})


class _Adapted(nn.Module):
    """A frozen linear layer plus a low-rank change."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    @torch.no_grad()
    def go_on_from(self, up: np.ndarray, down: np.ndarray) -> None:
        """Take an earlier change out of the frozen layer, to train it further."""
        self.up.weight.data, self.down.weight.data = (torch.tensor(a).float() for a in (up, down))
        self.frozen.weight -= self.up.weight @ self.down.weight

    def forward(self, states: torch.Tensor) -> Any:
        return self.frozen(states) + self.up(self.down(states))


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().float().cpu().numpy()


def _bytes(content: bytes) -> np.ndarray:
    return np.frombuffer(content, np.uint8)


class TopLayers(nn.Module):
    """An encoder's layers after `first`, up to `last`. Those below stay in ONNX Runtime."""

    def __init__(
        self, spec: EncoderSpec, first: int, last: int, rank: int | None, frozen_type: torch.dtype
    ) -> None:
        super().__init__()
        model = torch_model(spec)
        if model.config.model_type not in _LIKE_BERT:
            raise ResourceError(f"{spec.name} cannot be tuned. Use a BERT or a RoBERTa.")
        self._spec, self._first, self._rank = spec, first, rank
        del model.encoder.layer[last:]
        self.layers = model.encoder.layer[first:]
        self._whole = None if rank or first == last else dict(model.named_parameters())
        for at, layer in enumerate(self.layers if rank else (), first):
            layer.requires_grad_(False)
            for name, module in list(layer.named_modules()):
                if rank and isinstance(module, nn.Linear):
                    layer.set_submodule(name, adapted := _Adapted(module, rank))
                    if earlier := spec.own.change(f"encoder.layer.{at}.{name}.weight"):
                        adapted.go_on_from(*earlier)
                    module.to(frozen_type)
        for module in self.layers.modules():
            if isinstance(module, nn.Dropout):
                # A run of an epoch or two does not overfit, and on a CPU dropout is slow.
                module.p = 0.0

    def forward(self, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            states = layer(states, mask[:, None, None, :])
        return states

    def own_weights(self) -> OwnWeights:
        if self._whole is not None:
            return self._whole_encoder(self._whole)
        changes = {
            f"encoder.layer.{at}.{name}.weight/{part}": _array(linear.weight).astype(np.float16)
            for at, layer in enumerate(self.layers, self._first)
            for name, module in layer.named_modules()
            if isinstance(module, _Adapted)
            for part, linear in (("up", module.up), ("down", module.down))
        }
        return OwnWeights({**self._spec.own.arrays, **changes})

    def _whole_encoder(self, parameters: dict[str, nn.Parameter]) -> OwnWeights:
        name, revision = self._spec.name, self._spec.revision
        depth = self._first + len(self.layers)
        config = hub.encoder_config(name, revision) | {"num_hidden_layers": depth}
        config.pop("_name_or_path", None)
        arrays = {
            "config.json": _bytes(json.dumps(config).encode()),
            "tokenizer.json": _bytes(
                hub.encoder_file(name, revision, "tokenizer.json").read_bytes()
            ),
        }
        for path, parameter in parameters.items():
            if path.startswith("pooler."):
                continue
            if parameter.ndim == 2 and not path.startswith(("embeddings.pos", "embeddings.token")):
                arrays[f"{path}/codes"], arrays[f"{path}/scales"] = quantised(_array(parameter))
            else:
                arrays[f"{path}/values"] = _array(parameter).astype(np.float16)
        return OwnWeights(arrays)
