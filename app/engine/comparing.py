"""Read one use of a word, and say whether two uses mean the same, in one language or in two."""

from collections.abc import Sequence
from typing import NamedTuple

from metasense.app.engine.answer import Answer
from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.results import Comparison, Notice, Word
from metasense.store.errors import InputError
from metasense.store.pipeline.batch import Batch
from metasense.store.pipeline.decide import Decision
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.request import Question, Request, check_text
from metasense.store.pipeline.targets import Target, as_target
from metasense.store.pipeline.wic_features import Belief, vector_features, wic_features

_CONTEXT_ONLY = "The comparison rests on the similarity of the contexts alone."


class Use(NamedTuple):
    decision: Decision
    belief: Belief


class Side(NamedTuple):
    pipeline: Pipeline
    text: str
    span: tuple[int, int] | None
    #: The target's other fields.
    naming: dict[str, str | None]


def read_use(
    pipeline: Pipeline, text: str, target: Target, question: Question, span_name: str
) -> Use:
    """Read the one word that `target` points at. `span_name` is for the error if it has two."""
    check_text("the text", text)
    segments = list(pipeline.look_up(Request(text, target, question)).segments)
    spans = [m.spans[0] for segment in segments for m in segment.mentions[: segment.target_count]]
    if len(spans) > 1:
        places = ", ".join(f"{start} to {end}" for start, end in spans[:5])
        raise InputError(
            f"{target.word!r} occurs {len(spans)} times ({places}). Say which with {span_name}."
        )
    if len(batch := Batch(segments, pipeline.lexicon)):
        scored = pipeline.score(batch)
        for decision in pipeline.decide(batch, scored)[0]:
            return Use(decision, pipeline.scorer.belief(scored.scores, decision.mention))
    raise InputError(f"There is no word at {target.at}. Point at one of its letters.")


def _translation(side: Side, first: Use) -> Target:
    """Find the one word of a text that shares a synset with a word of another language."""
    check_text("the text", side.text)
    lexicon, synsets = side.pipeline.lexicon, side.pipeline.space.inventory.synsets
    wanted = {synsets[row] for row in first.belief.rows.tolist()}
    found = [
        token
        for token in lexicon.read(side.text).tokens
        if any(lexicon.inventory.synsets[row] in wanted for row in lexicon.candidates(token.form))
    ]
    if len(found) != 1:
        raise InputError("Its word cannot be told from the first one's. Give word2 or span2.")
    return Target(start=found[0].start, end=found[0].end)


def _uses(sides: Sequence[Side], question: Question) -> list[Use]:
    uses: list[Use] = []
    for number, side in enumerate(sides, 1):
        try:
            if side.span is None and side.naming["word"] is None and uses:
                target = _translation(side, uses[0])
            else:
                span = side.span
                place = {} if span is None else as_target(span).model_dump(include={"start", "end"})
                target = as_target(side.naming | place)
            uses.append(read_use(side.pipeline, side.text, target, question, f"span{number}"))
        except InputError as error:
            raise InputError(f"sentence{number}: {error}") from None
    return uses


def compare(
    sides: Sequence[Side], question: Question, catalogue: Catalogue, warnings: list[Notice]
) -> Comparison:
    """Both sides have one reader, so that their vectors can be compared."""
    uses, reader = _uses(sides, question), sides[0].pipeline.reader
    first, second = (use.belief for use in uses)
    words: list[Word] = [
        Answer(side.text, catalogue, []).word(use.decision)
        for side, use in zip(sides, uses, strict=True)
    ]
    shown = sides[0].pipeline.space.inventory.rows_shown(question.modern)
    # Rows that are hidden modern senses inform the comparison, unless a word has no others.
    has_senses = all((use.belief.rows < shown).any() for use in uses)
    # Other wordnets miss too many senses for their candidates to be trusted here.
    if has_senses and all(side.pipeline.lexicon.language.is_english for side in sides):
        features = wic_features(first, second, float(reader.context_head.temperature))
        chance = reader.wic_head.with_senses.probability(features)
    else:
        chance = reader.wic_head.without_senses.probability(vector_features(first, second))
        words = [
            use.model_copy(update={"reason": f"{use.reason} {_CONTEXT_ONLY}"})
            if use.reason
            else use
            for use in words
        ]
    probability = round(float(chance), 4)
    return Comparison(
        same_sense=probability >= 0.5,
        probability=probability,
        first=words[0],
        second=words[1],
        warnings=list({notice.code: notice for notice in warnings}.values()),
    )
