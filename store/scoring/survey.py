"""The units of raw text that may carry a sense: its words, and the phrases that they may form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metasense.store.arrays import unit
from metasense.store.scoring.contexts import Contexts
from metasense.store.senses.lexicon import Lexicon, Phrase
from metasense.store.text.prose import Offsets, Prose, Role, Token

_UNREAD = Contexts(*np.empty((2, 0, 0), np.float32))


def _may_have_sense(token: Token, lexicon: Lexicon) -> bool:
    if token.role is Role.SYMBOL:
        return max(lexicon.candidates(token.form), default=-1) >= lexicon.inventory.first_own
    return token.role is not Role.FUNCTION_WORD


@dataclass(frozen=True)
class Survey:
    """Units are numbered with the words first and the phrases after them."""

    prose: Prose
    #: From a token's index to its unit. A function word is one only at the edge of a phrase.
    unit_of: dict[int, int]
    phrases: Sequence[Phrase]
    spans: list[Offsets]
    forms: list[str]
    #: Standardised.
    contexts: Contexts = _UNREAD

    @classmethod
    def of(cls, prose: Prose, lexicon: Lexicon, within: Sequence[range] | None = None) -> "Survey":
        """`within` keeps to some runs of tokens, and there takes the function words too."""
        tokens, phrases = prose.tokens, list[Phrase]()
        runs = [range(len(tokens))] if within is None else within
        for run in runs:
            phrases += lexicon.phrases(tokens, run)
        chosen = {
            at for run in runs for at in run if within or _may_have_sense(tokens[at], lexicon)
        }
        words = sorted(chosen.union(p.tokens[end] for p in phrases for end in (0, -1)))
        spans = [tokens[at][:2] for at in words] + [phrase.offsets for phrase in phrases]
        forms = [tokens[at].form for at in words]
        forms += [" ".join(prose.spelling(*span) for span in p.spans) for p in phrases]
        return cls(prose, {at: unit for unit, at in enumerate(words)}, phrases, spans, forms)

    @property
    def first_phrase(self) -> int:
        return len(self.unit_of)

    def with_contexts(self, contexts: Contexts) -> "Survey":
        """Of `spans`. A split phrase's vector is then made from both its parts."""
        word = contexts.word.astype(np.float32)
        for at, phrase in enumerate(self.phrases, self.first_phrase):
            if len(phrase.spans) > 1:
                word[at] = unit(word[at] + word[self.unit_of[phrase.tokens[-1]]])
        return replace(self, contexts=Contexts(word, contexts.sentence))
