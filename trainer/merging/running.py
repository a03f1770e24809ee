"""Run a recipe's method, and make a sense space of its result."""

import importlib
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import ModuleType

import numpy as np

from metasense.store.errors import ResourceError
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace, SourceRecord, space_id
from metasense.store.senses.vectors import SenseVectors
from metasense.trainer.merging.linear import projected_onto_contexts
from metasense.trainer.merging.optimisation import repeatable
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.sources.source import Basis, Source

logger = logging.getLogger("metasense")


def _method(task: Task) -> ModuleType:
    return importlib.import_module(f"{__package__}.methods.{task.settings.name}")


def merge_once(task: Task) -> Merger:
    method = _method(task)
    with repeatable(task.device):
        merger: Merger = method.merge(task)
    projects = method.PROJECTS if task.settings.project is None else task.settings.project
    return projected_onto_contexts(task, merger) if projects else merger


def merge_at_best_alpha(task: Task, score: Callable[[Merger], float]) -> tuple[float, Merger]:
    alphas = task.settings.alphas
    if len(alphas) == 1 or not getattr(_method(task), "HAS_ALPHA", False):
        return task.alpha, merge_once(task)
    mergers = {
        alpha: merge_once(replace(task, settings=task.settings.model_copy(update={"alpha": alpha})))
        for alpha in alphas
    }
    scores = {alpha: score(merger) for alpha, merger in mergers.items()}
    logger.info("Development F1 for each alpha: %s", scores)
    best = max(scores, key=scores.__getitem__)
    return best, mergers[best]


def merged_space(
    inventory: Inventory,
    sources: Sequence[Source],
    bases: Mapping[str, Basis],
    merger: Merger,
    bits: int,
) -> SenseSpace:
    embedded = merger.embed(sources)
    if not np.isfinite(embedded).all():
        raise ResourceError("Training diverged. Lower method.learning_rate, and run again.")
    vectors = SenseVectors.four_bit(embedded) if bits == 4 else SenseVectors.exact(embedded)
    edges = np.cumsum([source.width for source in sources])[:-1]
    records = {}
    for source, projection in zip(sources, np.split(merger.projection, edges), strict=True):
        basis = bases.get(source.name)
        records[source.name] = SourceRecord(
            basis.centre if basis else np.zeros(source.width, np.float32),
            (basis.axes @ projection if basis else projection).astype(np.float16),
            np.packbits(source.index >= 0),
        )
    return SenseSpace(space_id(inventory, vectors, records), inventory, vectors, records, {}, {})
