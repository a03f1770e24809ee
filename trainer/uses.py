"""Tagged uses of words, with their context vectors and candidate senses."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metasense.store.contexts import Contexts, Passage, Reading
from metasense.store.heads import Standardiser
from metasense.store.lexicon import Lexicon
from metasense.store.raganato import Document, Token
from metasense.store.scoring import Candidates
from metasense.store.text import Span, word_spans
from metasense.store.wordnet import WordNet
from metasense.trainer.encoding_cache import CachedEncoder
from metasense.trainer.examples import usable_examples

_TEXTS_IN_A_PIECE = 500
_ROWS_AT_ONCE = 40_000
_STAND_INS_FOR_NAMES = frozenset({"person", "group", "location"})


@dataclass(frozen=True)
class Use:
    word: str
    gold: tuple[int, ...]
    #: Uses of one group, such as a document, are held back and cross-fitted together.
    group: int
    is_example: bool = False
    id: str = ""


@dataclass(frozen=True)
class Uses:
    items: list[Use]
    contexts: Contexts

    def __len__(self) -> int:
        return len(self.items)

    def __add__(self, other: "Uses") -> "Uses":
        return Uses(self.items + other.items, Contexts.join([self.contexts, other.contexts]))

    @cached_property
    def gold(self) -> np.ndarray:
        """Each use's first gold sense."""
        return np.array([use.gold[0] for use in self.items], np.int64)

    @cached_property
    def is_example(self) -> np.ndarray:
        return np.array([use.is_example for use in self.items], bool)

    def where(self, chosen: Sequence[bool] | np.ndarray) -> "Uses":
        kept = np.flatnonzero(chosen)
        return Uses([self.items[at] for at in kept], self.contexts[kept])

    def candidates(self, lexicon: Lexicon, *, pooled: bool) -> tuple[Candidates, np.ndarray]:
        """The gold lemma's senses, and which are right. `pooled` adds the word's other lemmas."""
        inventory = lexicon.inventory
        rows = []
        for use in self.items:
            pos = inventory.parts_of_speech[use.gold[0]]
            senses = inventory.senses(inventory.lemmas[use.gold[0]], pos)
            others = lexicon.candidates(use.word) if pooled else ()
            senses += [row for row in others if inventory.parts_of_speech[row] == pos]
            rows.append(list(dict.fromkeys(senses)))
        right = [row in use.gold for use, own in zip(self.items, rows, strict=True) for row in own]
        words = [use.word for use in self.items]
        return Candidates.of(inventory, words, rows), np.array(right, bool)


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def is_name(document: Document, token: Token) -> bool:
    """SemCor tags a name as the noun "person", "group" or "location"."""
    written = document.text[token.start : token.end].lower()
    return token.lemma in _STAND_INS_FOR_NAMES and not written.startswith(token.lemma)


def fit_standardiser(contexts: Contexts) -> Standardiser:
    sample = contexts[:: 1 + len(contexts) // _ROWS_AT_ONCE]
    parts = np.stack([sample.word, sample.sentence]).astype(np.float32)
    return Standardiser(parts.mean(axis=1), np.maximum(parts.std(axis=1), 1e-4))


def standardised(standardiser: Standardiser, uses: Uses) -> Uses:
    firsts = range(0, max(1, len(uses)), _ROWS_AT_ONCE)
    parts = [_compact(standardiser(uses.contexts[at : at + _ROWS_AT_ONCE])) for at in firsts]
    return Uses(uses.items, Contexts.join(parts))


def _compact(contexts: Contexts) -> Contexts:
    parts = contexts.word, contexts.sentence
    return Contexts(*(part.astype(np.float16) for part in parts))


@dataclass(frozen=True)
class Reader:
    """Reads training texts through the cache."""

    cache: CachedEncoder
    reading: Reading

    @property
    def _nothing(self) -> Contexts:
        return Contexts(*np.empty((2, 0, self.cache.encoder.width), np.float16))

    def document(self, document: Document, spans: Sequence[Span]) -> Contexts:
        cutter, starts = self.cache.encoder.cutter, document.sentence_starts
        return self._read([Passage(cutter, self.reading, document.text, spans, starts)], [spans])

    def sentences(
        self, texts: Sequence[str], spans: Sequence[Sequence[Span]], label: str
    ) -> Contexts:
        cutter = self.cache.encoder.cutter

        def piece(first: int) -> Contexts:
            some = range(first, min(len(texts), first + _TEXTS_IN_A_PIECE))
            passages = [Passage(cutter, self.reading, texts[at], spans[at], [0]) for at in some]
            return self._read(passages, [spans[at] for at in some])

        firsts = range(0, len(texts), _TEXTS_IN_A_PIECE)
        return Contexts.join([self._nothing, *self.cache.map(piece, firsts, label)])

    def _read(self, passages: Sequence[Passage], spans: Sequence[Sequence[Span]]) -> Contexts:
        """Every window is encoded, so that the cache serves any later choice of spans."""
        windows = [passage.ids(window) for passage in passages for window in passage.windows]
        states = iter(self.cache.encode(windows))
        parts = [self._nothing]
        for passage, wanted in zip(passages, spans, strict=True):
            own = [(at, next(states)) for at in range(len(passage.windows))]
            if wanted:
                parts.append(passage.pool(own))
        return _compact(Contexts.join(parts))


def corpus_uses(
    documents: Sequence[Document],
    lexicon: Lexicon,
    reader: Reader,
    label: str,
    *,
    names: bool = False,
) -> Uses:
    """The documents' tagged words, without keys that the inventory lacks."""
    row_of = lexicon.inventory.key_to_row

    def read(index: int) -> Uses | None:
        document, items, spans = documents[index], [], []
        for token in document.tagged:
            gold = tuple(row_of[key] for key in token.keys if key in row_of)
            if gold and (names or not is_name(document, token)):
                items.append(Use(document.text[token.start : token.end], gold, index, id=token.id))
                spans.append((token.start, token.end))
        return Uses(items, reader.document(document, spans)) if items else None

    parts = [part for part in reader.cache.map(read, range(len(documents)), label) if part]
    items = [use for part in parts for use in part.items]
    return Uses(items, Contexts.join([part.contexts for part in parts]))


def example_uses(
    wordnet: WordNet, lexicon: Lexicon, reader: Reader, held_out: Collection[str]
) -> Uses:
    """Each example's longest word or phrase that spells a lemma of the example's synset."""
    examples = usable_examples(wordnet, held_out)
    items, spans = [], []
    for synset, text in examples:
        words = list(word_spans(text))
        matches = [(span, lexicon.candidates(text[slice(*span)])) for span in words]
        for phrase in lexicon.phrases(text, words):
            matches.append(((words[phrase.first][0], words[phrase.last - 1][1]), phrase.rows))
        own = [
            (span, row)
            for span, rows in matches
            for row in rows
            if wordnet.synset_of_row[row] == synset
        ]
        longest = sorted(own, key=lambda match: match[0][0] - match[0][1])[:1]
        spans.append([span for span, _ in longest])
        items += [Use(text[slice(*span)], (row,), stable_hash(text), True) for span, row in longest]
    return Uses(items, reader.sentences([text for _, text in examples], spans, "Encoding examples"))
