"""What the word classifier sees beside a word's vector: its letter case, and the lexicon's view.

An encoder that ignores case learns of it only here.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice

import numpy as np

from metasense.store.lang.closed_classes import role
from metasense.store.lang.lexicon import Form
from metasense.store.lang.prose import Offsets, Prose, Role

SPELLING_FEATURES = 22
_CHOSEN_CAPITAL, _OPENING_CAPITAL = 14, 21
#: The features stand beside a unit vector, whose entries are small.
_SCALE = 0.25
_LATER_WORD = re.compile(r"(?<=[^\w'-])[^\W\d_]{3,}")
_CAPITAL_BEFORE = re.compile(r"\b[A-Z]\w*\.?[ -]$")
_CAPITAL_AFTER = re.compile(r"[ -][A-Z]\w")
_WORD = re.compile(r"[^\W_]+(?:'\w+)?")
_SAMPLED_CHARACTERS = 400


def word_count(prose: Prose) -> int:
    """Count a text's words up to five. A long text counts as five, whatever it holds."""
    text = prose.plain.text
    return 5 if len(text) > 200 else len(list(islice(_WORD.finditer(text), 5)))


def is_before_a_capital(text: str, end: int) -> bool:
    return bool(_CAPITAL_AFTER.match(text, end))


def is_beside_a_capital(text: str, start: int, end: int) -> bool:
    before = _CAPITAL_BEFORE.search(text, max(0, start - 30), start)
    return bool(before) or is_before_a_capital(text, end)


def has_chosen_capital(features: np.ndarray) -> np.ndarray:
    """Which words have a capital inside a sentence that is no headline."""
    return features[:, _CHOSEN_CAPITAL] > _SCALE / 2


def opens_with_capital(features: np.ndarray) -> np.ndarray:
    return features[:, _OPENING_CAPITAL] > 0


def spelling_features(prose: Prose, spans: Sequence[Offsets], forms: Sequence[Form]) -> np.ndarray:
    """Return a row for each span: its form's own features, then those of its place."""
    text, words = prose.plain.text, word_count(prose)
    bounds = [*prose.plain.starts.searchsorted(prose.sentence_starts).tolist(), len(text)]
    places = prose.plain.ends.searchsorted([start for start, _ in spans], "right").tolist()
    styles: dict[int, tuple[float, bool, bool]] = {}
    values, length = list[float](), (words == 1, words <= 2, words <= 4)
    for place, form in zip(places, forms, strict=True):
        after = min(bisect_right(bounds, place), len(bounds) - 1)
        first = bounds[after - 1]
        if first not in styles:
            styles[first] = _style(text[first : min(bounds[after], first + _SAMPLED_CHARACTERS)])
        titled, all_lower, unfinished = styles[first]
        opens = place - first < 6 and not _WORD.search(text, first, place)
        own = form.spelling_features
        inner_capital = own[0] and not opens
        values += own
        values += opens, inner_capital, inner_capital * (1 - titled), titled, all_lower, unfinished
        values += *length, own[0] and opens
    return _SCALE * np.fromiter(values, np.float32, len(values)).reshape(-1, SPELLING_FEATURES)


def _style(sentence: str) -> tuple[float, bool, bool]:
    """How much of it is capitalised as in a headline, whether none is, and if it has no end."""
    later = [word for word in _LATER_WORD.findall(sentence, 2) if role(word) is Role.CONTENT]
    capitals = sum(word[0].isupper() for word in later)
    # One content word in lower case shows that the other capitals were chosen.
    titled = capitals / (len(later) + 0.5) / (1 if capitals == len(later) else 3)
    return titled, sentence.islower(), sentence.rstrip()[-1:].isalnum()
