"""Choose senses for mentions, and find the mentions of raw text, in one pass of the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metasense.app.engine.scheduler import Scheduler
from metasense.app.engine.targets import Mention
from metasense.store.arrays import softmax
from metasense.store.format.reader import Reader
from metasense.store.scoring.candidates import Candidates
from metasense.store.scoring.contexts import Contexts, Passage
from metasense.store.scoring.heads import COLUMN, WordClass
from metasense.store.scoring.phrase_features import phrase_features, phrase_shape
from metasense.store.scoring.scorer import Scores
from metasense.store.scoring.wic_features import Belief
from metasense.store.senses.lexicon import Lexicon, Phrase
from metasense.store.senses.space import SenseSpace
from metasense.store.text.prose import Offsets, Prose, Role


@dataclass(frozen=True)
class Analysis:
    """The model's view of a text's mentions."""

    text: str
    mentions: Sequence[Mention]
    scores: Scores


class Tagger:
    def __init__(
        self, space: SenseSpace, reader: Reader, lexicon: Lexicon, scheduler: Scheduler
    ) -> None:
        self._scheduler = scheduler
        self._space = space
        self._reader = reader
        self._lexicon = lexicon
        self._scorer = reader.scorer(space)
        self._has_gaps = not space.covered.all()

    def _read(self, prose: Prose, spans: Sequence[Offsets]) -> Contexts:
        cutter, reading = self._scheduler.encoder.cutter, self._reader.reading
        passage = Passage(cutter, reading, prose.plain, prose.sentence_starts, spans)
        return self._reader.standardiser(passage.read(self._scheduler.encode))

    def chosen_words(self, prose: Prose, mentions: Sequence[Mention]) -> Analysis:
        contexts = self._read(prose, [(mention.start, mention.end) for mention in mentions])
        return self._analyse(prose, mentions, contexts)

    def all_words(self, prose: Prose) -> Analysis | None:
        """Every content word, with a multiword lemma as one mention where it is used as one."""
        if not (tokens := prose.tokens):
            return None
        phrases = self._lexicon.phrases(tokens)
        spans = [(token.start, token.end) for token in tokens] + [p.offsets for p in phrases]
        contexts = self._read(prose, spans)
        free = np.ones(len(tokens), bool)
        rows_of, inventory = {}, self._space.inventory
        for at in self._joined(prose, phrases, contexts.word):
            phrase = phrases[at]
            if free[phrase.first : phrase.last].all():
                free[phrase.first : phrase.last] = False
                rows_of[len(tokens) + at] = phrase.rows
        for at in np.flatnonzero(free).tolist():
            form = tokens[at].form
            rows, role = self._lexicon.candidates(form), self._lexicon.rules.role(form)
            if role is Role.EITHER:
                rows_of[at] = rows
            elif role is Role.SYMBOL and (own := tuple(filter(inventory.is_own, rows))):
                rows_of[at] = own
        units, head = (
            np.array(sorted(rows_of, key=spans.__getitem__), np.int64),
            self._reader.class_head,
        )
        classes = head.probabilities(contexts[units])
        function_word = classes[:, COLUMN[WordClass.FUNCTION_WORD]] >= head.sure_function_word
        content = ~function_word | (units >= len(tokens))
        mentions = [
            Mention(spans[at][0], spans[at][1], prose.spelling(*spans[at]), rows_of[at])
            for at in units[content].tolist()
        ]
        return self._analyse(prose, mentions, contexts[units[content]], classes[content])

    def _joined(self, prose: Prose, phrases: Sequence[Phrase], vectors: np.ndarray) -> list[int]:
        """The phrases that are used as one lemma, longest first. Theirs are the last vectors."""
        if not phrases:
            return []
        head, inventory = self._reader.phrase_head, self._space.inventory
        features = phrase_features(
            vectors[-len(phrases) :],
            vectors[[phrase.last - 1 for phrase in phrases]],
            head.log_odds[[phrase.rows[0] for phrase in phrases]],
            [phrase_shape(inventory, prose.spelling(*p.offsets), p.rows) for p in phrases],
        )
        joined = np.flatnonzero(softmax(head.classifier.logits(features))[:, 1] > head.sure)
        return sorted(joined.tolist(), key=lambda at: phrases[at].first - phrases[at].last)

    def _analyse(
        self,
        prose: Prose,
        mentions: Sequence[Mention],
        contexts: Contexts,
        classes: np.ndarray | None = None,
    ) -> Analysis:
        if self._has_gaps:
            mentions = list(map(self._without_gaps, mentions))
        forms, rows = [m.form for m in mentions], [m.rows for m in mentions]
        candidates = Candidates.of(self._space.inventory, forms, rows)
        return Analysis(prose.plain.source, mentions, self._scorer(contexts, candidates, classes))

    def _without_gaps(self, mention: Mention) -> Mention:
        rows = tuple(row for row in mention.rows if self._space.covered[row])
        return replace(mention, rows=rows, unranked=len(mention.rows) - len(rows))

    def belief(self, analysis: Analysis) -> Belief:
        """Of an analysis that has one mention."""
        return self._scorer.belief(analysis.scores, 0)
