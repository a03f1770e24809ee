"""Choose senses for mentions, and find the mentions of raw text, in one pass of the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from metasense.app.scheduler import Scheduler
from metasense.app.targets import Mention
from metasense.store import scoring
from metasense.store.contents import Store, Tagging
from metasense.store.contexts import Contexts, Passage
from metasense.store.function_words import is_function_word
from metasense.store.heads import FUNCTION_WORD, NAME, phrase_features, softmax
from metasense.store.inventory import PARTS_OF_SPEECH
from metasense.store.lexicon import Lexicon, Phrase
from metasense.store.scoring import Candidates
from metasense.store.text import Span, word_spans
from metasense.store.wic_features import Belief

_LEAST_CLASS_PROBABILITY = 1e-6
# A wrong join or a dropped word loses an answer outright, so both need more than an even chance.
_SURE_PHRASE = 0.8
_SURE_FUNCTION_WORD = 0.7


@dataclass(frozen=True)
class Analysis:
    """The model's view of a text's mentions."""

    text: str
    mentions: Sequence[Mention]
    #: (mentions, WORD_CLASSES) probabilities.
    classes: np.ndarray
    word_vectors: np.ndarray
    queries: np.ndarray
    candidates: Candidates
    #: For each candidate, its probability if the word has any of these senses.
    shares: np.ndarray
    #: For each mention, the probability that it has: it may be a name, for one.
    fit: np.ndarray

    @cached_property
    def ranking(self) -> np.ndarray:
        """Candidates' entries, each mention's best first."""
        return np.lexsort((-self.shares, self.candidates.owners))


class Tagger:
    def __init__(
        self, store: Store, tagging: Tagging, lexicon: Lexicon, scheduler: Scheduler
    ) -> None:
        self._scheduler = scheduler
        self._store = store
        self._tagging = tagging
        self._lexicon = lexicon
        self._names_one_thing = np.array(store.inventory.names_one_thing)
        self._has_gaps = not store.covered.all()
        numbers: dict[str, int] = {pos: number for number, pos in enumerate(PARTS_OF_SPEECH)}
        self._class_of_row = np.array([numbers[pos] for pos in store.inventory.parts_of_speech])

    def _read(self, text: str, spans: Sequence[Span]) -> Contexts:
        passage = Passage(self._scheduler.encoder.cutter, self._tagging.reading, text, spans)
        return self._tagging.standardiser(passage.read(self._scheduler.encode))

    def chosen_words(self, text: str, mentions: Sequence[Mention]) -> Analysis:
        contexts = self._read(text, [(mention.start, mention.end) for mention in mentions])
        return self._analyse(text, mentions, contexts, self._classes(contexts.word))

    def all_words(self, text: str) -> Analysis | None:
        """Every content word, with a multiword lemma as one mention where it is used as one."""
        words = list(word_spans(text))
        if not words:
            return None
        phrases = self._lexicon.phrases(text, words)
        spans = words + [(words[phrase.first][0], words[phrase.last - 1][1]) for phrase in phrases]
        contexts = self._read(text, spans)
        free = np.ones(len(words), bool)
        rows_of, inventory = {}, self._store.inventory
        for at in self._joined(text, spans[len(words) :], phrases, contexts.word):
            phrase = phrases[at]
            if free[phrase.first : phrase.last].all():
                free[phrase.first : phrase.last] = False
                rows_of[len(words) + at] = phrase.rows
        for at in np.flatnonzero(free).tolist():
            written = text[slice(*words[at])]
            rows = self._lexicon.candidates(written)
            if _may_carry_sense(written):
                rows_of[at] = rows
            elif not is_function_word(written) and (own := tuple(filter(inventory.is_own, rows))):
                rows_of[at] = own
        units = np.array(sorted(rows_of, key=spans.__getitem__), np.int64)
        classes = self._classes(contexts.word[units])
        content = (classes[:, FUNCTION_WORD] < _SURE_FUNCTION_WORD) | (units >= len(words))
        mentions = [
            Mention(spans[at][0], spans[at][1], rows_of[at]) for at in units[content].tolist()
        ]
        return self._analyse(text, mentions, contexts[units[content]], classes[content])

    def _joined(
        self, text: str, spans: Sequence[Span], phrases: Sequence[Phrase], vectors: np.ndarray
    ) -> list[int]:
        """The phrases that are used as one lemma, longest first. Theirs are the last vectors."""
        if not phrases:
            return []
        head, inventory = self._tagging.phrases, self._store.inventory
        features = phrase_features(
            vectors[-len(phrases) :],
            vectors[[phrase.last - 1 for phrase in phrases]],
            head.log_odds[[phrase.rows[0] for phrase in phrases]],
            [
                scoring.phrase_shape(inventory, text[start:end], phrase.rows)
                for (start, end), phrase in zip(spans, phrases, strict=True)
            ],
        )
        joined = np.flatnonzero(
            softmax(head.classifier.logits(features))[:, 1] > _SURE_PHRASE
        ).tolist()
        return sorted(joined, key=lambda at: phrases[at].first - phrases[at].last)

    def _classes(self, word_vectors: np.ndarray) -> np.ndarray:
        probabilities = softmax(self._tagging.word_classes.logits(word_vectors))
        return probabilities.clip(_LEAST_CLASS_PROBABILITY)

    def _analyse(
        self, text: str, mentions: Sequence[Mention], contexts: Contexts, classes: np.ndarray
    ) -> Analysis:
        head = self._tagging.context
        if self._has_gaps:
            mentions = list(map(self._without_gaps, mentions))
        written = [text[mention.start : mention.end] for mention in mentions]
        candidates = Candidates.of(self._store.inventory, written, [m.rows for m in mentions])
        queries = head.queries(contexts)
        similarities = scoring.cosines(self._store.vectors, queries, candidates)
        owners, parts = candidates.owners, self._class_of_row[candidates.rows]
        within = scoring.softmax_within(
            scoring.logits(head, similarities, candidates), owners * len(PARTS_OF_SPEECH) + parts
        )
        named = self._names_one_thing[candidates.rows]
        joint = within * (classes[owners, parts] + named * classes[owners, NAME])
        totals = np.bincount(owners, joint, len(mentions))
        vouched = np.array([bool(mention.lemma or mention.pos) for mention in mentions], bool)
        fit = np.where(vouched, 1.0, (totals / classes[:, :FUNCTION_WORD].sum(axis=1)).clip(max=1))
        shares = joint / totals[owners]
        return Analysis(text, mentions, classes, contexts.word, queries, candidates, shares, fit)

    def _without_gaps(self, mention: Mention) -> Mention:
        rows = tuple(row for row in mention.rows if self._store.covered[row])
        return replace(mention, rows=rows, unranked=len(mention.rows) - len(rows))

    def belief(self, analysis: Analysis) -> Belief:
        """Of an analysis that has one mention."""
        rows = analysis.candidates.rows
        word, query = analysis.word_vectors[0], analysis.queries[0]
        return Belief(word, query, rows, self._store.vectors[rows], analysis.shares)


def _may_carry_sense(written: str) -> bool:
    """Numerals and single letters are in WordNet, but in running text rarely mean its senses."""
    return len(written) > 1 and not any(map(str.isdigit, written)) and not is_function_word(written)
