"""The back end for CUDA, and for architectures that have no ONNX graph here."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel
from transformers.utils import logging as transformers_logging

from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError, first_line


def torch_model(spec: EncoderSpec) -> Any:
    """The encoder in float32, with the reader's own weights in place."""
    transformers_logging.set_verbosity_error()
    try:
        if spec.own.is_whole:
            config = AutoConfig.for_model(**json.loads(spec.own.text("config.json")))
            model = AutoModel.from_config(config)
        else:
            model = AutoModel.from_pretrained(
                spec.name, revision=spec.revision, dtype=torch.float32
            )
    except (OSError, ValueError) as error:
        raise ResourceError(
            f"Cannot load the encoder {spec.name} ({first_line(error)}). Check the name and "
            "the connection to huggingface.co, or pass a folder that holds it with --encoder."
        ) from error
    parameters = dict(model.named_parameters())
    for name, parameter in parameters.items():
        # The copy matters: weights that stay mapped from their file run several times slower.
        parameter.data = torch.tensor(spec.own.weight(name, lambda n: parameters[n].data.numpy()))
    return model


class TorchBackend:
    def __init__(
        self, spec: EncoderSpec, layers: Sequence[int], device: str, *, half: bool
    ) -> None:
        self._model = torch_model(spec).to(device).eval()
        self._half = half
        self._layers = layers
        self._device = device

    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        lengths = list(map(len, windows))
        mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
        ids = torch.full(mask.shape, self._model.config.pad_token_id or 0)
        ids[mask] = torch.from_numpy(np.concatenate(windows))
        with torch.inference_mode(), torch.autocast(self._device, torch.float16, self._half):
            hidden = self._model(
                input_ids=ids.to(self._device),
                attention_mask=mask.long().to(self._device),
                output_hidden_states=True,
            ).hidden_states
            kept = torch.stack([hidden[layer] for layer in self._layers], dim=2)
        padded = kept.float().cpu().numpy()
        return [states[:length] for states, length in zip(padded, lengths, strict=True)]
