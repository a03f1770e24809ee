"""Context vectors of training texts, read as the service reads them, through the cache."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.io.raganato import Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets, Prose
from metasense.store.pipeline.encode import Contexts, Passage, Reading, SpannedText
from metasense.store.pipeline.heads import Standardiser
from metasense.store.pipeline.reader import Reader
from metasense.store.senses.inventory import Inventory
from metasense.trainer.data.encoding_cache import CachedEncoder, open_encoder

_TEXTS_IN_A_SHARD = 500
_ROWS_AT_ONCE = 40_000


def _compact(contexts: Contexts) -> Contexts:
    parts = contexts.word, contexts.sentence
    return Contexts(*(part.astype(np.float16) for part in parts))


def fit_standardiser(contexts: Contexts) -> Standardiser:
    sample = contexts[:: 1 + len(contexts) // _ROWS_AT_ONCE]
    parts = np.stack([sample.word, sample.sentence]).astype(np.float32)
    return Standardiser(parts.mean(axis=1), np.maximum(parts.std(axis=1), 1e-4))


def standardised(standardiser: Standardiser, contexts: Contexts) -> Contexts:
    firsts = range(0, max(1, len(contexts)), _ROWS_AT_ONCE)
    return Contexts.join(
        [_compact(standardiser(contexts[at : at + _ROWS_AT_ONCE])) for at in firsts]
    )


@dataclass(frozen=True)
class CorpusEncoder:
    cache: CachedEncoder
    reading: Reading
    lexicon: Lexicon
    #: None gives the encoder's vectors as they are.
    standardiser: Standardiser | None = None

    @classmethod
    def of(cls, reader: Reader, inventory: Inventory, device: str) -> "CorpusEncoder":
        lexicon = Lexicon(inventory)
        return cls(
            open_encoder(reader.encoder, device), reader.reading, lexicon, reader.standardiser
        )

    @property
    def _nothing(self) -> Contexts:
        return Contexts(*np.empty((2, 0, self.cache.encoder.width), np.float16))

    def document(self, document: Document, spans: Sequence[Offsets]) -> Contexts:
        return self._read([self._passage(document.text, document.sentence_starts, spans)])

    def sentences(
        self, texts: Sequence[str], spans: Sequence[Sequence[Offsets]], label: str
    ) -> Contexts:
        def shard(first: int) -> Contexts:
            some = range(first, min(len(texts), first + _TEXTS_IN_A_SHARD))
            return self._read([self._passage(texts[at], [0], spans[at]) for at in some])

        firsts = range(0, len(texts), _TEXTS_IN_A_SHARD)
        return Contexts.join([self._nothing, *self.cache.map(shard, firsts, label)])

    def texts(self, texts: Iterable[tuple[Prose, Sequence[Offsets]]]) -> Contexts:
        """The sentences are found as in serving. All the texts of one call share a cache file."""
        return self._read([self.passage(prose, spans) for prose, spans in texts])

    def passage(
        self, prose: Prose, spans: Sequence[Offsets], starts: Sequence[int] | None = None
    ) -> Passage:
        prose = prose.showing(spans)
        cutter, starts = self.cache.encoder.cutter, starts or prose.sentence_starts
        return Passage(cutter, self.reading, [SpannedText(prose.plain, starts, spans)])

    def _passage(self, text: str, starts: Sequence[int], spans: Sequence[Offsets]) -> Passage:
        return self.passage(self.lexicon.read(text), spans, starts)

    def _read(self, passages: Sequence[Passage]) -> Contexts:
        """Every window is encoded, so that the cache serves any later choice of spans."""
        windows = [passage.ids(window) for passage in passages for window in passage.windows]
        states = iter(self.cache.encode(windows))
        parts = [self._nothing]
        for passage in passages:
            own = [(at, next(states)) for at in range(len(passage.windows))]
            if len(passage):
                parts.append(passage.pool(own))
        contexts = _compact(Contexts.join(parts))
        return standardised(self.standardiser, contexts) if self.standardiser else contexts
