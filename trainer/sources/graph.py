"""How a synset's relatives are used: their corpus centroids, diffused two hops over WordNet."""

import numpy as np

from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = True


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    centroids, counts = materials.by_synset(evidence)
    centroids *= (counts / (counts + 1))[:, None]
    near = materials.neighbours @ centroids
    diffused = near + materials.neighbours @ near
    reached = diffused.any(axis=1)
    places = np.where(reached, np.cumsum(reached) - 1, -1)
    return Source(settings.label, diffused[reached], places[materials.synset_of_row])
