"""Build a recipe's sources from tagged uses, for the whole corpus or without one fold."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np

from metasense.store.arrays import unit
from metasense.trainer.data.uses import Uses
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Basis, Source

PRIOR_FEATURES = 5


@dataclass(frozen=True)
class SenseFeatures:
    """What some tagged uses and WordNet tell of the senses."""

    sources: Sequence[Source]
    #: (senses, PRIOR_FEATURES), starting with log(1 + the corpus's count of the sense).
    prior_features: np.ndarray

    @property
    def covered(self) -> np.ndarray:
        return np.asarray(np.any([source.index >= 0 for source in self.sources], axis=0))


def kind_of(settings: SourceSettings) -> ModuleType:
    return importlib.import_module(f"{__package__}.kinds.{settings.kind}")


def narrowed(source: Source, settings: SourceSettings, bases: dict[str, Basis]) -> Source:
    """The source with unit rows, in the basis that its `width` asks for, which `bases` keeps."""
    if settings.width is None:
        return source if settings.path else replace(source, vectors=unit(source.vectors))
    if source.name not in bases:
        bases[source.name] = Basis.of(source.vectors, settings.width)
    return bases[source.name](source)


class SourceBuilder:
    """The first call fixes each source's basis, so that later ones give comparable vectors."""

    def __init__(self, inputs: SourceInputs, settings: Sequence[SourceSettings]) -> None:
        self._materials = inputs
        self.inventory = inputs.wordnet.inventory
        self._settings = settings
        self._kinds = list(map(kind_of, settings))
        self._fixed: dict[str, Source] = {}
        self.bases: dict[str, Basis] = {}

    def __call__(self, uses: Uses, chosen: np.ndarray | slice = slice(None)) -> SenseFeatures:
        gold = uses.gold[chosen]
        totals = SenseTotals.of(gold, uses.contexts.word[chosen])
        sources = []
        for settings, kind in zip(self._settings, self._kinds, strict=True):
            if (source := self._fixed.get(settings.label)) is None:
                raw = kind.build(self._materials, settings, totals)
                source = narrowed(raw, settings, self.bases)
                if Reads.USES not in kind.READS:
                    self._fixed[settings.label] = source
            sources.append(source)
        return SenseFeatures(sources, self._prior_features(gold[~uses.is_example[chosen]]))

    def needing_only(self, senses: np.ndarray, uses: Uses, chosen: np.ndarray) -> SenseFeatures:
        """As a call gives, but the sources that are built anew keep only these senses."""
        features = self(uses, chosen)
        sources = [s if s.name in self._fixed else s.only(senses) for s in features.sources]
        return replace(features, sources=sources)

    @property
    def first_axes(self) -> np.ndarray | None:
        """Maps a word vector into the first source's space, where that source is made of them."""
        basis = self.bases.get(self._settings[0].label)
        return basis.axes if basis and Reads.USES in self._kinds[0].READS else None

    def _prior_features(self, gold: np.ndarray) -> np.ndarray:
        """WordNet's sense numbers are left out: they were derived from SemCor, and leak it."""
        synset_of_row, synsets = self._materials.synset_of_row, self._materials.wordnet.synsets
        counts = np.bincount(gold, minlength=len(synset_of_row))
        by_synonyms = np.bincount(synset_of_row, counts)[synset_of_row] - counts
        sizes = np.array([(len(synset.links), len(synset.examples)) for synset in synsets])
        columns = (
            np.log1p(counts),
            counts > 0,
            np.log1p(by_synonyms),
            np.log1p(sizes)[synset_of_row],
        )
        return np.column_stack(columns).astype(np.float32)
