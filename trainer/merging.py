"""Run a recipe's method, choosing alpha on the development set where it offers several."""

import importlib
import logging
from collections.abc import Callable
from dataclasses import replace

from metasense.trainer.linear import projected_onto_contexts
from metasense.trainer.task import Merger, Task

logger = logging.getLogger("metasense")


def merge_once(task: Task) -> Merger:
    method = importlib.import_module(f"metasense.trainer.methods.{task.settings.name}")
    merger: Merger = method.merge(task)
    projects = method.PROJECTS if task.settings.project is None else task.settings.project
    return projected_onto_contexts(task, merger) if projects else merger


def merge_for_each_alpha(task: Task) -> dict[float, Merger]:
    alphas = task.settings.alphas if task.settings.name == "npms" else task.settings.alphas[:1]
    return {
        alpha: merge_once(replace(task, settings=task.settings.model_copy(update={"alpha": alpha})))
        for alpha in alphas
    }


def best_alpha(mergers: dict[float, Merger], score: Callable[[Merger], float]) -> float:
    if len(mergers) == 1:
        return next(iter(mergers))
    scores = {alpha: score(merger) for alpha, merger in mergers.items()}
    logger.info("Development F1 for each alpha: %s", scores)
    return max(scores, key=scores.__getitem__)
