"""Stage 4: give each mention the probabilities of its word classes and of its senses."""

import re
from dataclasses import dataclass, replace

import numpy as np

from metasense.store.arrays import softmax, unit
from metasense.store.lang.foreign import ForeignInventory
from metasense.store.pipeline.batch import Batch, Mention, Segment
from metasense.store.pipeline.encode import Contexts
from metasense.store.pipeline.heads import COLUMN, Weights, WordClass, WordClassHead
from metasense.store.pipeline.phrase_features import phrase_features
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.scorer import Scorer, Scores
from metasense.store.pipeline.spelling_features import (
    has_chosen_capital,
    is_before_a_capital,
    is_beside_a_capital,
    opens_with_capital,
    spelling_features,
    word_count,
)
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory

_NAMES = np.array([COLUMN[WordClass.NAME], COLUMN[WordClass.PROPER_NOUN]])
_DETERMINER_BEFORE = re.compile(
    r"(?i)(?:\b(?:an?|the|this|these|each|any|my|your|his|her|its|our|their)|'s|[:\"(*-]) *$"
)
_POSSESSIVE_BEFORE = re.compile(r"(?i)\b(?:my|your|his|her|our|their) $")
#: The classifier learned from sentences in which names open far more often than they do in real
#: text. These were chosen on model-labelled uses and on the web text's development set.
_LESS_OFTEN_A_NAME, _SELDOM_A_NAME = 1 / 3, 1 / 60
#: A word whose capital stands alone inside a sentence keeps its sense below this, as "Fax" may.
_SURE_LONE_NAME = 0.8


@dataclass(frozen=True)
class WordClasses:
    #: (mentions, word classes).
    probabilities: np.ndarray
    #: For each mention, how likely a name it must be to lose its senses.
    sure_name: np.ndarray


@dataclass(frozen=True)
class Scored:
    """The columns that this stage adds to a batch."""

    classes: WordClasses
    scores: Scores
    #: For each mention, the probability that its sense is none of its candidates.
    absence: np.ndarray
    #: For each phrase, the probability that its words are used as one lemma.
    phrase_chances: np.ndarray


def with_split_phrases(batch: Batch, contexts: Contexts) -> Contexts:
    """Make the vector of each split phrase from both its verb and its particle."""
    word = contexts.word.astype(np.float32)
    if split := [at for at, phrase in enumerate(batch.phrases) if len(phrase.spans) > 1]:
        whole, _, last = (column[split] for column in batch.phrase_columns)
        word[whole] = unit(word[whole] + word[last])
    return Contexts(word, contexts.sentence)


def _common_noun_odds(mention: Mention, before: str, opens: bool, inventory: Inventory) -> float:
    """Return the factor on a name's odds, for a word with a capital that is also a common noun."""
    nouns = [row for row in mention.rows if inventory.parts_of_speech[row] == "noun"]
    is_plural = any(inventory.lemmas[row] != mention.form.folded for row in nouns)
    proper = [inventory.lemmas[row] for row in nouns if inventory.is_proper_noun[row]]
    if len(proper) == len(nouns) or mention.form.folded in proper:
        return 1.0
    if opens:
        return _SELDOM_A_NAME if is_plural else _LESS_OFTEN_A_NAME
    return _SELDOM_A_NAME if _POSSESSIVE_BEFORE.search(before) else 1.0


def _is_proper_adjective(mention: Mention, inventory: Inventory) -> bool:
    """Say whether the dictionary itself gives the word its capital, as it does "Polish"."""
    adjectives = (row for row in mention.rows if inventory.parts_of_speech[row] == "adj")
    return any(inventory.forms[row] == mention.form.written for row in adjectives)


