"""What a synset's relatives mean: the mean of its graph neighbours' gloss vectors."""

import numpy as np

from metasense.store.heads import unit
from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = False


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    means = materials.neighbours @ materials.meanings(settings.encoder, settings.revision)
    linked = means.any(axis=1)
    places = np.where(linked, np.cumsum(linked) - 1, -1)
    return Source(settings.label, unit(means[linked]), places[materials.synset_of_row])
