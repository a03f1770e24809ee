"""What a wordnet says of the words around a word. The encoder knows rare ones poorly."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from metasense.store.arrays import unit
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.vectors import SenseVectors
from metasense.store.text.prose import Offsets, Prose

#: Against the query's 1. Chosen on Italian, Albanian, Bulgarian and Japanese.
_WEIGHT = 0.6
_TOKENS_EACH_WAY = 8
#: In UTF-8, so that one Chinese character is enough. Shorter words are mostly grammar.
_LEAST_BYTES = 3
_REMEMBERED_WORDS = 5_000


class Company:
    def __init__(self, lexicon: Lexicon, vectors: SenseVectors) -> None:
        self._lexicon, self._vectors = lexicon, vectors
        self._meaning = lru_cache(_REMEMBERED_WORDS)(self._mean_of_senses)

    def _mean_of_senses(self, form: str) -> np.ndarray:
        rows = self._lexicon.candidates(form) if len(form.encode()) >= _LEAST_BYTES else ()
        return unit(self._vectors[np.array(rows, np.int64)].sum(axis=0))

    def __call__(self, prose: Prose, spans: Sequence[Offsets]) -> np.ndarray:
        """For each span, a vector towards the senses of the tokens near it in its sentence."""
        tokens, found = prose.tokens, np.zeros((len(spans), self._vectors.width), np.float32)
        starts, ends = [token.start for token in tokens], [token.end for token in tokens]
        sentences = [*np.searchsorted(starts, prose.sentence_starts).tolist(), len(tokens)]
        for total, (start, end) in zip(found, spans, strict=True):
            first, after = bisect_right(ends, start), bisect_left(starts, end)
            following = min(bisect_right(sentences, first), len(sentences) - 1)
            before = range(first - 1, sentences[following - 1] - 1, -1)
            for side in (before, range(after, sentences[following])):
                for distance, at in enumerate(side[:_TOKENS_EACH_WAY], 1):
                    total += self._meaning(tokens[at].form) / distance**0.5
        return np.asarray(_WEIGHT * unit(found))
