"""The serving encoder's mean over the definition, for ambiguous senses."""

from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Source

FROM_CORPUS = False


def build(materials: Materials, settings: SourceSettings, evidence: Evidence) -> Source:
    rows, vectors = materials.headwords
    return Source.of_rows(settings.label, rows, vectors[:, 1], len(materials.synset_of_row))
