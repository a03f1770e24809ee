"""Published sense vectors, such as LMMS, ARES, SensEmBERT or DeConf."""

from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = False


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    """Files are read before anything else, so that a bad one is refused at once."""
    return materials.files[settings.label]
