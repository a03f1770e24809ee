"""Neighbour-preserving meta-sense embeddings (Luo, Zhou and Bollegala, 2023)."""

from dataclasses import fields

import numpy as np

from metasense.trainer.pip_loss import PipLoss
from metasense.trainer.ranking import fit_ranking
from metasense.trainer.task import Merger, Task


def _start(task: Task) -> Merger:
    """Begin as the first source alone, met by the word's own vector."""
    widths = [source.width for source in task.knowledge.sources]
    width, word_width = task.settings.width, task.supervision.contexts.word.shape[1]
    random = np.random.default_rng(task.seed)
    projection = 0.01 * random.standard_normal((sum(widths), width), np.float32)
    context = 0.001 * random.standard_normal((3 * word_width, width), np.float32)
    projection[: widths[0]] += np.eye(widths[0], width)
    if (axes := task.supervision.first_axes) is not None:
        context[:word_width] += axes @ np.eye(widths[0], width)
    else:
        context *= 30
    return Merger(projection, context)


def merge(task: Task) -> Merger:
    settings = task.settings
    pip = PipLoss(task.knowledge.sources, task.pip_weights, task.device) if settings.alpha else None
    start = _start(task)
    runs = [fit_ranking(task, start, pip, task.seed + run) for run in range(settings.runs)]
    # Runs from one start stay in one basin, so their mean is itself a model.
    return Merger(*(sum(getattr(run, f.name) for run in runs) / len(runs) for f in fields(Merger)))
