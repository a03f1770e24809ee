"""A sentence encoder's vector of each synset's definition."""

from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = False


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    meanings = materials.meanings(settings.encoder, settings.revision)
    return Source(settings.label, meanings, materials.synset_of_row)
