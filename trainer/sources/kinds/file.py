"""Published sense vectors, such as LMMS, ARES, SensEmBERT or DeConf."""

from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

READS = Reads.FILE


def build(inputs: SourceInputs, settings: SourceSettings, totals: SenseTotals) -> Source:
    """Files are read before anything else, so that a bad one is refused at once."""
    return inputs.files[settings.label]
