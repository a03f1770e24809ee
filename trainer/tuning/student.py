"""The reader that is being tuned, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from metasense.store.pipeline.encode import averaging
from metasense.store.pipeline.heads import COLUMN, ContextHead, Standardiser
from metasense.store.pipeline.posterior import posterior
from metasense.trainer.merging.ranking import TorchArithmetic
from metasense.trainer.recipe import TuningSettings
from metasense.trainer.tuning.layers import TopLayers
from metasense.trainer.tuning.windows import NO_CLASS, TrainingWindow

_COSINE_WEIGHT = 4.0
#: Unit vectors have small entries, which a linear layer's usual start does not suit.
_CLASS_GAIN = 10.0


@dataclass(frozen=True)
class Batch:
    #: (windows, pieces, width): what the frozen layers give, padded.
    states: torch.Tensor
    mask: torch.Tensor
    #: (2, windows, words, pieces): takes the means of words and of their sentences.
    averaging: torch.Tensor
    #: Which of (windows, words) are real. The rest have one entry for each of those,
    real: torch.Tensor
    teacher_queries: torch.Tensor
    classes: torch.Tensor
    weights: torch.Tensor
    #: and these one for each of their candidates.
    owners: torch.Tensor
    folds: torch.Tensor
    rows: torch.Tensor
    cues: torch.Tensor
    right: torch.Tensor
    has_prior: torch.Tensor

    @classmethod
    def of(
        cls,
        windows: Sequence[TrainingWindow],
        states: Sequence[np.ndarray],
        skipped: int,
        device: str,
    ) -> "Batch":
        """Each window's `states` begin with `skipped` control tokens."""
        lengths, counts = np.array(
            [[len(s), len(e.classes)] for s, e in zip(states, windows, strict=True)]
        ).T
        padded = np.zeros((len(states), lengths.max(), states[0].shape[-1]), np.float32)
        means = np.zeros((2, len(states), counts.max(), lengths.max()), np.float32)
        for at, window in enumerate(windows):
            padded[at, : lengths[at]] = states[at][:, 0]
            size = len(window.ids)
            for part, ranges in enumerate((window.word_ranges, window.sentence_ranges)):
                means[part, at, : counts[at], skipped : skipped + size] = averaging(ranges, size)
        firsts = np.cumsum(counts) - counts
        joined = (
            [e.teacher_queries.astype(np.float32) for e in windows],
            [e.classes for e in windows],
            [e.weights for e in windows],
            [e.candidates.owners + first for e, first in zip(windows, firsts, strict=True)],
            [np.full(len(e.right), e.fold) for e in windows],
            [e.candidates.rows for e in windows],
            [e.candidates.cues for e in windows],
            [e.right for e in windows],
            [np.full(len(e.right), not e.is_example) for e in windows],
        )
        arrays = (
            padded,
            np.arange(lengths.max()) < lengths[:, None],
            means,
            np.arange(counts.max()) < counts[:, None],
            *map(np.concatenate, joined),
        )
        return cls(*(torch.from_numpy(array).to(device) for array in arrays))


class Student(nn.Module):
    def __init__(
        self,
        layers: TopLayers,
        standardiser: Standardiser,
        start: ContextHead,
        senses: np.ndarray,
        settings: TuningSettings,
    ) -> None:
        """`start` has the teacher's temperature, cues and prior, and a first projection.

        `senses` is (folds, senses, width).
        """
        super().__init__()
        self.layers = layers
        self._settings, self._start = settings, start
        self.projection = nn.Parameter(torch.tensor(start.projection))
        self.log_temperature = nn.Parameter(torch.tensor(float(start.temperature)).log())
        #: Keeps word classes in the layers. The head that is served is fitted afterwards.
        self.class_head = nn.Linear(standardiser.mean.shape[1], len(COLUMN))
        self.mean = nn.Buffer(torch.tensor(standardiser.mean[:, None]), persistent=False)
        self.deviation = nn.Buffer(torch.tensor(standardiser.deviation[:, None]), persistent=False)
        self.senses = nn.Buffer(torch.from_numpy(senses), persistent=False)
        self.prior = nn.Buffer(torch.tensor(start.prior), persistent=False)
        self.cue_weights = nn.Buffer(torch.tensor(start.cue_weights), persistent=False)

    def forward(self, batch: Batch, half: bool) -> torch.Tensor:
        with torch.autocast(batch.states.device.type, torch.bfloat16, enabled=half):
            states = self.layers(batch.states, batch.mask)
            contexts = (batch.averaging @ states.float())[:, batch.real]
            word, sentence = functional.normalize((contexts - self.mean) / self.deviation, dim=2)
            queries = torch.cat([word, sentence], dim=1) @ self.projection
        queries, settings = functional.normalize(queries.float()), self._settings
        senses = self.senses[batch.folds, batch.rows].float()
        ours = self._posterior(batch, senses, queries, self.log_temperature.exp())
        theirs = self._posterior(
            batch, senses, batch.teacher_queries, float(self._start.temperature)
        )
        zeros = queries.new_zeros(len(queries))
        gold = zeros.index_add(0, batch.owners, ours * batch.right).clamp(min=1e-12)
        loss = -(gold.log() * batch.weights).sum() / batch.weights.sum().clamp(min=20)
        imitation = -(theirs * ours.clamp(min=1e-12).log()).sum() / len(queries)
        distance = 1 - (queries * batch.teacher_queries).sum(dim=1).mean()
        logits = self.class_head(_CLASS_GAIN * word)
        confusion = functional.cross_entropy(
            logits, batch.classes, ignore_index=NO_CLASS, reduction="sum"
        )
        return (
            loss
            + settings.teacher_weight * (imitation + _COSINE_WEIGHT * distance)
            + settings.class_weight * confusion / len(queries)
        )

    def _posterior(
        self, batch: Batch, senses: torch.Tensor, queries: torch.Tensor, temperature: object
    ) -> torch.Tensor:
        if not len(senses):
            return senses.new_zeros(0)
        shares: torch.Tensor = posterior(
            owners=batch.owners,
            cosines=(queries.index_select(0, batch.owners) * senses).sum(dim=1),
            temperature=temperature,
            prior=self.prior[batch.rows] * batch.has_prior,
            cues=batch.cues,
            cue_weights=self.cue_weights,
            support=None,
            arithmetic=TorchArithmetic(),
        )
        return shares

    def context_head(self) -> ContextHead:
        return replace(
            self._start,
            projection=self.projection.detach().cpu().numpy(),
            temperature=self.log_temperature.detach().exp().cpu().numpy(),
        )
