"""What a synset's relatives mean: the mean of its graph neighbours' meaning vectors."""

import numpy as np

from metasense.store.arrays import unit
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

READS = Reads.DEFINITIONS | Reads.SENTENCE_ENCODER | Reads.RELATIVES


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    means = inputs.neighbours @ inputs.meanings(settings.encoder, settings.revision)
    linked = means.any(axis=1)
    places = np.where(linked, np.cumsum(linked) - 1, -1)
    return Source(settings.label, unit(means[linked]), places[inputs.synset_of_row])
