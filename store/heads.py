"""The small learned parts that stand between the encoder and the sense vectors."""

from dataclasses import dataclass

import numpy as np

from metasense.store.contexts import Contexts
from metasense.store.inventory import PARTS_OF_SPEECH

#: What the word classifier tells apart. The last two carry no sense.
WORD_CLASSES = (*PARTS_OF_SPEECH, "name", "function word")
NAME, FUNCTION_WORD = 4, 5
PHRASE_SHAPES = 9


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows at unit length; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12))


def softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Standardiser:
    """Evens out the encoder's dimensions, a few of which would otherwise rule every cosine.

    Both arrays are (2, width), in the order of the fields of `Contexts`.
    """

    mean: np.ndarray
    deviation: np.ndarray

    def __call__(self, contexts: Contexts) -> Contexts:
        parts = contexts.word, contexts.sentence
        scaled = zip(parts, self.mean, self.deviation, strict=True)
        return Contexts(*(unit((part - mean) / deviation) for part, mean, deviation in scaled))


@dataclass(frozen=True)
class ContextHead:
    """Scores a use against a sense: `temperature * cos(Q c, m(s)) + prior(s) + cues`."""

    #: Q, as (2 * encoder width, sense width).
    projection: np.ndarray
    temperature: np.ndarray
    #: One weight for each column of `spelling_cues`.
    cue_weights: np.ndarray
    #: One number for each sense, from how often the corpus shows it.
    prior: np.ndarray

    def queries(self, standardised: Contexts) -> np.ndarray:
        """Unit vectors in the senses' space."""
        parts = standardised.word, standardised.sentence
        return unit(np.concatenate(parts, axis=1) @ self.projection)


@dataclass(frozen=True)
class Classifier:
    """A linear map plus one hidden layer, which may have no units."""

    direct: np.ndarray
    bias: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray

    def logits(self, features: np.ndarray) -> np.ndarray:
        inner = np.maximum(features @ self.hidden + self.hidden_bias, 0)
        return np.asarray(features @ self.direct + inner @ self.output + self.bias)


@dataclass(frozen=True)
class PhraseHead:
    """Says whether words that spell a multiword lemma are used as one, as "gave up" may be."""

    classifier: Classifier
    #: For each sense, the log-odds that the corpus used its lemma's words as one; 0 if unseen.
    log_odds: np.ndarray


def phrase_features(
    whole: np.ndarray, last_word: np.ndarray, log_odds: np.ndarray, shapes: list[list[bool]]
) -> np.ndarray:
    """Standardised vectors of each phrase and of its last word, beside what is known of it."""
    flags = np.array(shapes, np.float32).reshape(-1, PHRASE_SHAPES)
    return np.column_stack([whole, last_word, log_odds / 4, flags / 2]).astype(np.float32)


@dataclass(frozen=True)
class WicHead:
    """Two logistic regressions over `wic_features`; one is for words that have no senses."""

    with_senses: Classifier
    without_senses: Classifier
