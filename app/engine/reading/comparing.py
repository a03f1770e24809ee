"""Whether two uses of a word mean the same, in one language or in two."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.question import Question, check_text
from metasense.app.engine.reading.interpreter import Interpreter
from metasense.app.engine.reading.tagger import Analysis
from metasense.app.engine.reading.targets import Target, as_target
from metasense.app.engine.results import Comparison
from metasense.store.errors import InputError
from metasense.store.scoring.wic_features import vector_features, wic_features

_CONTEXT_ONLY = " The comparison rests on the similarity of the contexts alone."


class Side(NamedTuple):
    interpreter: Interpreter
    text: str
    span: tuple[int, int] | None
    #: The target's other fields.
    naming: dict[str, str | None]


def _translation(side: Side, of: Side, analysis: Analysis) -> Target:
    """The one word of a text that shares a synset with a word of another language."""
    check_text("the text", side.text)
    lexicon = side.interpreter.tagger.lexicon
    wanted = set(of.interpreter.synsets(analysis.mentions[0].rows))
    found = [
        token
        for token in lexicon.read(side.text).tokens
        if not wanted.isdisjoint(side.interpreter.synsets(lexicon.candidates(token.form)))
    ]
    if len(found) != 1:
        raise InputError("Its word cannot be told from the first one's. Give word2 or span2.")
    return Target(start=found[0].start, end=found[0].end)


def _analyses(sides: Sequence[Side], question: Question) -> list[Analysis]:
    analyses: list[Analysis] = []
    for number, side in enumerate(sides, 1):
        try:
            if side.span is None and side.naming["word"] is None and analyses:
                target = _translation(side, sides[0], analyses[0])
            else:
                span = side.span
                place = {} if span is None else as_target(span).model_dump(include={"start", "end"})
                target = as_target(side.naming | place)
            analyses.append(side.interpreter.one_use(side.text, target, f"span{number}", question))
        except InputError as error:
            raise InputError(f"sentence{number}: {error}") from None
    return analyses


def compare(sides: Sequence[Side], question: Question, catalogue: Catalogue) -> Comparison:
    """Both sides have one reader, so that their vectors can be compared."""
    read = list(zip((side.interpreter for side in sides), _analyses(sides, question), strict=True))
    first, second = (interpreter.belief(analysis) for interpreter, analysis in read)
    words = [one.judge(catalogue).words(analysis, question)[0] for one, analysis in read]
    reader = sides[0].interpreter.tagger.reader
    # Rows that are hidden modern senses inform the comparison, unless a word has no others.
    has_senses = all(
        rows and min(rows) < one.tagger.lexicon.inventory.rows_shown(question.modern)
        for one, analysis in read
        for rows in [analysis.mentions[0].rows]
    )
    # Other wordnets miss too many senses for their candidates to be trusted here.
    if has_senses and all(side.interpreter.store_rows is None for side in sides):
        features = wic_features(first, second, float(reader.context_head.temperature))
        logit = reader.wic_head.with_senses.logits(features)[0]
    else:
        logit = reader.wic_head.without_senses.logits(vector_features(first, second))[0]
        words = [
            use.model_copy(update={"reason": use.reason + _CONTEXT_ONLY}) if use.reason else use
            for use in words
        ]
    probability = round(float(1 + np.tanh(logit / 2)) / 2, 4)
    notices = (notice for side in sides for notice in side.interpreter.notices(side.text, True))
    return Comparison(
        same_sense=probability >= 0.5,
        probability=probability,
        first=words[0],
        second=words[1],
        warnings=list({notice.code: notice for notice in notices}.values()),
    )
