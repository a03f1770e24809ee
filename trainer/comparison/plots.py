"""The plots of `metasense compare`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from metasense.store.io.files import replacing


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as partial:
        figure.savefig(partial, format="png", dpi=120)


def plot_losses(history: Mapping[str, Sequence[float]], path: Path) -> None:
    figure = Figure((4 * len(history), 3), layout="constrained")
    for number, (name, values) in enumerate(history.items(), 1):
        figure.add_subplot(1, len(history), number, xlabel="step", ylabel=f"{name} loss").plot(
            values
        )
    _save(figure, path)


def plot_alpha(scores: Mapping[float, Mapping[str, float]], path: Path) -> None:
    figure = Figure((5, 3), layout="constrained")
    axes = figure.add_subplot(xlabel="alpha (weight of the PIP loss)", ylabel="F1")
    for name in next(iter(scores.values())):
        axes.plot(list(scores), [row[name] for row in scores.values()], marker="o", label=name)
    axes.legend()
    _save(figure, path)
