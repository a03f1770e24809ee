"""Sentences, words, respelling and windows."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Role
from metasense.store.pipeline.windows import WindowSizes, plan_windows


@pytest.fixture(scope="module")
def read(wordnet):
    return Lexicon(wordnet.inventory).read


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained. ", "We left!  ", "Why?"],
        ["Mr. J. Smith of the U.S. Army paid 3.50 today."],
        ['He said "Stop." ', '"No," I said.'],
        ["A line\nBreak ends none\r\nAt all"],
        ["A heading\r\n\r\n", "the text"],
        ["Tokenised , too . '' ", "`` Yes ."],
    ],
)
def test_sentences(read, sentences):
    text = "".join(sentences)
    found = [text[a:b] for a, b in pairwise([*read(text).sentence_starts, len(text)])]
    assert [one.strip(" \"'`") for one in found] == [one.strip(" \"'`") for one in sentences]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“The bank’s o'clock isn't”", ["The", "bank", "’s", "o'clock", "is", "n't"]),
        ("well-known U.S. cafe\u0301s", ["well", "known", "U.S.", "cafe\u0301s"]),
        (
            "see www.a.org, a@b.org, `a b`, getName, f(x), a_b and/or file(s)",
            ["see", "getName", "and", "or", "file"],
        ),
    ],
)
def test_words(read, text, words):
    assert [text[t.start : t.end] for t in read(text).tokens if t.role is not Role.SYMBOL] == words


@given(st.text("ab AB\"'`(,.\n\u200b’😀", max_size=30))
def test_respelling_keeps_every_letter_at_its_offset(read, text):
    plain, origins = read(text).plain.text, read(text).plain.starts
    assert len(plain) == len(origins)
    letters = [(int(at), c.lower()) for at, c in zip(origins, plain, strict=True) if c.isalpha()]
    assert letters == [(at, c.lower()) for at, c in enumerate(text) if c.isalpha()]


@given(st.lists(st.integers(1, 900), min_size=1, max_size=8), st.integers(0, WindowSizes.longest))
def test_windows_keep_each_piece_once_and_fit_the_encoder(lengths, packed):
    windows = plan_windows(np.cumsum([0, *lengths]), WindowSizes(packed))
    kept = [piece for window in windows for piece in range(window.keep_lo, window.keep_hi)]
    assert kept == list(range(sum(lengths)))
    for window in windows:
        assert window.lo <= window.keep_lo < window.keep_hi <= window.hi
        assert window.hi - window.lo <= WindowSizes.longest
