"""Give vectors to senses that a store never saw, through that store's projections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from metasense.store.arrays import unit
from metasense.store.errors import ResourceError
from metasense.store.format.contents import Store
from metasense.store.format.storage import BUNDLED_SPACE, read_store
from metasense.store.pipeline.reader import Reader
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.building import kind_of
from metasense.trainer.sources.inputs import Reads, SenseTotals, SourceInputs
from metasense.trainer.sources.source import Source

#: Chosen on pairs of senses in MASC, other than those of the benchmark.
_APART = 3.0


def set_apart(vectors: np.ndarray, senses: Inventory, queries: Sequence[np.ndarray]) -> np.ndarray:
    """Move a word's new senses along what tells their examples' `queries` from each other's.

    What those share is left out, since it would draw the word's other uses too.
    """
    rivals, moved = defaultdict(list), vectors.copy()
    for row, word in enumerate(zip(senses.lemmas, senses.parts_of_speech, strict=True)):
        if len(queries[row]):
            rivals[word].append(row)
    for rows in rivals.values():
        centres = unit(np.stack([queries[row].mean(axis=0) for row in rows]))
        moved[rows] += _APART * (centres - centres.mean(axis=0))
    return unit(moved)


def _reader_of_the_sources(base: Store) -> Reader | None:
    """The projections expect the vectors of the encoder that made the space, and no other's."""
    made_with = base.space.about["recipe"].get("encoder", {}).get("name")
    for reader in base.readers.values():
        if not reader.encoder.own.arrays and reader.encoder.name == made_with:
            return reader
    bundled = read_store(BUNDLED_SPACE)
    return (bundled if bundled.space.id == base.space.id else base).default_reader


class Placer:
    """It uses the kinds of source that need no links in WordNet."""

    def __init__(self, base: Store, senses: WordNet, device: str) -> None:
        written = base.space.about["recipe"]["sources"]
        settings = [SourceSettings(**table) for table in written if "path" not in table]
        self._settings = [s for s in settings if Reads.RELATIVES not in kind_of(s).READS]
        reader = _reader_of_the_sources(base)
        if reader is None or not self._reading(Reads.DEFINITIONS):
            raise ResourceError(
                "That store has no source that reads definitions. Use the bundled one."
            )
        self._space, self._senses, self.reader = base.space, senses, reader
        self.encoder = CorpusEncoder.of(reader, senses.inventory, device)
        self._inputs = SourceInputs(senses, self.encoder.cache, device, reader.standardiser)

    def _reading(self, what: Reads) -> list[SourceSettings]:
        return [settings for settings in self._settings if what in kind_of(settings).READS]

    def from_definitions(self) -> list[Source]:
        no_uses = SenseTotals(*np.empty((3, 0)))
        return [
            kind_of(s).build(self._inputs, s, no_uses) for s in self._reading(Reads.DEFINITIONS)
        ]

    def from_examples(self, rows: np.ndarray, words: np.ndarray) -> list[Source]:
        """Each example's sense, and its word's vector from this placer's encoder."""
        if not len(rows):
            return []
        totals = SenseTotals.of(rows, words)
        means = totals.sums / totals.counts[:, None]
        return [
            Source.of_rows(settings.label, totals.rows, means, len(self._senses.inventory))
            for settings in self._reading(Reads.USES)
        ]

    def project(self, sources: Sequence[Source]) -> np.ndarray:
        senses = np.arange(len(sources[0].index))
        total = np.zeros((len(senses), self._space.vectors.width), np.float32)
        for source in sources:
            record = self._space.sources[source.name]
            projected = unit(source.vectors - record.centre) @ record.projection.astype(np.float32)
            total += replace(source, vectors=projected).rows(senses)
        return unit(total)
