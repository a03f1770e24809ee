"""Read one use of a word, and say whether two uses mean the same, in one language or in two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from metasense.app.engine.answer import Answer
from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.results import Comparison, Notice
from metasense.store.errors import InputError
from metasense.store.pipeline.batch import Batch
from metasense.store.pipeline.decide import Decision
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.request import DEFAULT_TOP_K, Question, Request, check_text
from metasense.store.pipeline.targets import Target, as_target
from metasense.store.pipeline.wic import (
    Belief,
    agreeing_senses,
    mean_the_same,
    same_context_chance,
    same_meaning_chance,
)

_CONTEXT_ONLY = Notice(
    code="context_only",
    message="The verdict rests mainly on how alike the two contexts are, because a use has no "
    "sense or is not in English.",
)
_EVERY_SENSE = 1000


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


def _led_by(decision: Decision, at: int, pipeline: Pipeline) -> Decision:
    """Make one of a decision's alternatives its sense."""
    senses, inventory = list(decision.senses), pipeline.space.inventory
    senses.insert(0, chosen := senses.pop(at))
    lemma, pos = inventory.citation(chosen[0]), inventory.parts_of_speech[chosen[0]] or None
    return decision._replace(senses=senses, lemma=lemma, pos=pos)


def _by_meanings(first: Use, second: Use, pipeline: Pipeline) -> tuple[float, list[Decision]]:
    """Return the probability of one meaning, and the two uses with senses that agree with it."""
    reader, uses = pipeline.reader, (first, second)
    temperature = float(reader.context_head.temperature)
    chance = same_meaning_chance(
        reader.wic_head.with_senses, first.belief, second.belief, temperature
    )
    shown = ([use.belief.rows.tolist().index(s[0]) for s in use.decision.senses] for use in uses)
    same = mean_the_same(first.belief, second.belief)[np.ix_(*shown)]
    one, other = (np.array([sense[1] for sense in use.decision.senses]) for use in uses)
    chance, *chosen = agreeing_senses(chance, same, (one, other))
    pairs = zip(uses, chosen, strict=True)
    return chance, [_led_by(use.decision, int(at), pipeline) for use, at in pairs]


def compare(
    sides: Sequence[Side], question: Question, catalogue: Catalogue, warnings: list[Notice]
) -> Comparison:
    """Both sides must have one reader, so that their vectors can be compared."""
    first, second = _uses(sides, replace(question, top_k=_EVERY_SENSE))
    pipeline, decisions = sides[0].pipeline, [first.decision, second.decision]
    # Other wordnets miss too many senses for their candidates to be trusted here.
    is_english = all(side.pipeline.lexicon.language.is_english for side in sides)
    if is_english and not any(decision.reason for decision in decisions):
        probability, decisions = _by_meanings(first, second, pipeline)
    else:
        classifier = pipeline.reader.wic_head.without_senses
        weight = 0 if is_english else pipeline.reader.translation.wic_likeness
        probability = round(same_context_chance(classifier, first.belief, second.belief, weight), 4)
        warnings = [*warnings, _CONTEXT_ONLY]
    one, other = (
        Answer(side.text, catalogue, []).word(use._replace(senses=use.senses[:DEFAULT_TOP_K]))
        for side, use in zip(sides, decisions, strict=True)
    )
    return Comparison(
        same_sense=probability >= 0.5,
        probability=probability,
        first=one,
        second=other,
        warnings=list({notice.code: notice for notice in warnings}.values()),
    )
