"""AVG: pad the sources with zeros to one width, and average them."""

from metasense.trainer.linear import padded_identities, with_context
from metasense.trainer.task import Merger, Task

PROJECTS = False


def merge(task: Task) -> Merger:
    return with_context(task, padded_identities(task.knowledge.sources))
