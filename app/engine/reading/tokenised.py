"""Texts that arrive as lists of tokens. Their offsets are those of the tokens joined by spaces."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from metasense.app.engine.question import check_text
from metasense.app.engine.results import Word
from metasense.store.senses.lexicon import Lexicon
from metasense.store.text.tokenised import TokenisedProse


def read_tokens(tokens: Sequence[str], lexicon: Lexicon) -> TokenisedProse:
    for token in tokens:
        check_text("each token", token)
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    spans = [(start, start + len(token)) for start, token in zip(starts, tokens, strict=False)]
    return TokenisedProse(lexicon.read(" ".join(tokens)), spans, lexicon.rules.role)


def with_token_numbers(words: Sequence[Word], prose: TokenisedProse) -> list[Word]:
    starts, ends = [start for start, _ in prose.given], [end for _, end in prose.given]

    def numbers(word: Word) -> list[int]:
        runs = (range(bisect_right(ends, s.start), bisect_left(starts, s.end)) for s in word.spans)
        return [number for run in runs for number in run]

    return [word.model_copy(update={"tokens": numbers(word)}) for word in words]
