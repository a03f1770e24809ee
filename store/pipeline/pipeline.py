"""The road from texts to decisions: tokenise, look up, encode, score, decide."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from metasense.store.arrays import unit
from metasense.store.encoder.pieces import PieceCutter
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.batch import Batch, Segment
from metasense.store.pipeline.decide import Decision, Reason, decide
from metasense.store.pipeline.encode import Encode, Passage, SpannedText
from metasense.store.pipeline.look_up import look_up, narrowed
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.request import Request
from metasense.store.pipeline.score import Scored, score
from metasense.store.pipeline.targets import find_targets
from metasense.store.pipeline.tokenise import TextParts
from metasense.store.pipeline.translation import synset_meanings
from metasense.store.senses.space import SenseSpace

#: Prose has more than four, or as many bytes in another script. Digits and noise can have under
#: one, and then only the pieces near words are read, which bounds the encoder's work.
_CHARACTERS_FOR_A_PIECE = 3
#: Chosen on SemEval-2007, where more weight no longer puts the right sense first more often.
_PULL_OF_THE_SENSES = 3.0


class LookedUp(NamedTuple):
    """A request after the first two stages, which are the only ones that can refuse it."""

    text: TextParts
    #: For a long text with no targets, each is looked up only when it is taken.
    segments: Iterable[Segment]
    #: Why some targets were passed over.
    complaints: list[str]


class Pipeline:
    """One language, read by one reader. Threads may share it."""

    def __init__(
        self,
        space: SenseSpace,
        reader: Reader,
        lexicon: Lexicon,
        cutter: PieceCutter,
        encode: Encode,
    ) -> None:
        self.space, self.reader, self.lexicon = space, reader, lexicon
        self.scorer = reader.scorer(space)
        self._cutter, self._encode = cutter, encode
        self._is_english = lexicon.language.is_english
        self._narrows = not (self._is_english and space.covered.all())

    def look_up(self, request: Request) -> LookedUp:
        lexicon, question = self.lexicon, request.question
        text = TextParts(request.text, lexicon)
        segments: Iterable[Segment] = (look_up(prose, lexicon, question) for prose in text)
        complaints = []
        if request.targets is not None:
            found = find_targets(text, request.targets, lexicon, strict=question.strict)
            segments, complaints = [], found.complaints
            for part in sorted({*found.mentions, *found.taps}):
                prose = text[part].showing([mention.spans[0] for mention in found.mentions[part]])
                segments.append(
                    look_up(prose, lexicon, question, found.mentions[part], found.taps[part])
                )
        if self._narrows:
            segments = (narrowed(segment, lexicon, self.space.covered) for segment in segments)
        if question.most_senses is not None:
            segments = list(segments)
            question.check_size(count for one in segments for count in _candidate_counts(one))
        return LookedUp(text, segments, complaints)

    def run(self, segments: Sequence[Segment]) -> list[list[Decision]]:
        """Take looked-up segments through the other three stages, as one batch."""
        batch = Batch([segment for segment in segments if segment.mentions], self.lexicon)
        decided = iter(self.decide(batch, self.score(batch)) if len(batch) else ())
        return [next(decided) if segment.mentions else [] for segment in segments]

    def score(self, batch: Batch) -> Scored:
        reader = self.reader
        passage = Passage(self._cutter, reader.reading, list(map(self._spanned, batch.segments)))
        contexts = reader.standardiser(passage.read(self._encode))
        return score(batch, contexts, reader, self.scorer)

    def decide(self, batch: Batch, scored: Scored) -> list[list[Decision]]:
        inventory, candidates = self.space.inventory, batch.candidates
        if self._is_english:
            meanings = inventory.meaning_rows[candidates.rows]
        else:
            rows = (candidates.rows[lo:hi].tolist() for lo, hi in pairwise(candidates.bounds))
            meanings = np.array([m for own in rows for m in synset_meanings(own, inventory)], int)
        decided = decide(batch, scored, self.reader, inventory, meanings)
        return [
            [use._replace(vector=self._vector(use, scored)) for use in decisions]
            if segment.question.vectors
            else decisions
            for segment, decisions in zip(batch.segments, decided, strict=True)
        ]

    def _vector(self, decision: Decision, scored: Scored) -> np.ndarray:
        """Return a use's query, drawn towards its likely senses. Few words make a poor query."""
        matches, use = scored.scores.matches, decision.mention
        if decision.reason not in (None, Reason.LOW_CONFIDENCE):
            return np.asarray(matches.queries[use], np.float32)
        own = matches.candidates.entries(use)
        weights = scored.scores.shares[own] ** 2
        senses = unit(weights @ self.space.vectors[matches.candidates.rows[own]])
        return unit(matches.queries[use] + _PULL_OF_THE_SENSES * senses).astype(np.float32)

    def _spanned(self, segment: Segment) -> SpannedText:
        plain, spans = segment.prose.plain, [mention.spans[0] for mention in segment.mentions]
        written = plain.source[slice(*plain.span)] if plain.span else plain.source
        size = len(written if self._is_english else written.encode(errors="replace"))
        most = self.reader.reading.windows.longest + size // _CHARACTERS_FOR_A_PIECE
        context = segment.question.plain_context
        return SpannedText(plain, segment.prose.sentence_starts, spans, most, context)


def _candidate_counts(segment: Segment) -> list[int]:
    """Return how many senses each word of the answer may have, at the most."""
    if segment.taps is None:
        return [len(mention.rows) for mention in segment.mentions]
    targets = segment.mentions[: segment.target_count]
    return [*(len(one.rows) for one in targets), *[segment.question.top_k] * len(segment.taps)]
