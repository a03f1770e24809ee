"""The back end for CUDA, and for architectures that have no ONNX graph here."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModel
from transformers.utils import logging as transformers_logging

from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError, first_line

_PADDED_PIECES_IN_A_CALL = {"cpu": 512, "cuda": 16_384}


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

    def _batches(self, windows: Sequence[np.ndarray]) -> Iterator[list[int]]:
        """Longest first, so that a batch's first window sets its padded size."""
        order = sorted(range(len(windows)), key=lambda at: -len(windows[at]))
        while order:
            size = max(1, _PADDED_PIECES_IN_A_CALL[self._device] // len(windows[order[0]]))
            yield order[:size]
            del order[:size]

    def states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        results = {}
        for batch in self._batches(windows):
            lengths = torch.tensor([len(windows[at]) for at in batch])
            mask = torch.arange(int(lengths[0])) < lengths[:, None]
            ids = torch.full(mask.shape, self._model.config.pad_token_id or 0)
            ids[mask] = torch.from_numpy(np.concatenate([windows[at] for at in batch]))
            half = torch.autocast(self._device, torch.float16, enabled=self._half)
            with torch.inference_mode(), half:
                hidden = self._model(
                    input_ids=ids.to(self._device),
                    attention_mask=mask.long().to(self._device),
                    output_hidden_states=True,
                ).hidden_states
                kept = torch.stack([hidden[layer] for layer in self._layers], dim=2)
            for at, states in zip(batch, kept.float().cpu().numpy(), strict=True):
                results[at] = states[: len(windows[at])]
        return [results[at] for at in range(len(windows))]
