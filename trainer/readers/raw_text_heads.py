"""Learn from a corpus's tags what raw text does not say: word classes, and multiword lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.io.raganato import CorpusToken, Document
from metasense.store.scoring.heads import (
    COLUMN,
    PhraseHead,
    WordClass,
    WordClassHead,
)
from metasense.store.scoring.phrase_features import phrase_features, phrase_shape
from metasense.store.senses.inventory import PARTS_OF_SPEECH
from metasense.store.senses.lexicon import Lexicon
from metasense.store.text.prose import Offsets
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.uses import is_name, tags_every_class
from metasense.trainer.readers.classifiers import fit_network

NAME, FUNCTION_WORD = COLUMN[WordClass.NAME], COLUMN[WordClass.FUNCTION_WORD]
_OPEN_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_AUXILIARIES = frozenset(
    "be have do can could may might must will would shall should ought get".split()  # noqa: SIM905
)


def _word_class(document: Document, token: CorpusToken, lexicon: Lexicon) -> int | None:
    """None where the corpus does not say."""
    if token.keys:
        if is_name(document, token):
            return NAME
        return _OPEN_TAGS.index(token.tag) if token.tag in _OPEN_TAGS else None
    written = document.text[token.start : token.end]
    if token.tag not in _OPEN_TAGS or token.tag == "ADV":
        return FUNCTION_WORD
    pos = _OPEN_TAGS.index(token.tag)
    inventory = lexicon.inventory
    own = [
        r
        for r in lexicon.candidates(written)
        if inventory.parts_of_speech[r] == PARTS_OF_SPEECH[pos]
    ]
    if token.tag == "VERB" and (not own or any(inventory.lemmas[r] in _AUXILIARIES for r in own)):
        return FUNCTION_WORD
    return pos if written.islower() else None


@dataclass
class _Samples:
    """One document's spans, with what is to be learned of each."""

    classed: list[tuple[Offsets, int]]
    #: A phrase's span, its last word's span, its senses, and whether it is used as one lemma.
    phrases: list[tuple[Offsets, Offsets, tuple[int, ...], bool]]


def _samples(document: Document, lexicon: Lexicon) -> _Samples:
    tokens = lexicon.read(document.text).tokens
    words = [(token.start, token.end) for token in tokens]
    starts = np.array([start for start, _ in words])
    classed = []
    for token in document.tokens:
        inside = words[slice(*np.searchsorted(starts, [token.start, token.end]))]
        if inside and (label := _word_class(document, token, lexicon)) is not None:
            classed.append(((token.start, token.end), label))
            if label == NAME and len(inside) > 1:
                classed += [(span, NAME) for span in inside if document.text[span[0]].isupper()]
    whole = {(token.start, token.end) for token in document.tagged}
    phrases = []
    for phrase in lexicon.phrases(tokens):
        span = phrase.offsets
        phrases.append((span, words[phrase.last - 1], phrase.rows, span in whole))
    return _Samples(classed, phrases)


def _log_odds(joined: int, apart: int) -> float:
    return float(np.log((joined + 0.5) / (apart + 0.5)))


def fit_raw_text_heads(
    documents: Sequence[Document], encoder: CorpusEncoder, seed: int
) -> tuple[WordClassHead, PhraseHead]:
    lexicon = encoder.lexicon
    documents = [document for document in documents if tags_every_class(document)] or documents
    inventory = lexicon.inventory
    samples = [_samples(document, lexicon) for document in documents]
    counts = [Counter((inventory.lemmas[p[2][0]], p[3]) for p in own.phrases) for own in samples]
    totals: Counter[tuple[str, bool]] = Counter()
    for own_counts in counts:
        totals.update(own_counts)

    def read(at: int) -> tuple[np.ndarray, np.ndarray]:
        document, classed, phrases = documents[at], samples[at].classed, samples[at].phrases
        spans = [span for span, _ in classed] + [p[0] for p in phrases] + [p[1] for p in phrases]
        vectors = encoder.document(document, spans).word
        words, whole, last = np.split(vectors, [len(classed), len(classed) + len(phrases)])
        # A document's own counts are left out, as they will be for every text that is served.
        odds = [
            _log_odds(
                *(totals[lemma, joined] - counts[at][lemma, joined] for joined in (True, False))
            )
            for lemma in (inventory.lemmas[p[2][0]] for p in phrases)
        ]
        shapes = [phrase_shape(inventory, document.text[slice(*p[0])], p[2]) for p in phrases]
        return words.astype(np.float16), phrase_features(whole, last, np.array(odds), shapes)

    read_parts = encoder.cache.map(read, range(len(documents)), "Reading word classes")
    words, phrases = (np.concatenate(parts) for parts in zip(*read_parts, strict=True))
    classes = np.array([label for own in samples for _, label in own.classed])
    joined = np.array([phrase[3] for own in samples for phrase in own.phrases])
    log_odds = [_log_odds(totals[lemma, True], totals[lemma, False]) for lemma in inventory.lemmas]
    return (
        WordClassHead(
            fit_network(words, classes, len(COLUMN), 128, seed), tuple(WordClass), 1e-6, 0.7
        ),
        PhraseHead(fit_network(phrases, joined, 2, 32, seed), np.array(log_odds, np.float32), 0.8),
    )
