"""NPMS with its context loss in ranking form: a gold sense must beat the word's other senses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from metasense.store.pipeline.candidates import CUE_COUNT
from metasense.store.pipeline.posterior import posterior
from metasense.trainer.merging.optimisation import Checkpoint, MeanSize
from metasense.trainer.merging.supervision import Supervision
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.sources.building import PRIOR_FEATURES

#: Learned at the word's pace, the sentence's part of Q would memorise documents.
_SENTENCE_SCALE = 0.4
#: The few scalars have far to go, and a matrix's learning rate would not take them there.
_SCALAR_SPEED = 10
_PIP_EVERY = 4


@dataclass(frozen=True)
class _Batch:
    contexts: torch.Tensor
    weights: torch.Tensor
    #: The batch's distinct senses: their source vectors side by side, some hidden.
    senses: torch.Tensor
    #: The rest have one entry for each candidate of each use.
    owners: torch.Tensor
    places: torch.Tensor
    right: torch.Tensor
    cues: torch.Tensor
    prior_features: torch.Tensor
    is_example: torch.Tensor


class _Batches:
    def __init__(self, task: Task, data: Supervision) -> None:
        self._task = task
        self._data = data
        settings = task.settings
        counts = np.bincount(data.gold[~data.is_example], minlength=len(data.lemma_of_row))
        weights = np.maximum(counts[data.gold], 1.0) ** -settings.rare_sense_power
        self._weights = np.where(data.is_example, settings.example_weight, weights)
        reachable = np.bincount(data.candidates.owners, data.right, len(data.gold)) > 0
        useful = (np.diff(data.candidates.bounds) > 1) & reachable & (self._weights > 0)
        self._folds = [np.flatnonzero(useful & (data.fold == at)) for at in np.unique(data.fold)]
        self._folds = [uses for uses in self._folds if len(uses)]
        self._weights /= self._weights[useful].mean()

    def __len__(self) -> int:
        return sum(-(-len(uses) // self._task.settings.batch_size) for uses in self._folds)

    def epoch(self, *seed: int) -> Iterator[_Batch]:
        self._random = np.random.default_rng(seed)
        self._noise = np.empty(0, np.float32)
        size = self._task.settings.batch_size
        batches = [
            batch
            for uses in self._folds
            for batch in np.array_split(self._random.permutation(uses), -(-len(uses) // size))
        ]
        for at in self._random.permutation(len(batches)):
            yield self._batch(batches[at])

    def _batch(self, uses: np.ndarray) -> _Batch:
        data, bounds = self._data, self._data.candidates.bounds
        sizes = bounds[uses + 1] - bounds[uses]
        owners = np.repeat(np.arange(len(uses)), sizes)
        entries = np.arange(sizes.sum()) + (bounds[uses] - np.cumsum(sizes) + sizes)[owners]
        rows = data.candidates.rows[entries]
        senses, places = np.unique(rows, return_inverse=True)
        features = data.without_fold()[data.fold[uses[0]]]
        present = np.stack([source.index[senses] >= 0 for source in features.sources], axis=1)
        shown = self._shown(senses, present)
        blocks = [
            source.rows(senses) * shown[:, at, None] for at, source in enumerate(features.sources)
        ]
        contexts = data.contexts[uses]
        word, sentence = contexts.word.astype(np.float32), contexts.sentence.astype(np.float32)
        word[self._random.random(len(uses)) < self._task.settings.hide_word] = 0
        arrays = (
            self._dropout(np.concatenate([word, _SENTENCE_SCALE * sentence], axis=1)),
            self._weights[uses].astype(np.float32),
            self._dropout(np.concatenate(blocks, axis=1, dtype=np.float32)),
            owners,
            places,
            data.right[entries],
            data.candidates.cues[entries],
            features.prior_features[rows],
            data.is_example[uses][owners].astype(np.int64),
        )
        return _Batch(*(torch.from_numpy(array).to(self._task.device) for array in arrays))

    def _shown(self, senses: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Hide whole sources, alike for a lemma's senses, but never all that a sense has."""
        lemmas, of_sense = np.unique(self._data.lemma_of_row[senses], return_inverse=True)
        draws = self._random.random((len(lemmas), present.shape[1]))[of_sense]
        shown = present & (draws >= self._task.settings.hide_sources)
        return np.asarray(np.where(shown.any(axis=1, keepdims=True), shown, present))

    def _dropout(self, values: np.ndarray) -> np.ndarray:
        """Masks are slices of one long draw: drawing each anew would cost more than the step."""
        if len(self._noise) < 2 * values.size:
            draws = self._random.random(3 * values.size, np.float32)
            self._noise = (draws >= self._task.settings.dropout).astype(np.float32)
        first = self._random.integers(len(self._noise) - values.size)
        values *= self._noise[first : first + values.size].reshape(values.shape)
        return values


