"""Stage 2: find the words and phrases that may carry a sense, each with its candidate senses."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from metasense.store.lang.lexicon import Lexicon, Phrase
from metasense.store.lang.prose import Prose, Role, Token
from metasense.store.pipeline.batch import Mention, Segment
from metasense.store.pipeline.request import Question

#: No phrase reaches further than this from any of its words, nor does a rival of that phrase.
_TOKENS_AROUND_A_TAP = 32


def _runs_around(tokens: Sequence[Token], taps: Sequence[int]) -> list[range]:
    starts, runs = [token.start for token in tokens], list[range]()
    for tapped in sorted(bisect_right(starts, tap) - 1 for tap in taps):
        lo, hi = tapped, tapped + 1
        while lo > max(0, tapped - _TOKENS_AROUND_A_TAP) and tokens[lo].gap.count("\n") < 2:
            lo -= 1
        last = min(len(tokens), tapped + _TOKENS_AROUND_A_TAP)
        while hi < last and tokens[hi].gap.count("\n") < 2:
            hi += 1
        if runs and lo <= runs[-1].stop:
            lo = runs.pop().start
        runs.append(range(max(lo, 0), hi))
    return runs


def _content_words(tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[int]:
    """A symbol such as "C++" counts only if a glossary has it."""
    first_own = lexicon.inventory.first_own
    for at, token in enumerate(tokens):
        if token.role is not Role.FUNCTION_WORD and (
            token.role is not Role.SYMBOL
            or max(lexicon.candidates(token.form), default=-1) >= first_own
        ):
            yield at


def _word(token: Token, lexicon: Lexicon, shown: int) -> Mention:
    form, role = lexicon.form(token.form), token.role
    rows = form.rows or form.rows_if_misspelt
    if role is Role.SYMBOL and (
        own := tuple(row for row in rows if lexicon.inventory.first_own <= row < shown)
    ):
        rows, role = own, Role.CONTENT
    return Mention((token[:2],), form, rows, role)


def look_up(
    prose: Prose,
    lexicon: Lexicon,
    question: Question,
    targets: Sequence[Mention] = (),
    taps: Sequence[int] | None = None,
) -> Segment:
    """Look up the whole text; or, with `taps`, only the words around those offsets."""
    tokens, phrases = prose.tokens if taps is None or taps else [], list[Phrase]()
    if taps is None:
        phrases, chosen = lexicon.phrases(tokens), set(_content_words(tokens, lexicon))
    else:
        runs = _runs_around(tokens, taps)
        phrases = [phrase for run in runs for phrase in lexicon.phrases(tokens, run)]
        chosen = {at for run in runs for at in run}
    # The phrase classifier sees a phrase's first and last word, even a function word.
    words = sorted(chosen.union(phrase.tokens[end] for phrase in phrases for end in (0, -1)))
    shown = lexicon.inventory.rows_shown(question.modern)
    mentions = [*targets, *(_word(tokens[at], lexicon, shown) for at in words)]
    for phrase in phrases:
        form = lexicon.form(" ".join(prose.spelling(*span) for span in phrase.spans))
        mentions.append(Mention(phrase.spans, form, phrase.rows, Role.CONTENT))
    places = {token: at for at, token in enumerate(words, len(targets))}
    return Segment(prose, question, mentions, len(targets), places, phrases, taps)


def narrowed(segment: Segment, lexicon: Lexicon, covered: np.ndarray) -> Segment:
    """Drop the candidates that have no vector.

    Other languages' wordnets link everyday words to slurs, so there a word also loses its
    offensive senses, unless it has no others.
    """
    inventory, mentions = lexicon.inventory, []
    for mention in segment.mentions:
        rows = tuple(row for row in mention.rows if covered[inventory.space_row(row)])
        unranked = len(mention.rows) - len(rows)
        if not lexicon.language.is_english:
            rows = tuple(row for row in rows if not inventory.is_offensive[row]) or rows
        mentions.append(mention._replace(rows=rows, unranked=unranked))
    return replace(segment, mentions=mentions)
