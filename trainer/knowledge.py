"""Build a recipe's sources from tagged uses, for the whole corpus or without one fold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from tqdm import tqdm

from metasense.store.heads import unit
from metasense.store.lexicon import Lexicon
from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings, source_module
from metasense.trainer.source import Basis, Source
from metasense.trainer.task import Knowledge, Supervision
from metasense.trainer.uses import Uses


def narrowed(source: Source, settings: SourceSettings, bases: dict[str, Basis]) -> Source:
    """The source with unit rows, in the basis that its `width` asks for, which `bases` keeps."""
    if settings.width is None:
        return source if settings.path else replace(source, vectors=unit(source.vectors))
    if source.name not in bases:
        bases[source.name] = Basis.of(source.vectors, settings.width)
    return bases[source.name](source)


class KnowledgeBuilder:
    """The first call fixes each source's basis, so that later ones give comparable vectors."""

    def __init__(self, materials: Materials, settings: Sequence[SourceSettings]) -> None:
        self._materials = materials
        self._settings = settings
        self._kinds = list(map(source_module, settings))
        self._fixed: dict[str, Source] = {}
        self.bases: dict[str, Basis] = {}

    def __call__(self, uses: Uses, chosen: np.ndarray | slice = slice(None)) -> Knowledge:
        gold = uses.gold[chosen]
        evidence = Evidence.of(gold, uses.contexts.word[chosen])
        sources = []
        for settings, kind in zip(self._settings, self._kinds, strict=True):
            if (source := self._fixed.get(settings.label)) is None:
                raw = kind.build(self._materials, settings, evidence)
                source = narrowed(raw, settings, self.bases)
                if not kind.FROM_CORPUS:
                    self._fixed[settings.label] = source
            sources.append(source)
        return Knowledge(sources, self._prior_features(gold[~uses.is_example[chosen]]))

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

    def supervision(self, uses: Uses, lexicon: Lexicon, folds: int) -> Supervision:
        """A centroid holds the very use that it should match, so each fold gets its own."""
        candidates, right = uses.candidates(lexicon, pooled=True)
        fold = np.array([use.group % folds for use in uses.items])

        def without(left_out: int) -> Knowledge:
            knowledge = self(uses, fold != left_out)
            needed = np.unique(candidates.rows[fold[candidates.owners] == left_out])
            sources = [s if s.name in self._fixed else s.only(needed) for s in knowledge.sources]
            return replace(knowledge, sources=sources)

        without_fold = cache(lambda: list(map(without, tqdm(range(folds), "Cross-fitting"))))
        lemma_of_row = np.unique(lexicon.inventory.lemmas, return_inverse=True)[1]
        basis = self.bases.get(self._settings[0].label)
        axes = basis.axes if basis and self._kinds[0].FROM_CORPUS else None
        return Supervision(
            uses.contexts,
            uses.gold,
            candidates,
            right,
            uses.is_example,
            fold,
            without_fold,
            lemma_of_row,
            axes,
        )
