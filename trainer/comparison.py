"""The paper's four tables, for the sources of a recipe."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.errors import InputError
from metasense.store.files import check_writable, replacing
from metasense.trainer import plots, wic_head
from metasense.trainer.bias import bias_table
from metasense.trainer.datasets import Datasets
from metasense.trainer.development import Scored
from metasense.trainer.evaluation.measures import paired_p_value, percent
from metasense.trainer.evaluation.tables import Table, report
from metasense.trainer.evaluation.wsd import by_set
from metasense.trainer.knowledge import KnowledgeBuilder
from metasense.trainer.merging import merge_once
from metasense.trainer.preparation import Places, prepare
from metasense.trainer.recipe import CorpusSettings, Recipe
from metasense.trainer.task import Knowledge, Merger, Task
from metasense.trainer.training import calibrate, make_task
from metasense.trainer.uses import corpus_uses, standardised

logger = logging.getLogger("metasense")
_BASELINES = ("avg", "conc", "svd", "aeme")


@dataclass(frozen=True)
class Outcome:
    merger: Merger
    development: float
    #: For each word of ALL, the key chosen and whether it is right; then the same for WiC test.
    keys: list[str]
    wsd: np.ndarray
    wic: np.ndarray


class Bench:
    """Merges some of the sources in some way, and scores the result. Each way runs once."""

    def __init__(self, recipe: Recipe, corpus: CorpusSettings, places: Places, device: str) -> None:
        datasets = Datasets(places.data)
        documents, self._wic = datasets.corpus("ALL").read(), datasets.wic()
        self._recipe, self._corpus, self._device = recipe, corpus, device
        self.prepared = prepared = prepare(recipe, corpus, places, device)
        test = corpus_uses(documents, prepared.lexicon, prepared.reader, "Encoding ALL", names=True)
        self._test = standardised(prepared.standardiser, test)
        self.ids = [use.id for use in test.items]
        builder = KnowledgeBuilder(prepared.materials, recipe.sources)
        self.knowledge = builder(prepared.training)
        self._supervision = builder.supervision(prepared.training, prepared.lexicon, corpus.folds)
        self._tasks: dict[tuple[str, ...], Task] = {}
        self._outcomes: dict[object, Outcome] = {}

    def _task(self, names: tuple[str, ...]) -> Task:
        def only(knowledge: Knowledge) -> Knowledge:
            return replace(knowledge, sources=[s for s in knowledge.sources if s.name in names])

        if names not in self._tasks:
            whole = self._supervision
            supervision = replace(
                whole,
                without_fold=lambda: list(map(only, whole.without_fold())),
                first_axes=whole.first_axes if self.knowledge.sources[0].name in names else None,
            )
            task = make_task(self._recipe, only(self.knowledge), self._device)
            # Only the latest is kept, since each holds its PIP sums.
            self._tasks = {names: replace(task, supervision=supervision)}
        return self._tasks[names]

    def run(self, names: Sequence[str], **changes: Any) -> Outcome:
        settings = self._recipe.method.model_copy(update=changes)
        if (key := (tuple(names), settings)) not in self._outcomes:
            logger.info("Merging %s with %s", " + ".join(names), changes)
            task, prepared = replace(self._task(key[0]), settings=settings), self.prepared
            merger = merge_once(task)
            fitted = calibrate(prepared, self._corpus, task.knowledge, merger, task.seed)
            score = partial(
                Scored.of, lexicon=prepared.lexicon, vectors=fitted.vectors, head=fitted.context
            )
            test, keys = score(self._test), prepared.lexicon.inventory.keys
            pairs = wic_head.PairMaker(prepared, fitted.vectors, fitted.context).from_wic(
                self._wic, "test"
            )
            self._outcomes[key] = Outcome(
                merger,
                percent(score(prepared.development).correct) or 0.0,
                [keys[row] for row in test.candidates.rows[test.best]],
                test.correct,
                wic_head.correct(fitted.wic, pairs),
            )
        return self._outcomes[key]

    def best(self, names: Sequence[str], method: str) -> Outcome:
        """A baseline with or without the least-squares projection, whichever suits development."""
        options = [self.baseline(names, method, project) for project in (False, True)]
        return max(options, key=lambda outcome: outcome.development)

    def baseline(self, names: Sequence[str], method: str, project: bool) -> Outcome:
        # AVG and CONC keep their own widths, and AEME its own number of steps.
        width = self._recipe.method.width if method in ("svd", "aeme") else None
        return self.run(names, name=method, project=project, width=width, steps=None)


def _short(outcome: Outcome) -> str:
    return f"{percent(outcome.wsd)} / {percent(outcome.wic)}"


def _p(first: Outcome, second: Outcome) -> str:
    return (
        f"{paired_p_value(first.wsd, second.wsd):.3f} / {paired_p_value(first.wic, second.wic):.3f}"
    )


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial_file:
        partial_file.write_text(text, "utf-8")


def _write_answers(folder: Path, ids: Sequence[str], systems: Mapping[str, Outcome]) -> None:
    for number, (name, outcome) in enumerate(systems.items(), 1):
        lines = (f"{instance} {key}\n" for instance, key in zip(ids, outcome.keys, strict=True))
        _write(
            folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9]+', '-', name)}.key.txt", "".join(lines)
        )


def compare(recipe: Recipe, places: Places, device: str, out: Path) -> str:
    """Write the tables, plots and answer files into the folder `out`, and return the Markdown."""
    if recipe.corpus is None:
        raise InputError("Comparing needs a corpus. Add --corpus semcor, or a [corpus] table.")
    check_writable(out / "comparison.md")
    bench = Bench(recipe, recipe.corpus, places, device)
    names = [source.label for source in recipe.sources]
    npms = partial(bench.run, name="npms", context_loss="cosine")
    by_alpha = {
        alpha: npms(names, alpha=alpha) for alpha in sorted({0.0, *recipe.method.alphas, 1.0})
    }
    alpha = max(recipe.method.alphas, key=lambda alpha: by_alpha[alpha].development)
    both = by_alpha[alpha]
    merged = {method.upper(): bench.best(names, method) for method in _BASELINES} | {"NPMS": both}
    if recipe.method.context_loss == "ranking":
        merged["NPMS, ranking loss"] = bench.run(
            names, name="npms", alpha=min(recipe.method.alphas)
        )
    systems = {f"{name} alone": bench.best([name], "avg") for name in names} | merged
    pairs = {
        " + ".join(pair): (bench.best(pair, "avg"), npms(pair, alpha=alpha))
        for pair in combinations(names, 2)
    }
    tables: dict[str, Table] = {
        "Sources and methods": {
            name: by_set(bench.ids, outcome.wsd)
            | {"WiC": percent(outcome.wic), "p against NPMS": _p(outcome, both)}
            for name, outcome in systems.items()
        },
        "Pairs (ALL / WiC)": {
            name: {"AVG": _short(average), "NPMS": _short(learned), "p": _p(average, learned)}
            for name, (average, learned) in pairs.items()
        },
        "Projection (ALL / WiC)": {
            method.upper(): {
                "with": _short(bench.baseline(names, method, True)),
                "without": _short(bench.baseline(names, method, False)),
            }
            for method in _BASELINES
        },
        "Losses (ALL / WiC)": {
            name: {"scores": _short(outcome), "p against both": _p(outcome, both)}
            for name, outcome in [
                ("PIP alone", by_alpha[1.0]),
                ("context alone", by_alpha[0.0]),
                (f"both, alpha {alpha}", both),
            ]
        },
    }
    if sssb := bench.prepared.bias_examples:
        sources = bench.knowledge.sources
        inventory = bench.prepared.lexicon.inventory
        tables["Bias: effect size towards"] = bias_table(
            sssb, inventory, sources, {"NPMS": partial(both.merger.embed, sources)}
        )
    curves = {
        a: {"development": o.development, "ALL": percent(o.wsd) or 0.0} for a, o in by_alpha.items()
    }
    _write(out / "comparison.md", report(tables))
    _write(
        out / "comparison.json",
        json.dumps({"tables": tables, "alpha": curves, "losses": both.merger.history}, indent=1),
    )
    _write_answers(out / "answers", bench.ids, systems)
    plots.plot_losses(both.merger.history, out / "losses.png")
    plots.plot_alpha(curves, out / "alpha.png")
    return report(tables)
