"""Merge some of a recipe's sources in some way, and score the result."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.encoding import encode_corpus
from metasense.trainer.data.loading import Places, load_data
from metasense.trainer.data.uses import corpus_uses
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.merging.running import merge_once
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.readers.wic_head import pairs_of_wic, wic_correct
from metasense.trainer.recipe import Recipe
from metasense.trainer.sources.building import SenseFeatures
from metasense.trainer.sources.files import read_source_files
from metasense.trainer.training import stages

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Outcome:
    merger: Merger
    development: float
    #: For each word of ALL, any key chosen and whether it is right; then the same for WiC test.
    keys: list[str | None]
    wsd: np.ndarray
    wic: np.ndarray


class Trials:
    """The data is encoded once, and each way of merging runs once."""

    def __init__(self, recipe: Recipe, places: Places, device: str) -> None:
        settings, datasets = recipe.required_corpus, Datasets(places.data)
        documents, self._wic = datasets.corpus("ALL").read(), datasets.wic()
        self._recipe, self._device = recipe, device
        self.data = data = load_data(settings, places)
        files = read_source_files(recipe.sources, data.wordnet.inventory)
        self._corpus = corpus = encode_corpus(data, recipe.encoder, settings, device)
        self._test = corpus_uses(documents, corpus.encoder, "Encoding ALL", names=True)
        self.ids = [use.id for use in self._test.items]
        self._sources = stages.build_sources(recipe, data, files, corpus, device)
        self.features = self._sources.features
        self._tasks: dict[tuple[str, ...], Task] = {}
        self._outcomes: dict[object, Outcome] = {}

    def _task(self, names: tuple[str, ...]) -> Task:
        def only(features: SenseFeatures) -> SenseFeatures:
            return replace(features, sources=[s for s in features.sources if s.name in names])

        if names not in self._tasks:
            whole = self._sources.supervision
            supervision = replace(
                whole,
                without_fold=lambda: list(map(only, whole.without_fold())),
                first_axes=whole.first_axes if self.features.sources[0].name in names else None,
            )
            # Only the latest is kept, since each holds its PIP sums.
            self._tasks = {
                names: Task.of(self._recipe, only(self.features), supervision, self._device)
            }
        return self._tasks[names]

    def run(self, names: Sequence[str], **changes: Any) -> Outcome:
        settings = self._recipe.method.model_copy(update=changes)
        if (key := (tuple(names), settings)) not in self._outcomes:
            logger.info("Merging %s with %s", " + ".join(names), changes)
            self._outcomes[key] = self._outcome(replace(self._task(key[0]), settings=settings))
        return self._outcomes[key]

    def _outcome(self, task: Task) -> Outcome:
        merger, corpus, builder = merge_once(task), self._corpus, self._sources.builder
        trial = stages.scorer_of(self._recipe, builder, task.features, merger)
        fitted = stages.calibrate_merge(self._recipe, self.data, corpus, trial)
        trial = fitted.applied(trial)
        test, keys = (
            Predictions.of(self._test, corpus.encoder.lexicon, trial),
            builder.inventory.keys,
        )
        rows = test.scores.matches.candidates.rows
        return Outcome(
            merger,
            stages.development_f1(corpus, trial),
            [keys[rows[entry]] if entry >= 0 else None for entry in test.chosen],
            test.correct,
            wic_correct(fitted.wic_head, pairs_of_wic(self._wic, "test", corpus.encoder, trial)),
        )

    def best(self, names: Sequence[str], method: str) -> Outcome:
        """A baseline with or without the least-squares projection, whichever suits development."""
        options = [self.baseline(names, method, project) for project in (False, True)]
        return max(options, key=lambda outcome: outcome.development)

    def baseline(self, names: Sequence[str], method: str, project: bool) -> Outcome:
        # AVG and CONC keep their own widths, and AEME its own number of steps.
        width = self._recipe.method.width if method in ("svd", "aeme") else None
        return self.run(names, name=method, project=project, width=width, steps=None)
