"""Build a recipe's sources from tagged uses, for the whole corpus or without one fold."""

import importlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from metasense.store.lexicon import Lexicon
from metasense.trainer.materials import Evidence, Materials
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.source import Basis, Source
from metasense.trainer.task import Knowledge, Supervision
from metasense.trainer.uses import Uses


class KnowledgeBuilder:
    """The first call fixes each source's basis, so that later ones give comparable vectors."""

    def __init__(self, materials: Materials, settings: Sequence[SourceSettings]) -> None:
        self._materials = materials
        self._settings = settings
        self._kinds = [
            importlib.import_module(f"metasense.trainer.sources.{source.kind}") for source in settings
        ]
        self._fixed: dict[str, Source] = {}
        self.bases: dict[str, Basis] = {}

    def __call__(self, uses: Uses, chosen: np.ndarray | slice = slice(None)) -> Knowledge:  # noqa: B008
        gold = uses.gold[chosen]
        evidence = Evidence.of(gold, uses.contexts.word[chosen])
        sources = []
        for settings, kind in zip(self._settings, self._kinds, strict=True):
            if (source := self._fixed.get(settings.label)) is None:
                raw = kind.build(self._materials, settings, evidence)
                if settings.label not in self.bases:
                    self.bases[settings.label] = Basis.of(raw.vectors, settings.width or raw.width)
                source = self.bases[settings.label](raw)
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
        columns = np.log1p(counts), counts > 0, np.log1p(by_synonyms), np.log1p(sizes)[synset_of_row]
        return np.column_stack(columns).astype(np.float32)

    def supervision(self, uses: Uses, lexicon: Lexicon, folds: int) -> Supervision:
        """A centroid holds the very use that it should match, so each fold gets its own."""
        candidates, right = uses.candidates(lexicon, pooled=True)
        fold = np.array([use.group % folds for use in uses.items])
        without_fold = []
        for left_out in tqdm(range(folds), "Cross-fitting"):
            knowledge = self(uses, fold != left_out)
            needed = np.unique(candidates.rows[fold[candidates.owners] == left_out])
            sources = [
                source if source.name in self._fixed else source.only(needed)
                for source in knowledge.sources
            ]
            without_fold.append(replace(knowledge, sources=sources))
        lemma_of_row = np.unique(lexicon.inventory.lemmas, return_inverse=True)[1]
        axes = self.bases[self._settings[0].label].axes if self._kinds[0].FROM_CORPUS else None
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
