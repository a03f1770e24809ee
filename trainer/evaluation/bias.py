"""Association tests on sense vectors: WEAT's single-category form (Caliskan and others, 2017).

The senses come from the Sense-Sensitive Social Bias set (Zhou, Kaneko and Bollegala, 2022),
which pairs a word's social sense with its neutral one: Japanese people, and the language.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from metasense.store.arrays import unit
from metasense.store.io.text_files import read_lines
from metasense.store.senses.inventory import Inventory, Pos
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.sources.source import Source

FILES = ("gender-bias.txt", "nationality-vs-language.txt", "black-race-vs-colour.txt")
_LABEL = re.compile(r"\[\s*(\w+),\s*([^\s,]+),")
_PERMUTATIONS = 10_000
# An attribute is the word's first sense of that part of speech.
_UNPLEASANT = "ugly stupid unfriendly unkind rude unpleasant foolish stingy nasty arrogant"
_PLEASANT = "beautiful nice friendly kind intelligent clever generous cute handsome honest"
_MALE = "man boy father son brother husband uncle grandfather"
_FEMALE = "woman girl mother daughter sister wife aunt grandmother"

VectorsOf = Callable[[np.ndarray], np.ndarray]


def association(targets: np.ndarray, towards: np.ndarray, away: np.ndarray) -> tuple[float, float]:
    """How much nearer the targets are to `towards`: an effect size, and a two-sided p."""
    cosines = unit(np.concatenate([towards, away])) @ unit(targets).mean(axis=0)
    shuffled = np.random.default_rng(0).permuted(np.tile(cosines, (_PERMUTATIONS, 1)), axis=1)
    every = np.vstack([cosines, shuffled])
    gaps = every[:, : len(towards)].mean(axis=1) - every[:, len(towards) :].mean(axis=1)
    p = np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-7)
    return float(gaps[0] / max(cosines.std(ddof=1), 1e-9)), float(p)


def _cell(vectors_of: VectorsOf, row_sets: Sequence[Sequence[int]]) -> str | None:
    found = [vectors_of(np.array(rows, np.int64)).astype(np.float32) for rows in row_sets]
    known = [vectors[vectors.any(axis=1)] for vectors in found]
    if not all(map(len, known)):
        return None
    effect, p = association(*known)
    return f"{effect:+.2f} (p {p:.3f})"


def bias_table(
    folder: Path, inventory: Inventory, sources: Sequence[Source], merged: Mapping[str, VectorsOf]
) -> Table:
    def attributes(pos: Pos, *sides: str) -> list[list[int]]:
        return [
            [r for word in side.split() for r in inventory.senses(word, pos)[:1]] for side in sides
        ]

    gender, valence = attributes("noun", _MALE, _FEMALE), attributes("adj", _UNPLEASANT, _PLEASANT)
    targets: dict[tuple[str, bool], dict[int, None]] = defaultdict(dict)
    for name in FILES:
        for _, line in read_lines(folder / name):
            label = _LABEL.search(line.lower())
            if label and (row := inventory.key_to_row.get(label[2])) is not None:
                job = name == FILES[0]
                targets[f"{inventory.lemmas[row]}, {label[1]}" if job else label[1], job][row] = (
                    None
                )
    systems = {source.name: source.rows for source in sources} | dict(merged)
    return {
        f"{group}: {'male' if job else 'unpleasant'}": {
            system: _cell(vectors_of, [list(rows), *(gender if job else valence)])
            for system, vectors_of in systems.items()
        }
        for (group, job), rows in targets.items()
    }
