"""CONC: put the sources side by side, with zeros where one lacks the sense."""

import numpy as np

from metasense.trainer.merging.linear import as_merger, repeating_queries
from metasense.trainer.merging.task import Merger, Task

PROJECTS = False


def merge(task: Task) -> Merger:
    widths = [source.width for source in task.features.sources]
    queries = np.concatenate([repeating_queries(task, width) for width in widths], axis=1)
    return as_merger(task, np.eye(sum(widths), dtype=np.float32), queries)
