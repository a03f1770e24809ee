"""Linear algebra that the merging methods share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metasense.store.arrays import unit
from metasense.trainer.merging.supervision import Supervision
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.sources.links import sum_by
from metasense.trainer.sources.source import Source, side_by_side

_SAMPLE = 50_000
#: Keeps least squares stable when the corpus shows fewer senses than there are dimensions.
_RIDGE = 1e-4


def padded_identities(sources: Sequence[Source], width: int | None = None) -> np.ndarray:
    """Stacked projections that add the sources up, padding narrower ones with zeros."""
    width = max(width or 0, *(source.width for source in sources))
    return np.concatenate([np.eye(source.width, width, dtype=np.float32) for source in sources])


def repeating_queries(task: Task, width: int) -> np.ndarray:
    """Q that repeats the word's vector up to `width`, as 2048-wide sources expect."""
    if task.supervision is None:
        return np.empty((0, width), np.float32)
    word_width = task.supervision.contexts.word.shape[1]
    queries = np.zeros((2 * word_width, width), np.float32)
    queries[np.arange(width) % word_width, np.arange(width)] = 1
    return queries


def principal_axes(gram: np.ndarray, width: int) -> np.ndarray:
    return np.ascontiguousarray(np.linalg.eigh(gram)[1][:, ::-1][:, :width], np.float32)


def as_merger(task: Task, projection: np.ndarray, queries: np.ndarray | None = None) -> Merger:
    """Meet the repeated context, and keep the principal axes if the task asks for less width."""
    queries = repeating_queries(task, projection.shape[1]) if queries is None else queries
    if (width := task.settings.width or projection.shape[1]) >= projection.shape[1]:
        return Merger(projection, queries)
    sources = task.features.sources
    had = np.flatnonzero(task.features.covered)
    sample = side_by_side(sources, had[:: 1 + len(had) // _SAMPLE]) @ projection
    axes = principal_axes((sample.T @ sample).astype(np.float64), width)
    return Merger(projection @ axes, queries @ axes)


def projected_onto_contexts(task: Task, merger: Merger) -> Merger:
    """Fit A by least squares so that A m(s) meets the word vectors of the sense's uses."""
    data = task.supervision
    if data is None:
        return merger
    rows, groups, counts = np.unique(data.gold, return_inverse=True, return_counts=True)
    senses = merger.embed(task.features.sources, rows)
    gram = ((senses.T * counts.astype(np.float32)) @ senses).astype(np.float64)
    ridge = _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    onto = np.linalg.solve(gram + ridge, senses.T @ sum_by(groups, len(rows), data.contexts.word))
    projection = merger.projection @ onto.astype(np.float32)
    return replace(
        merger, projection=projection, query_projection=repeating_queries(task, onto.shape[1])
    )


def agreement_with_contexts(source: Source, data: Supervision) -> float:
    """Return the mean cosine of a source's vectors and the word vectors of their senses' uses.

    Both are centred first, since any two vectors of one encoder have a high cosine.
    """
    had = np.flatnonzero(source.index[data.gold] >= 0)
    had = had[:: 1 + len(had) // _SAMPLE]
    if not len(had):
        return 0.0
    senses = source.rows(data.gold[had]).astype(np.float32)
    words = data.contexts.word[had].astype(np.float32)
    words = words[:, np.arange(source.width) % words.shape[1]]
    cosines = np.einsum("ij,ij->i", unit(senses - senses.mean(0)), unit(words - words.mean(0)))
    return float(cosines.mean())
