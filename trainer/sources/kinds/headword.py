"""The serving encoder's vector of the lemma in "lemmas: definition", for ambiguous senses."""

from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

READS = Reads.DEFINITIONS


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    rows, vectors = inputs.headwords
    return Source.of_rows(settings.label, rows, vectors[:, 0], len(inputs.synset_of_row))
