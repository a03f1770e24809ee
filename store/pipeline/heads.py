"""The small learned parts that stand between the encoder and the sense vectors."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from metasense.store.arrays import product, softmax, unit
from metasense.store.pipeline.encode import Contexts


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


class Weights(NamedTuple):
    """How far the context and the prior are trusted: for all uses, or for each."""

    context: float | np.ndarray = 1.0
    prior: float | np.ndarray = 1.0


@dataclass(frozen=True)
class ContextHead:
    """Scores a use against a sense: `temperature * cos(Q c, m(s)) + prior(s) + cues`."""

    #: Q, as (2 * encoder width, sense width).
    projection: np.ndarray
    temperature: np.ndarray
    #: One weight for each column of `Candidates.cues`.
    cue_weights: np.ndarray
    #: One number for each sense, from how often the corpus shows it.
    prior: np.ndarray
    #: Row n - 1 scales the temperature and the prior for a query of only n words.
    short_text_factors: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.float32))

    def for_text(self, words: int, prior_weight: float = 1.0) -> "Weights":
        short = 0 < words <= len(self.short_text_factors)
        on_context, on_prior = self.short_text_factors[words - 1].tolist() if short else (1, 1)
        return Weights(on_context, on_prior * prior_weight)

    def queries(self, standardised: Contexts) -> np.ndarray:
        """Unit vectors in the senses' space."""
        parts = standardised.word, standardised.sentence
        return unit(product(np.concatenate(parts, axis=1), self._precise_projection))

    def topic(self, sentence: np.ndarray) -> np.ndarray:
        """Return where a sentence would point in the senses' space if it were one word."""
        return unit(product(sentence, self._precise_projection[: sentence.shape[-1]]))

    @cached_property
    def _precise_projection(self) -> np.ndarray:
        return self.projection.astype(np.float64)


@dataclass(frozen=True)
class Classifier:
    """A linear map plus one hidden layer, which may have no units."""

    direct: np.ndarray
    bias: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray

    def logits(self, features: np.ndarray) -> np.ndarray:
        """Features after those that the classifier was fitted to are ignored."""
        both, output = self._precise_weights
        mapped, width = product(features[..., : len(both)], both), len(self.bias)
        inner = np.maximum(mapped[..., width:] + self.hidden_bias, 0)
        return np.asarray(mapped[..., :width] + product(inner, output) + self.bias)

    def probability(self, features: np.ndarray) -> np.ndarray:
        """Return the probability that a classifier of one output gives."""
        return np.asarray((1 + np.tanh(self.logits(features)[..., 0] / 2)) / 2)

    @cached_property
    def _precise_weights(self) -> tuple[np.ndarray, np.ndarray]:
        return np.hstack([self.direct, self.hidden], dtype=np.float64), self.output.astype(float)


def constant_classifier(*logits: float) -> Classifier:
    direct, hidden = np.zeros((0, len(logits)), np.float32), np.zeros((0, 0), np.float32)
    return Classifier(direct, np.array(logits, np.float32), hidden, np.zeros(0, np.float32), direct)


#: The absence head of a reader that cannot tell when no sense fits.
NEVER_ABSENT = constant_classifier(-100.0)


class WordClass(StrEnum):
    """The parts of speech come first, in the order of `PARTS_OF_SPEECH`."""

    NOUN = "noun"
    VERB = "verb"
    ADJ = "adj"
    ADV = "adv"
    NAME = "name"
    #: A name that WordNet may have, such as that of a country or a month.
    PROPER_NOUN = "proper noun"
    FUNCTION_WORD = "function word"
    #: Of a phrasal verb.
    PARTICLE = "particle"


#: Each class's column among the probabilities that `WordClassHead` gives.
COLUMN = {word_class: at for at, word_class in enumerate(WordClass)}


@dataclass(frozen=True)
class WordClassHead:
    classifier: Classifier
    #: The classifier's outputs, in order.
    classes: tuple[WordClass, ...]
    #: No class is ever ruled out, since a word may have senses of that class alone.
    least_probability: float
    #: Dropping a word loses an answer outright, so it needs more than an even chance.
    sure_function_word: float
    #: From here on a word of raw text is answered as a function word.
    likely_function_word: float
    #: A word is a name if that is its likeliest class. In lower case, or in a longer name such
    #: as "Gas Transport Agreement", it may keep its sense, and so must also be this likely.
    sure_name: float = 0.0
    #: Multiplies the odds of a name or a proper noun, for a word that stands as names do.
    bare_capital_odds: float = 1.0
    #: A class's probability is multiplied by its senses' summed odds, to this power.
    sense_evidence: float = 0.0
    #: A capital that opens a sentence says nothing, so such a word must be this likely a name.
    sure_opening_name: float = 0.0

    def probabilities(self, words: np.ndarray, spelling: np.ndarray) -> np.ndarray:
        """(uses, classes). A class that the classifier does not know gets 0."""
        found = np.zeros((len(words), len(COLUMN)), np.float32)
        logits = self.classifier.logits(np.concatenate([words, spelling], axis=1))
        known = softmax(logits).clip(self.least_probability)
        found[:, [COLUMN[word_class] for word_class in self.classes]] = known
        return found


@dataclass(frozen=True)
class PhraseHead:
    """Says whether words that spell a multiword lemma are used as one, as "gave up" may be."""

    classifier: Classifier
    #: For each sense, the log-odds that the corpus used its lemma's words as one; 0 if unseen.
    log_odds: np.ndarray
    #: A wrong join loses an answer outright, so it needs more than an even chance.
    sure: float
    #: The same for a verb and its particle, beside it or not.
    sure_particle: float
    #: And for words that seldom meet by chance: see `is_unmistakable`.
    sure_idiom: float
    #: And for a noun. SemCor leaves apart many that WordNet took in only later.
    sure_noun: float


@dataclass(frozen=True)
class WicHead:
    """Two logistic regressions over `wic_features`; one is for words that have no senses."""

    with_senses: Classifier
    without_senses: Classifier
