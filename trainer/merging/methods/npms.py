"""Neighbour-preserving meta-sense embeddings (Luo, Zhou and Bollegala, 2023)."""

from typing import Any

import numpy as np

from metasense.trainer.merging.full_batch import fit_full_batch
from metasense.trainer.merging.linear import as_merger, padded_identities
from metasense.trainer.merging.ranking import fit_ranking
from metasense.trainer.merging.supervision import Supervision
from metasense.trainer.merging.task import Merger, Task

PROJECTS = False
HAS_ALPHA = True
_LEARNED = ("projection", "query_projection", "temperature", "prior_weights", "cue_weights")


def _identity_start(task: Task) -> Merger:
    return as_merger(task, padded_identities(task.features.sources, task.width))


def _ranking_start(task: Task, data: Supervision) -> Merger:
    """If the first source is made of word vectors, begin as that source alone."""
    if data.first_axes is None:
        return _identity_start(task)
    widths = [source.width for source in task.features.sources]
    word_width, random = len(data.first_axes), np.random.default_rng(task.seed)
    projection = 0.01 * random.standard_normal((sum(widths), task.width), np.float32)
    queries = 0.001 * random.standard_normal((2 * word_width, task.width), np.float32)
    projection[: widths[0]] += np.eye(widths[0], task.width)
    queries[:word_width] += data.first_axes @ np.eye(widths[0], task.width)
    return Merger(projection, queries)


def merge(task: Task) -> Merger:
    data, settings = task.supervision, task.settings
    if data is None or settings.context_loss == "cosine" or task.alpha == 1:
        return fit_full_batch(task, _identity_start(task))
    start = _ranking_start(task, data)
    runs = [fit_ranking(task, data, start, task.seed + run) for run in range(settings.runs)]
    # Runs from one start stay in one basin, so their mean is itself a model.
    means: dict[str, Any] = {
        name: sum(getattr(run, name) for run in runs) / len(runs) for name in _LEARNED
    }
    return Merger(**means, history=runs[0].history)
