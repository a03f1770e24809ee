"""The paper's four tables, for the sources of a recipe."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

from metasense.store.io.files import check_apart, check_writable, replacing
from metasense.trainer.comparison import plots
from metasense.trainer.comparison.trials import Outcome, Trials
from metasense.trainer.data.inputs import input_files
from metasense.trainer.data.loading import Places
from metasense.trainer.evaluation.bias import bias_table
from metasense.trainer.evaluation.measures import paired_p_value, percent
from metasense.trainer.evaluation.tables import Table, report
from metasense.trainer.evaluation.wsd import by_set
from metasense.trainer.recipe import Recipe

_BASELINES = ("avg", "conc", "svd", "aeme")
_OUTPUTS = ("comparison.md", "comparison.json", "losses.png", "alpha.png")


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
        lines = (
            f"{instance} {key}\n" for instance, key in zip(ids, outcome.keys, strict=True) if key
        )
        _write(
            folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9]+', '-', name)}.key.txt", "".join(lines)
        )


def compare(recipe: Recipe, places: Places, device: str, out: Path) -> str:
    """Write the tables, plots and answer files into the folder `out`, and return the Markdown."""
    for path in [*(out / name for name in _OUTPUTS), *out.glob("answers/*.key.txt")]:
        check_writable(path)
        # The folder may lie inside --data, where an earlier report is no input.
        check_apart(path, input_files(recipe, replace(places, data=None)))
    trials = Trials(recipe, places, device)
    names = [source.label for source in recipe.sources]
    npms = partial(trials.run, name="npms", context_loss="cosine")
    by_alpha = {
        alpha: npms(names, alpha=alpha) for alpha in sorted({0.0, *recipe.method.alphas, 1.0})
    }
    alpha = max(recipe.method.alphas, key=lambda alpha: by_alpha[alpha].development)
    both = by_alpha[alpha]
    merged = {method.upper(): trials.best(names, method) for method in _BASELINES} | {"NPMS": both}
    if recipe.method.context_loss == "ranking":
        merged["NPMS, ranking loss"] = trials.run(
            names, name="npms", alpha=min(recipe.method.alphas)
        )
    systems = {f"{name} alone": trials.best([name], "avg") for name in names} | merged
    pairs = {
        " + ".join(pair): (trials.best(pair, "avg"), npms(pair, alpha=alpha))
        for pair in combinations(names, 2)
    }
    tables: dict[str, Table] = {
        "Sources and methods": {
            name: by_set(trials.ids, outcome.wsd)
            | {"WiC": percent(outcome.wic), "p against NPMS": _p(outcome, both)}
            for name, outcome in systems.items()
        },
        "Pairs (ALL / WiC)": {
            name: {"AVG": _short(average), "NPMS": _short(learned), "p": _p(average, learned)}
            for name, (average, learned) in pairs.items()
        },
        "Projection (ALL / WiC)": {
            method.upper(): {
                "with": _short(trials.baseline(names, method, True)),
                "without": _short(trials.baseline(names, method, False)),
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
    if sssb := trials.data.bias_examples:
        sources = trials.features.sources
        inventory = trials.data.wordnet.inventory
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
    _write_answers(out / "answers", trials.ids, systems)
    plots.plot_losses(both.merger.history, out / "losses.png")
    plots.plot_alpha(curves, out / "alpha.png")
    return report(tables)
