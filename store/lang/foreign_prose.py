"""Words and sentences of text in any script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import regex

from metasense.store.lang.morphology import POINTING, IsWord, Morphology, Segment
from metasense.store.lang.prose import Offsets, PlainText, Role, Token

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー々]"
_LETTER = rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}\p{{N}}\xad\u200c·])"
#: The parts of a lemma or of a word with hyphens or apostrophes.
PART = regex.compile(rf"{_UNSPACED}+|{_LETTER}+")
_RUN = regex.compile(
    rf"(?P<code>(?:[a-z]{{2,12}}://|www\.)\S+|[a-zA-Z\d.+-]{{0,64}}@[a-zA-Z\d.-]+)"
    rf"|(?P<unspaced>{_UNSPACED}+)|{_LETTER}+(?:['’-]{_LETTER}+){{0,5}}"
)
_BLANKS = re.compile(r"[\s\x00-\x1f\u200b\ud800-\udfff]+")
_SENTENCE_END = regex.compile(r"[.!?]\s(?=[\p{P}\s]{0,3}[\p{Lu}\p{Lo}])|[。！？؟।]\s?|\n")
#: The encoders have seen few vowel marks, and few words in capitals.
_POINTED = regex.compile(rf"([\p{{Arabic}}\p{{Hebrew}}\p{{Cyrillic}}]){POINTING}+")
_IN_CAPITALS = regex.compile(r"\b\p{Lu}+(?:[ ,]+\p{Lu}+\b){2,}")


def _in_lower_case(words: re.Match[str]) -> str:
    return lower if len(lower := words[0].capitalize()) == len(words[0]) else words[0]


class ForeignProse:
    def __init__(self, plain: PlainText, morphology: Morphology, is_word: IsWord) -> None:
        self._morphology, self._is_word = morphology, is_word
        plain = plain.rewritten(_POINTED, lambda letter: letter[1])
        plain = plain.rewritten(_IN_CAPITALS, _in_lower_case)
        # From here on a line break stands for a blank line, and ends a sentence.
        plain = plain.rewritten(_BLANKS, lambda gap: "\n" if gap[0].count("\n") > 1 else " ")
        self._lines = plain.text
        self.plain = replace(plain, text=plain.text.replace("\n", " "))

    @cached_property
    def sentence_starts(self) -> list[int]:
        ends = [end.end() for end in _SENTENCE_END.finditer(self._lines)]
        return [0, *self.plain.starts[[at for at in ends if at < len(self._lines)]].tolist()]

    def _words(self) -> Iterator[Segment]:
        for run in _RUN.finditer(self._lines):
            start, end = run.span()
            if run["unspaced"]:
                for word in self._morphology.segments(run[0], self._is_word):
                    yield word._replace(start=start + word.start, end=start + word.end)
            elif run["code"] or run[0].isalpha() or self._is_word(run[0]):
                yield Segment(start, end, run[0], Role.SYMBOL if run["code"] else None)
            else:
                parts = PART.finditer(self._lines, start, end)
                yield from (Segment(part.start(), part.end(), part[0]) for part in parts)

    @cached_property
    def tokens(self) -> list[Token]:
        text, starts, ends = self._lines, self.plain.starts.tolist(), self.plain.ends.tolist()
        tokens: list[Token] = []
        done = 0
        for lo, hi, form, role in self._words():
            if not tokens or starts[lo] >= tokens[-1].end:
                gap = text[done:lo].replace("\n", "\n\n").replace("’", "'")
                role = role or self._morphology.role(form)
                tokens.append(Token(starts[lo], ends[hi - 1], form, gap, role))
            done = hi
        return tokens

    def spelling(self, start: int, end: int) -> str:
        return self.plain.covering(start, end).strip()

    def showing(self, spans: Sequence[Offsets]) -> "ForeignProse":
        return self if all(self.spelling(*span) for span in spans) else self._with_markup

    @cached_property
    def _with_markup(self) -> "ForeignProse":
        return ForeignProse(self.plain.as_written(), self._morphology, self._is_word)