def classify(batch: Batch, words: np.ndarray, head: WordClassHead) -> WordClasses:
    """Classify each mention by its vector, its spelling, and what its capitals suggest."""
    spelling = np.concatenate(
        [
            spelling_features(
                s.prose, [m.spans[0] for m in s.mentions], [m.form for m in s.mentions]
            )
            for s in batch.segments
        ]
    )
    classes, sure_name = head.probabilities(words, spelling), np.full(len(batch), head.sure_name)
    chosen, opens = has_chosen_capital(spelling), opens_with_capital(spelling)
    odds, lexicon = np.ones(len(batch), np.float32), batch.lexicon
    for segment, first in zip(batch.segments, batch.firsts, strict=True):
        text = segment.prose.plain.source
        for at, mention in enumerate(segment.mentions, first):
            if mention.form.written.islower():
                continue
            start, end = mention.spans[0]
            is_title, before = text[start:end].istitle(), text[max(0, start - 10) : start]
            if is_title and lexicon.language.is_english and not is_before_a_capital(text, end):
                odds[at] = _common_noun_odds(mention, before, opens[at], lexicon.inventory)
            if not is_beside_a_capital(text, start, end):
                sure_name[at] = (
                    head.sure_opening_name if opens[at] and is_title else _SURE_LONE_NAME
                )
                if _is_proper_adjective(mention, lexicon.inventory):
                    odds[at] *= _LESS_OFTEN_A_NAME
                elif chosen[at] and is_title and not _DETERMINER_BEFORE.search(before):
                    # No corpus of ours has many names that are also words, as Docker is.
                    odds[at] *= head.bare_capital_odds
    if len(moved := np.flatnonzero(odds != 1)):
        classes[np.ix_(moved, _NAMES)] *= odds[moved, None]
        classes[moved] /= classes[moved].sum(axis=1, keepdims=True)
    return WordClasses(classes, sure_name)


def _weights(segment: Segment, words: int, reader: Reader) -> Weights:
    # A short sentence that is whole has all the context that it was meant to have.
    is_whole = words > 1 and segment.prose.plain.text.rstrip(" \"')")[-1:] in (".", "!", "?")
    words += len(segment.question.plain_context.split())
    return reader.context_head.for_text(0 if is_whole else words, segment.question.prior)


def score(batch: Batch, contexts: Contexts, reader: Reader, scorer: Scorer) -> Scored:
    """`contexts` must be standardised."""
    contexts, inventory = with_split_phrases(batch, contexts), batch.lexicon.inventory
    classes = classify(batch, contexts.word, reader.class_head)
    lexicon_prior: np.ndarray | float = 0.0
    if isinstance(inventory, ForeignInventory):
        settings, places = reader.translation, inventory.places[batch.candidates.lexicon_rows]
        parts = classes.probabilities[:, : len(PARTS_OF_SPEECH)]
        parts += settings.class_smoothing * (parts.mean(axis=1, keepdims=True) - parts)
        lexicon_prior = np.array(settings.place_priors)[places]
    matches = scorer.match(contexts, batch.candidates, classes.probabilities)
    matches = replace(matches, lexicon_prior=lexicon_prior)
    lengths = [word_count(segment.prose) for segment in batch.segments]
    weights = (_weights(*pair, reader) for pair in zip(batch.segments, lengths, strict=True))
    by_mention = Weights(*map(batch.spread, zip(*weights, strict=True)))
    scores = scorer.weigh(matches, by_mention, batch.vouched)

    # Neither a few words nor a misspelt one fit any sense well, whatever the inventory has.
    is_spelt_right = [bool(m.form.rows or m.lemma or len(m.spans) > 1) for m in batch.mentions]
    may_lack = (batch.spread(lengths) > 2) & is_spelt_right
    absence = reader.absence_head.probability(scorer.absence_features(scores))
    absence = np.maximum(absence, scorer.rival_chances(scores, by_mention)) * may_lack

    chances = np.zeros(0)
    if batch.phrases:
        head, firsts = reader.phrase_head, np.array([phrase.rows[0] for phrase in batch.phrases])
        log_odds = head.log_odds[batch.lexicon.inventory.space_rows(firsts)]
        features = phrase_features(batch, matches, classes.probabilities, log_odds)
        chances = softmax(head.classifier.logits(features))[:, 1]
    return Scored(classes, scores, absence, chances)
