"""Encode WordNet's definitions, which are all that is known of most senses."""

import re
from collections.abc import Sequence

import numpy as np

from metasense.store.arrays import unit
from metasense.store.lang.prose import PlainText
from metasense.store.lang.spelling import with_plain_characters
from metasense.store.senses.wordnet import WordNet
from metasense.trainer.data.encoding_cache import CachedEncoder

_TEXTS_IN_A_SHARD = 1000
_MOST_PIECES = 128

_SpannedText = tuple[str, list[tuple[int, int]]]


#: The bundled space's definitions were spaced so, and a glossary's must be read as those were.
_SPACING = [
    (re.compile(r"""``|''|\""""), lambda _: ' " '),
    (re.compile(r"[(\[](?=\w)"), lambda bracket: f"{bracket[0]} "),
    (re.compile(r"(?<= ) +|^ +"), lambda _: ""),
    (re.compile(r" (?=(?:[,.;:?!)%]+|n't|'(?:s|ll|d|re|ve|m))(?![\w-]))"), lambda _: ""),
]


def _respelled(definition: str) -> PlainText:
    plain = with_plain_characters(PlainText.of(definition))
    for pattern, rewrite in _SPACING:
        plain = plain.rewritten(pattern, rewrite)
    return plain


def _pool(cache: CachedEncoder, texts: Sequence[_SpannedText], label: str) -> np.ndarray:
    """One vector for each span of each text."""

    def shard(first: int) -> np.ndarray:
        windows, ranges = [], []
        for text, spans in texts[first : first + _TEXTS_IN_A_SHARD]:
            pieces = cache.encoder.cutter.cut(_respelled(text))
            covering = pieces.covering(np.array(spans))
            windows.append(pieces.ids[: max(_MOST_PIECES, covering[:, 0].max() + 1)])
            ranges.append(covering)
        return cache.pooled(windows, ranges)

    return np.concatenate(list(cache.map(shard, range(0, len(texts), _TEXTS_IN_A_SHARD), label)))


def meaning_vectors(wordnet: WordNet, cache: CachedEncoder) -> np.ndarray:
    """A sentence encoder's vector of each synset: (synsets, width).

    Only lemmas with a single sense stand before the definition. An ambiguous one would draw
    the river's bank towards every definition that spells "bank".
    """
    inventory = wordnet.inventory
    texts = []
    for synset in wordnet.synsets:
        rows = inventory.synset_to_rows[synset.id]
        plain = [row for row in rows if len(inventory.senses(inventory.lemmas[row])) == 1]
        names = ", ".join(inventory.forms[row].replace("_", " ") for row in plain[:2])
        text = f"{names}: {synset.definition}" if names else synset.definition
        texts.append((text, [(0, len(text))]))
    return unit(_pool(cache, texts, "Encoding definitions"))


def headword_vectors(wordnet: WordNet, cache: CachedEncoder) -> tuple[np.ndarray, np.ndarray]:
    """The serving encoder's reading of "lemmas: definition", for synsets with a rival sense.

    Returns the senses' rows, and (senses, 2, width): pooled at the sense's own lemma, and over
    the definition.
    """
    inventory = wordnet.inventory
    texts, covered = [], []
    picks: list[tuple[int, int]] = []
    count = 0
    for synset in wordnet.synsets:
        rows = inventory.synset_to_rows[synset.id]
        pos = inventory.parts_of_speech[rows[0]]
        alone = all(len(inventory.senses(inventory.lemmas[row], pos)) == 1 for row in rows)
        if alone and not inventory.is_own(rows[0]):
            continue
        text, spans = "to " if pos == "verb" else "", []
        for row in rows:
            spans.append((len(text), len(text) + len(inventory.forms[row])))
            text += inventory.forms[row].replace("_", " ") + (": " if row == rows[-1] else ", ")
        spans.append((len(text), len(text) + len(synset.definition)))
        texts.append((f"{text}{synset.definition}.", spans))
        covered.extend(rows)
        picks.extend((count + at, count + len(rows)) for at in range(len(rows)))
        count += len(spans)
    return np.array(covered, np.int64), _pool(cache, texts, "Encoding headwords")[np.array(picks)]
