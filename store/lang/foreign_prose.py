"""Words and sentences of text in any script."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import regex

from metasense.store.lang.prose import Offsets, PlainText, Role, Token

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー々]"
_LETTER = rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}\p{{N}}\xad\u200c·])"
#: The parts of a lemma or of a word with hyphens or apostrophes.
PART = regex.compile(rf"{_UNSPACED}+|{_LETTER}+")
_RUN = regex.compile(
    rf"(?P<code>(?:[a-z]{{2,12}}://|www\.)\S+|[a-zA-Z\d.+-]{{0,64}}@[a-zA-Z\d.-]+)"
    rf"|(?P<unspaced>{_UNSPACED}+)|{_LETTER}+(?:['’-]{_LETTER}+){{0,5}}"
)
#: What no word boundary cuts through. Thai writes some vowels before their consonant.
_CLUSTER = regex.compile(r"[เ-ไ]?\X[ะาำ]?")
_MOST_CLUSTERS_IN_A_WORD = 12
_BLANKS = re.compile(r"[\s\x00-\x1f\u200b\ud800-\udfff]+")
_SENTENCE_END = regex.compile(r"[.!?]\s(?=[\p{P}\s]{0,3}[\p{Lu}\p{Lo}])|[。！？؟।]\s?|\n")
#: Marks that dictionaries write and texts leave out: vowels in Arabic and Hebrew, and stress.
_POINTING = regex.compile(r"[\p{Cf}\u0301\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]")
_SAME_LETTER = str.maketrans("’‐ёأإآٱşţ", "'-еااااșț")


def fold(text: str) -> str:
    """Spell `text` as a lemma. Accents stay, since here they tell words apart."""
    if not text.isascii():
        text = _POINTING.sub("", unicodedata.normalize("NFKC", text).lower())
    return "_".join(text.lower().translate(_SAME_LETTER).split())


def role(form: str) -> Role:
    """With no list of a language's function words, the sentence decides for every word."""
    return Role.SYMBOL if any(map(str.isdigit, form)) else Role.EITHER


class ForeignProse:
    def __init__(self, plain: PlainText, is_word: Callable[[str], bool]) -> None:
        self._is_word = is_word
        # From here on a line break stands for a blank line, and ends a sentence.
        plain = plain.rewritten(_BLANKS, lambda gap: "\n" if gap[0].count("\n") > 1 else " ")
        self._lines = plain.text
        self.plain = replace(plain, text=plain.text.replace("\n", " "))

    @cached_property
    def sentence_starts(self) -> list[int]:
        ends = [end.end() for end in _SENTENCE_END.finditer(self._lines)]
        return [0, *self.plain.starts[[at for at in ends if at < len(self._lines)]].tolist()]

    def _fewest_words(self, start: int, end: int) -> list[Offsets]:
        """Cut a run with no spaces into as few known words as can be, and few leftovers."""
        text = self._lines
        edges = [start, *(cluster.end() for cluster in _CLUSTER.finditer(text, start, end))]
        best = [(0.0, 0)]
        for last in range(1, len(edges)):
            firsts = range(max(0, last - _MOST_CLUSTERS_IN_A_WORD), last)
            words = (at for at in firsts if self._is_word(text[edges[at] : edges[last]]))
            best.append(min([(best[-1][0] + 1.5, last - 1), *((best[a][0] + 1, a) for a in words)]))
        spans, last = [], len(edges) - 1
        while last:
            spans.append((edges[best[last][1]], edges[last]))
            last = best[last][1]
        return spans[::-1]

    def _words(self) -> Iterator[tuple[Offsets, bool]]:
        """Each, with whether it is code."""
        for run in _RUN.finditer(self._lines):
            if run["unspaced"]:
                yield from ((span, False) for span in self._fewest_words(*run.span()))
            elif run["code"] or run[0].isalpha() or self._is_word(run[0]):
                yield run.span(), bool(run["code"])
            else:
                yield from (
                    (part.span(), False) for part in PART.finditer(self._lines, *run.span())
                )

    @cached_property
    def tokens(self) -> list[Token]:
        text, starts, ends = self._lines, self.plain.starts.tolist(), self.plain.ends.tolist()
        tokens: list[Token] = []
        done = 0
        for (lo, hi), is_code in self._words():
            if not tokens or starts[lo] >= tokens[-1].end:
                gap = text[done:lo].replace("\n", "\n\n").replace("’", "'")
                kind = Role.SYMBOL if is_code else role(text[lo:hi])
                tokens.append(Token(starts[lo], ends[hi - 1], text[lo:hi], gap, kind))
            done = hi
        return tokens

    def spelling(self, start: int, end: int) -> str:
        return self.plain.covering(start, end).strip()

    def showing(self, spans: Sequence[Offsets]) -> "ForeignProse":
        return self if all(self.spelling(*span) for span in spans) else self._with_markup

    @cached_property
    def _with_markup(self) -> "ForeignProse":
        return ForeignProse(self.plain.as_written(), self._is_word)
