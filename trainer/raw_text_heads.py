"""Learn from a corpus's tags what raw text does not say: word classes, and multiword lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metasense.store.heads import (
    FUNCTION_WORD,
    NAME,
    WORD_CLASSES,
    Classifier,
    PhraseHead,
    Standardiser,
    phrase_features,
)
from metasense.store.inventory import PARTS_OF_SPEECH
from metasense.store.lexicon import Lexicon
from metasense.store.raganato import Document, Token
from metasense.store.scoring import phrase_shape
from metasense.store.text import Span, word_spans
from metasense.trainer.classifiers import fit_network
from metasense.trainer.uses import Reader, is_name

_OPEN_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_AUXILIARIES = frozenset(
    "be have do can could may might must will would shall should ought get".split()  # noqa: SIM905
)


def tags_every_class(document: Document) -> bool:
    """Half of SemCor tags only verbs. Its other words are unlabelled, not senseless."""
    tagged = document.tagged
    return sum(token.tag == "VERB" for token in tagged) < 0.9 * len(tagged)


def _word_class(document: Document, token: Token, lexicon: Lexicon) -> int | None:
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

    classed: list[tuple[Span, int]]
    #: A phrase's span, its last word's span, its senses, and whether it is used as one lemma.
    phrases: list[tuple[Span, Span, tuple[int, ...], bool]]


def _samples(document: Document, lexicon: Lexicon) -> _Samples:
    words = list(word_spans(document.text))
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
    for phrase in lexicon.phrases(document.text, words):
        span = words[phrase.first][0], words[phrase.last - 1][1]
        phrases.append((span, words[phrase.last - 1], phrase.rows, span in whole))
    return _Samples(classed, phrases)


def _log_odds(joined: int, apart: int) -> float:
    return float(np.log((joined + 0.5) / (apart + 0.5)))


def fit_raw_text_heads(
    documents: Sequence[Document],
    lexicon: Lexicon,
    reader: Reader,
    standardiser: Standardiser,
    seed: int,
) -> tuple[Classifier, PhraseHead]:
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
        vectors = standardiser(reader.document(document, spans)).word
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

    read_parts = reader.cache.map(read, range(len(documents)), "Reading word classes")
    words, phrases = (np.concatenate(parts) for parts in zip(*read_parts, strict=True))
    classes = np.array([label for own in samples for _, label in own.classed])
    joined = np.array([phrase[3] for own in samples for phrase in own.phrases])
    log_odds = [_log_odds(totals[lemma, True], totals[lemma, False]) for lemma in inventory.lemmas]
    return (
        fit_network(words, classes, len(WORD_CLASSES), 128, seed),
        PhraseHead(fit_network(phrases, joined, 2, 32, seed), np.array(log_odds, np.float32)),
    )
