"""Corpus centroids spread through WordNet, after LMMS (Loureiro and Jorge, 2019).

A sense's centroid is shrunk towards its synset's, that towards its hypernyms', and those
towards the lexicographer file's, so every sense gets a vector.
"""

import numpy as np

from metasense.trainer.graph import sum_by
from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = True


def _shrink(means: np.ndarray, counts: np.ndarray, towards: np.ndarray) -> np.ndarray:
    trust = (counts / (counts + 1))[:, None]
    return np.asarray(towards + trust * (means - towards))


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    centroids, counts = materials.by_synset(evidence)
    seen = (counts > 0).astype(np.float32)
    files = np.array([synset.lexicographer_file for synset in materials.wordnet.synsets])
    file_sizes = np.maximum(np.bincount(files, seen), 1).astype(np.float32)
    backoff = (sum_by(files, len(file_sizes), centroids) / file_sizes[:, None])[files]
    parents = materials.hypernyms @ seen
    above = (materials.hypernyms @ centroids) / np.maximum(parents, 1)[:, None]
    synsets = _shrink(centroids, counts, _shrink(above, parents, backoff))
    means = evidence.sums / evidence.counts[:, None]
    senses = _shrink(means, evidence.counts, synsets[materials.synset_of_row[evidence.rows]])
    index = materials.synset_of_row.copy()
    index[evidence.rows] = len(synsets) + np.arange(len(senses))
    return Source(settings.label, np.concatenate([synsets, senses]), index)
