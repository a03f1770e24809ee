"""All of a reader's lessons, in shards that are encoded and cached together."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from random import Random

from metasense.store.io.raganato import Document
from metasense.store.senses.lexicon import Lexicon
from metasense.trainer.data.lessons import (
    Lesson,
    Origin,
    corpus_lesson,
    example_lessons,
    sentences_of,
    variant,
)
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.modern_lessons import modern_lesson
from metasense.trainer.data.parsing import Parser

logger = logging.getLogger("metasense")
_CHARACTERS_IN_A_SHARD = 12_000
#: One sentence in so many is also given as a variant.
_VARIANT_EVERY = 2

Shard = list[Lesson]


def _sharded(lessons: Iterable[Lesson], random: Random) -> Iterator[Shard]:
    shard: Shard = []
    size, order = 0, list(lessons)
    random.shuffle(order)
    for lesson in order:
        shard.append(lesson)
        if (size := size + len(lesson.text)) >= _CHARACTERS_IN_A_SHARD:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


@dataclass(frozen=True)
class Syllabus:
    """The shards are the same for every reader, so one's encodings serve to teach another."""

    shards: Mapping[Origin, Sequence[Shard]]
    #: Tagged lessons that no part of a reader is trained on.
    held_back: Sequence[Shard]

    def take(self, shares: Mapping[str, float]) -> list[Shard]:
        """The first so many of each origin's shards."""
        return [
            shard
            for origin, shards in self.shards.items()
            for shard in shards[: ceil(shares.get(origin, 0) * len(shards))]
        ]


def make_syllabus(
    data: TrainingData,
    lexicon: Lexicon,
    hold_back_every: int,
    *,
    examples: bool,
    modern: Sequence[Document] = (),
    parser: str | None = None,
) -> Syllabus:
    logger.info("Preparing the lessons")
    lessons = [corpus_lesson(document, at, lexicon) for at, document in enumerate(data.documents)]
    if examples:
        lessons += example_lessons(data.wordnet, lexicon, data.held_out)

    def is_held_back(lesson: Lesson) -> bool:
        last = lesson.group % hold_back_every == hold_back_every - 1
        return last and lesson.origin is not Origin.VERBS_ONLY

    held_back = list(filter(is_held_back, lessons))
    lessons = [lesson for lesson in lessons if not is_held_back(lesson)]
    if parser:
        parsed = zip(modern, Parser(parser).parse_all(modern), strict=True)
        lessons += [modern_lesson(document, parses, lexicon) for document, parses in parsed]
    random = Random(0)
    whole = (lesson for lesson in lessons if lesson.origin in (Origin.CORPUS, Origin.MODERN))
    sentences = [sentence for lesson in whole for sentence in sentences_of(lesson)]
    variants = (variant(sentence, random) for sentence in sentences[::_VARIANT_EVERY])
    lessons += [lesson for lesson in variants if lesson.labels]
    return Syllabus(
        {
            origin: list(_sharded((one for one in lessons if one.origin is origin), Random(0)))
            for origin in Origin
        },
        list(_sharded(held_back, random)),
    )
