"""SVD: the leading singular directions of the concatenated sources."""

import numpy as np

from metasense.trainer.merging.linear import as_merger, principal_axes
from metasense.trainer.merging.pip_loss import grams_by_coverage
from metasense.trainer.merging.task import Merger, Task

PROJECTS = True


def merge(task: Task) -> Merger:
    gram = sum(
        gram.cpu().numpy() for _, gram in grams_by_coverage(task.features.sources, task.device)
    )
    return as_merger(task, principal_axes(np.asarray(gram), task.width))
