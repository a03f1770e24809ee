"""A sentence encoder's vector of each synset's definition."""

from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

READS = Reads.DEFINITIONS | Reads.SENTENCE_ENCODER


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    meanings = inputs.meanings(settings.encoder, settings.revision)
    return Source(settings.label, meanings, inputs.synset_of_row)
