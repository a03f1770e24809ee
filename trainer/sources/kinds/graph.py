"""How a synset's relatives are used: their corpus centroids, diffused two hops over WordNet."""

import numpy as np

from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

READS = Reads.USES | Reads.RELATIVES


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    centroids, counts = inputs.by_synset(totals)
    centroids *= (counts / (counts + 1))[:, None]
    near = inputs.neighbours @ centroids
    diffused = near + inputs.neighbours @ near
    reached = diffused.any(axis=1)
    places = np.where(reached, np.cumsum(reached) - 1, -1)
    return Source(settings.label, diffused[reached], places[inputs.synset_of_row])
