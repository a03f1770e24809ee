"""SVD: the leading singular directions of the concatenated sources."""

import numpy as np

from metasense.trainer.linear import principal_axes, with_context
from metasense.trainer.pip_loss import grams_by_coverage
from metasense.trainer.task import Merger, Task

PROJECTS = True


def merge(task: Task) -> Merger:
    gram = sum(
        gram.cpu().numpy() for _, gram in grams_by_coverage(task.knowledge.sources, task.device)
    )
    return with_context(task, principal_axes(np.asarray(gram), task.width))
