"""NPMS as the paper has it: the PIP loss and the cosine context loss, over all the data at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from metasense.store.arrays import unit
from metasense.trainer.merging.optimisation import MeanSize
from metasense.trainer.merging.supervision import Supervision
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.sources.links import sum_by
from metasense.trainer.sources.source import side_by_side

_MOST_STEPS = 2000
_PATIENCE = 20
#: The loss has settled when `_PATIENCE` steps improve it by less than this share.
_SETTLED = 1e-3
_USES_AT_ONCE = 20_000


def cosine_loss(
    task: Task, data: Supervision, queries: np.ndarray
) -> Callable[[torch.Tensor], torch.Tensor]:
    """Minus the mean cosine of sense and context. It needs only each sense's sum of contexts."""
    rows, groups = np.unique(data.gold, return_inverse=True)
    words, onto = data.contexts.word, queries[: data.contexts.word.shape[1]]
    sums = np.zeros((len(rows), queries.shape[1]), np.float32)
    for first in range(0, len(words), _USES_AT_ONCE):
        some = slice(first, first + _USES_AT_ONCE)
        sums += sum_by(groups[some], len(rows), unit(words[some].astype(np.float32) @ onto))
    senses = torch.from_numpy(side_by_side(task.features.sources, rows)).to(task.device)
    targets = torch.from_numpy(sums / len(words)).to(task.device)
    return lambda projection: -(functional.normalize(senses @ projection) * targets).sum()


def fit_full_batch(task: Task, start: Merger) -> Merger:
    settings = task.settings
    alpha = task.alpha if task.supervision else 1.0
    losses: dict[str, tuple[float, Callable[[torch.Tensor], torch.Tensor]]] = {}
    if alpha:
        losses["pip"] = alpha, task.pip()
    if task.supervision and alpha < 1:
        losses["context"] = 1 - alpha, cosine_loss(task, task.supervision, start.query_projection)
    projection = torch.tensor(start.projection, device=task.device, requires_grad=True)
    kind = torch.optim.SGD if settings.optimiser == "sgd" else torch.optim.Adam
    optimiser = kind([projection], settings.learning_rate)
    sizes = {name: MeanSize() for name in losses}
    history: dict[str, list[float]] = {name: [] for name in losses}
    for _ in tqdm(range(settings.steps or _MOST_STEPS), "Training NPMS", mininterval=1):
        optimiser.zero_grad()
        for name, (weight, loss_of) in losses.items():
            loss = loss_of(projection)
            history[name].append(loss.item())
            (weight * sizes[name].divide(loss)).backward()
        optimiser.step()
        if settings.steps is None and _has_settled(history, {n: w for n, (w, _) in losses.items()}):
            break
    return replace(start, projection=projection.detach().cpu().numpy(), history=history)


def _has_settled(history: dict[str, list[float]], weights: dict[str, float]) -> bool:
    if min(map(len, history.values())) <= 2 * _PATIENCE:
        return False
    gain = 0.0
    for name, values in history.items():
        before, now = np.mean(values[-2 * _PATIENCE : -_PATIENCE]), np.mean(values[-_PATIENCE:])
        gain += weights[name] * float(before - now) / max(abs(float(before)), 1e-12)
    return gain < _SETTLED
