"""CONC: put the sources side by side, with zeros where one lacks the sense."""

import numpy as np

from metasense.trainer.linear import repeated_context, with_context
from metasense.trainer.task import Merger, Task

PROJECTS = False


def merge(task: Task) -> Merger:
    widths = [source.width for source in task.knowledge.sources]
    context = np.concatenate([repeated_context(task, width) for width in widths], axis=1)
    return with_context(task, np.eye(sum(widths), dtype=np.float32), context)
