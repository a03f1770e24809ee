"""What the word classifier sees beside a word's vector: its letter case, and the lexicon's view.

An encoder that ignores case learns of it only here.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from metasense.store.senses.lexicon import Lexicon
from metasense.store.text.closed_classes import role
from metasense.store.text.prose import Offsets, Prose, Role

SPELLING_FEATURES = 22
_CHOSEN_CAPITAL, _OPENING_CAPITAL = 14, 21
#: The features stand beside a unit vector, whose entries are small.
_SCALE = 0.25
_LATER_WORD = re.compile(r"(?<=[^\w'-])[^\W\d_]{3,}")
_CAPITAL_BEFORE = re.compile(r"\b[A-Z]\w*\.?[ -]$")
_CAPITAL_AFTER = re.compile(r"[ -][A-Z]\w")
_WORD = re.compile(r"[^\W_]+(?:'\w+)?")
_REMEMBERED_WORDS = 50_000
_SAMPLED_CHARACTERS = 400


def word_count(prose: Prose) -> int:
    """Exact for a short text, and at least 5 for any other."""
    text = prose.plain.text
    return max(len(_WORD.findall(text, 0, _SAMPLED_CHARACTERS)), 5 * (len(text) > 200))


def is_beside_a_capital(text: str, start: int, end: int) -> bool:
    before = _CAPITAL_BEFORE.search(text, max(0, start - 30), start)
    return bool(before or _CAPITAL_AFTER.match(text, end))


def has_chosen_capital(features: np.ndarray) -> np.ndarray:
    """Which words have a capital inside a sentence that is no headline."""
    return features[:, _CHOSEN_CAPITAL] > _SCALE / 2


def opens_with_capital(features: np.ndarray) -> np.ndarray:
    return features[:, _OPENING_CAPITAL] > 0


class SpellingFeatures:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._of_form = lru_cache(_REMEMBERED_WORDS)(self._form_features)

    def _form_features(self, form: str) -> tuple[bool, ...]:
        inventory, rows = self._lexicon.inventory, list(self._lexicon.candidates(form))
        proper = inventory.is_proper_noun[rows]
        parts = set(inventory.pos_numbers[rows][~proper].tolist())
        return (
            form[:1].isupper(),
            form.isupper(),
            not form[1:].islower(),
            " " in form,
            self._lexicon.rules.role(form) is Role.EITHER,
            not rows,
            bool(proper.any()),
            bool(rows) and bool(proper[0]),
            *(pos in parts for pos in range(4)),
        )

    def __call__(self, prose: Prose, spans: Sequence[Offsets], forms: Sequence[str]) -> np.ndarray:
        text, words = prose.plain.text, word_count(prose)
        bounds = [*prose.plain.starts.searchsorted(prose.sentence_starts).tolist(), len(text)]
        places = prose.plain.ends.searchsorted([start for start, _ in spans], "right").tolist()
        styles: dict[int, tuple[float, bool, bool]] = {}
        rows = []
        for place, form in zip(places, forms, strict=True):
            after = min(bisect_right(bounds, place), len(bounds) - 1)
            first = bounds[after - 1]
            if first not in styles:
                styles[first] = _style(
                    text[first : min(bounds[after], first + _SAMPLED_CHARACTERS)]
                )
            titled, all_lower, unfinished = styles[first]
            opens = place - first < 6 and not _WORD.search(text, first, place)
            own = self._of_form(form)
            inner_capital = own[0] and not opens
            in_text = opens, inner_capital, inner_capital * (1 - titled), titled, all_lower
            rows.append(
                (*own, *in_text, unfinished, words == 1, words <= 2, words <= 4, own[0] and opens)
            )
        return _SCALE * np.array(rows, np.float32).reshape(-1, SPELLING_FEATURES)


def _style(sentence: str) -> tuple[float, bool, bool]:
    """How much of it is capitalised as in a headline, whether none is, and if it has no end."""
    later = [word for word in _LATER_WORD.findall(sentence, 2) if role(word) is Role.CONTENT]
    capitals = sum(word[0].isupper() for word in later)
    # One content word in lower case shows that the other capitals were chosen.
    titled = capitals / (len(later) + 0.5) / (1 if capitals == len(later) else 3)
    return titled, sentence.islower(), sentence.rstrip()[-1:].isalnum()
