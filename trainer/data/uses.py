"""Tagged uses of words, with their context vectors and candidate senses."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metasense.store.io.raganato import CorpusToken, Document
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.encode import Contexts
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.examples import tagged_examples

_STAND_INS_FOR_NAMES = frozenset({"person", "group", "location"})


@dataclass(frozen=True)
class Use:
    """One occurrence of a word, with the senses that it is tagged with."""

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

    def candidates(
        self, lexicon: Lexicon, covered: np.ndarray, *, pooled: bool
    ) -> tuple[Candidates, np.ndarray]:
        """The gold lemma's covered senses, and which are right. `pooled` adds other lemmas'."""
        inventory = lexicon.inventory
        rows = []
        for use in self.items:
            pos = inventory.parts_of_speech[use.gold[0]]
            senses = inventory.senses(inventory.lemmas[use.gold[0]], pos)
            others = lexicon.candidates(use.word) if pooled else ()
            senses += [row for row in others if inventory.parts_of_speech[row] == pos]
            rows.append([row for row in dict.fromkeys(senses) if covered[row]])
        right = [row in use.gold for use, own in zip(self.items, rows, strict=True) for row in own]
        words = [use.word for use in self.items]
        return Candidates.of(inventory, words, rows), np.array(right, bool)


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode())


def is_name(document: Document, token: CorpusToken) -> bool:
    """SemCor tags a name as the noun "person", "group" or "location"."""
    written = document.text[token.start : token.end].lower()
    return token.lemma in _STAND_INS_FOR_NAMES and not written.startswith(token.lemma)


def corpus_uses(
    documents: Sequence[Document], encoder: CorpusEncoder, label: str, *, names: bool = False
) -> Uses:
    """The documents' tagged words, without keys that the inventory lacks."""
    row_of = encoder.lexicon.inventory.key_to_row

    def read(index: int) -> Uses | None:
        document, items, spans = documents[index], [], []
        for token in document.tagged:
            gold = tuple(row_of[key] for key in token.keys if key in row_of)
            if gold and (names or not is_name(document, token)):
                items.append(Use(document.text[token.start : token.end], gold, index, id=token.id))
                spans.append((token.start, token.end))
        return Uses(items, encoder.document(document, spans)) if items else None

    parts = [part for part in encoder.cache.map(read, range(len(documents)), label) if part]
    items = [use for part in parts for use in part.items]
    return Uses(items, Contexts.join([part.contexts for part in parts]))


def example_uses(wordnet: WordNet, encoder: CorpusEncoder, held_out: Collection[str]) -> Uses:
    examples = list(tagged_examples(wordnet, encoder.lexicon, held_out))
    items = [
        Use(text[slice(*span)], (row,), stable_hash(text), True) for text, span, row in examples
    ]
    texts, spans = [text for text, _, _ in examples], [[span] for _, span, _ in examples]
    return Uses(items, encoder.sentences(texts, spans, "Encoding examples"))


def tags_every_class(document: Document) -> bool:
    """Half of SemCor tags only verbs. Its other words are unlabelled, not senseless."""
    tagged = document.tagged
    return sum(token.tag == "VERB" for token in tagged) < 0.9 * len(tagged)
