"""In text of no declared format, markup is skipped and prose never is."""

import re

import numpy as np
import pytest

from metasense.store.encoder.pieces import Pieces
from metasense.store.lang.literal_index import LiteralIndex
from metasense.store.lang.markup import without_markup


def words(text):
    return re.findall(r"[A-Za-z]+", without_markup(text).text)


@pytest.mark.parametrize(
    "text",
    [
        "If price<cost and tax=0 the bank loses money. It floods when rain>5 cm.",
        "When a<b and c=d holds the bank fails, unless e>f.",
        "If u<v the river floods and the bank fails when w>x.",
        "Enter <password> here, then (<name>) there.",
        "Write to <your name here> today.",
        "Is it <?really so, or is five>four?",
    ],
)
def test_angle_brackets_in_prose_hide_nothing(text):
    assert without_markup(text).text == text
    assert without_markup(text.replace("<", "&lt;").replace(">", "&gt;")).text == text


def test_an_escaped_tag_is_never_a_tag():
    assert without_markup("&lt;p class=&quot;a&quot;&gt;").text == '<p class="a">'


@pytest.mark.parametrize(
    "text",
    [
        "<video controls autoplay>The bank</video>",
        "<input disabled required/>The bank",
        "<details open>The bank",
        '<a\n href="/a?b=c>d" data-wide title=\\"two words\\">The bank',
        "<my-card shiny>The bank</my-card>",
        "<doc id=3>The <seg>bank</seg>",
        "<doc>\nThe bank",
        "<v.loud Mary Ann>The <c.yellow>bank</c>",
        "The \x1b[1;31mbank\x1b[0m",
        "The \\033[32mbank\\033[m",
        "\x1b]8;;file:///notes\x1b\\The bank\x1b]8;;\x1b\\",
        "{\\em The bank}",
        "{\\fnComic Sans\\pos(10, 20)}The bank",
        "00:01.000 --> 00:03.000 align:start The bank",
        "**The** ***bank***",
    ],
)
def test_markup_leaves_its_prose_alone(text):
    assert words(text) == ["The", "bank"]


def test_a_coloured_word_has_its_sense_and_its_offsets(model):
    (word,) = model.disambiguate("\x1b[31mbank\x1b[0m")
    assert (word.text, word.lemma) == ("bank", "bank")


def test_strings_are_found_as_whole_words_in_any_case_and_spacing():
    text = "Red  fox, red foxes; RED\nfox. C++ red"
    index = LiteralIndex(text, 0, len(text))
    assert index.find("red fox") == [(0, 8), (21, 28)]
    assert (index.find("c++"), index.find("ed fox"), index.find("red hen")) == ([(30, 33)], [], [])


def test_thinning_keeps_the_pieces_nearest_to_the_words():
    places = np.arange(30)
    pieces, spans = Pieces(places, places, places + 1), np.array([[5, 6], [20, 22]])
    assert pieces.thinned(spans, 6).ids.tolist() == [4, 5, 6, 19, 20, 21]
    assert pieces.thinned(spans, 1).ids.tolist() == [5, 20]
    assert pieces.thinned(spans, 30) is pieces


def test_prose_among_tables_of_numbers_keeps_its_senses(model):
    table = "12 3.5 407 | " * 400
    found = model.disambiguate(f"{table}\n\nMy bank raised its fees.\n\n{table}")
    assert [word.lemma for word in found] == ["bank", "raise", "fee"]
    assert found[0].sense.key == "bank%1:14:00::"
