"""AVG: pad the sources with zeros to one width, and average them."""

from metasense.trainer.merging.linear import as_merger, padded_identities
from metasense.trainer.merging.task import Merger, Task

PROJECTS = False


def merge(task: Task) -> Merger:
    return as_merger(task, padded_identities(task.features.sources))
