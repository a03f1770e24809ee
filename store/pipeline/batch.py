"""The batch that the stages work on: any number of texts, as one set of columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from metasense.store.lang.lexicon import Form, Lexicon, Phrase
from metasense.store.lang.prose import Offsets, Prose, Role
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.request import Question
from metasense.store.senses.inventory import Pos


class Mention(NamedTuple):
    """A word, phrase or target that may carry a sense."""

    #: More than one only for a split phrase.
    spans: tuple[Offsets, ...]
    form: Form
    #: Its candidate senses, in the lexicon's inventory.
    rows: tuple[int, ...]
    role: Role
    #: What the caller said of it.
    lemma: str | None = None
    pos: Pos | None = None
    #: The parts of speech that it does have, when `rows` is empty for lack of `pos`.
    other_parts: tuple[str, ...] = ()
    #: How many of its senses are left out of `rows` because the store has no vector for them.
    unranked: int = 0


@dataclass(frozen=True)
class Segment:
    """A text, or one part of a long text, that has been looked up."""

    prose: Prose
    question: Question
    #: The caller's targets, then the words, then the phrases that those may form.
    mentions: list[Mention]
    target_count: int = 0
    #: From a token's index to its place in `mentions`.
    mention_of_token: dict[int, int] = field(default_factory=dict)
    phrases: Sequence[Phrase] = ()
    #: The offsets that the caller tapped. None asks for every content word.
    taps: Sequence[int] | None = None

    @property
    def first_phrase(self) -> int:
        return len(self.mentions) - len(self.phrases)


class PhraseColumns(NamedTuple):
    """For each phrase of a batch: the mentions of the whole, its first word and its last."""

    whole: np.ndarray
    first: np.ndarray
    last: np.ndarray


class Batch:
    """Each column has an entry for each mention, segment after segment."""

    def __init__(self, segments: Sequence[Segment], lexicon: Lexicon) -> None:
        self.segments, self.lexicon = segments, lexicon
        self.mentions = [mention for segment in segments for mention in segment.mentions]
        self.sizes = [len(segment.mentions) for segment in segments]
        #: Where each segment's mentions begin.
        self.firsts = list(accumulate(self.sizes, initial=0))[:-1]

    def __len__(self) -> int:
        return len(self.mentions)

    def spread(self, values: Sequence[float]) -> np.ndarray:
        """Turn a value for each segment into a column."""
        return np.array(values).repeat(self.sizes)

    @cached_property
    def candidates(self) -> Candidates:
        words = [mention.form.written for mention in self.mentions]
        rows = [mention.rows for mention in self.mentions]
        return Candidates.of(self.lexicon.inventory, words, rows, self.lexicon.language)

    @cached_property
    def vouched(self) -> np.ndarray:
        """Whether the caller gave a lemma or part of speech, and so said that it is no name."""
        return np.array([bool(mention.lemma or mention.pos) for mention in self.mentions], bool)

    @cached_property
    def phrases(self) -> list[Phrase]:
        return [phrase for segment in self.segments for phrase in segment.phrases]

    @cached_property
    def phrase_columns(self) -> PhraseColumns:
        rows = [
            (first + at, *(first + segment.mention_of_token[p.tokens[end]] for end in (0, -1)))
            for segment, first in zip(self.segments, self.firsts, strict=True)
            for at, p in enumerate(segment.phrases, segment.first_phrase)
        ]
        return PhraseColumns(*np.array(rows, np.int64).reshape(-1, 3).T)