class TorchArithmetic:
    """Lets the posterior that is served be the one that is trained."""

    def exp(self, values: torch.Tensor) -> torch.Tensor:
        return values.exp()

    def peaks(self, values: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
        floor = values.new_full((int(groups.max()) + 1,), -torch.inf)
        return floor.scatter_reduce(0, groups, values.detach(), "amax").index_select(0, groups)

    def totals(self, values: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
        zeros = values.new_zeros(int(groups.max()) + 1)
        return zeros.index_add(0, groups, values).index_select(0, groups)


class _Ranker(nn.Module):
    def __init__(self, start: Merger) -> None:
        super().__init__()
        self.projection = nn.Parameter(torch.tensor(start.projection))
        self.query_projection = nn.Parameter(torch.tensor(start.query_projection))
        self.log_temperature = nn.Parameter(torch.tensor(2.5))
        self.cue_weights = nn.Parameter(torch.zeros(CUE_COUNT))
        # Examples show rare senses as often as common ones, so they get a prior of their own.
        self.prior_weights = nn.Parameter(torch.zeros(2, PRIOR_FEATURES))

    def forward(self, batch: _Batch, contrast: float) -> torch.Tensor:
        senses = functional.normalize(batch.senses @ self.projection)
        queries = functional.normalize(batch.contexts @ self.query_projection)
        temperature = self.log_temperature.exp()
        prior = (batch.prior_features * self.prior_weights[batch.is_example]).sum(dim=1)
        own = (queries.index_select(0, batch.owners) * senses.index_select(0, batch.places)).sum(1)
        own = own.double()
        shares = posterior(
            owners=batch.owners,
            cosines=own,
            temperature=temperature,
            prior=prior,
            cues=batch.cues,
            cue_weights=self.cue_weights,
            support=None,
            arithmetic=TorchArithmetic(),
        )
        zeros = own.new_zeros(len(queries))
        losses = -zeros.index_add(0, batch.owners, shares * batch.right).log()
        if contrast:
            # The batch's other gold senses are rivals too, whatever their lemmas.
            rivals = queries @ senses.index_select(0, batch.places[batch.right].unique()).T
            gold = zeros.index_add(0, batch.owners, (temperature * own).exp() * batch.right)
            losses = losses + contrast * ((temperature * rivals).logsumexp(dim=1) - gold.log())
        return torch.mean(losses * batch.weights)

    def merger(self) -> Merger:
        arrays = {name: value.detach().cpu().numpy() for name, value in self.named_parameters()}
        scales = np.repeat(
            np.array([[1], [_SENTENCE_SCALE]], np.float32), len(self.query_projection) // 2, 0
        )
        return Merger(
            arrays["projection"],
            arrays["query_projection"] * scales,
            float(np.exp(arrays["log_temperature"])),
            arrays["prior_weights"][0],
            arrays["cue_weights"],
        )


def fit_ranking(task: Task, data: Supervision, start: Merger, seed: int) -> Merger:
    settings, alpha = task.settings, task.alpha
    batches = _Batches(task, data)
    history: dict[str, list[float]] = {"context": [], "pip": []}
    ranker = _Ranker(start).to(task.device)
    scalars = [ranker.log_temperature, ranker.cue_weights, ranker.prior_weights]
    optimiser = torch.optim.Adam(
        [{"params": [ranker.projection, ranker.query_projection]}, {"params": scalars}]
    )
    steps = settings.epochs * len(batches)
    rates = [settings.learning_rate, settings.learning_rate * _SCALAR_SPEED]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=max(steps, 10))
    checkpoint = Checkpoint(task.checkpoints, f"{alpha}-{seed}", ranker, optimiser, schedule)
    done = checkpoint.restore()
    bar = tqdm(None, "Training NPMS", steps, initial=done * len(batches), mininterval=1)
    for epoch in range(done, settings.epochs):
        context_size, pip_size = MeanSize(), MeanSize()
        for step, batch in enumerate(batches.epoch(seed, epoch)):
            context = ranker(batch, settings.contrast)
            history["context"].append(context.item())
            loss = (1 - alpha) * context_size.divide(context)
            if alpha and step % _PIP_EVERY == 0:
                pip = task.pip()(ranker.projection)
                history["pip"].append(pip.item())
                loss = loss + _PIP_EVERY * alpha * pip_size.divide(pip)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            bar.update()
        checkpoint.save(epoch + 1)
    bar.close()
    return replace(ranker.merger(), history=history)
