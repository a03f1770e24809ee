"""Corpus centroids spread through WordNet, after LMMS (Loureiro and Jorge, 2019).

A sense's centroid is shrunk towards its synset's, that towards its hypernyms', and those
towards the lexicographer file's, so every sense gets a vector.
"""

import numpy as np

from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.links import sum_by
from metasense.trainer.sources.source import Source

READS = Reads.USES


def _shrink(means: np.ndarray, counts: np.ndarray, towards: np.ndarray) -> np.ndarray:
    trust = (counts / (counts + 1))[:, None]
    return np.asarray(towards + trust * (means - towards))


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    centroids, counts = inputs.by_synset(totals)
    seen = (counts > 0).astype(np.float32)
    files = np.array([synset.lexicographer_file for synset in inputs.wordnet.synsets])
    file_sizes = np.maximum(np.bincount(files, seen), 1).astype(np.float32)
    backoff = (sum_by(files, len(file_sizes), centroids) / file_sizes[:, None])[files]
    parents = inputs.hypernyms @ seen
    above = (inputs.hypernyms @ centroids) / np.maximum(parents, 1)[:, None]
    synsets = _shrink(centroids, counts, _shrink(above, parents, backoff))
    means = totals.sums / totals.counts[:, None]
    senses = _shrink(means, totals.counts, synsets[inputs.synset_of_row[totals.rows]])
    index = inputs.synset_of_row.copy()
    index[totals.rows] = len(synsets) + np.arange(len(senses))
    return Source(settings.label, np.concatenate([synsets, senses]), index)
