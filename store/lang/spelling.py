"""Respell what print, speech and typing do to words, as a dictionary has them."""

import re
import unicodedata
from itertools import product

from metasense.store.lang.closed_classes import PREFIXES, role
from metasense.store.lang.prose import PlainText, Role, Vocabulary

_PLAIN = {
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‘’‚ʼ´", "'"),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("‒–—―", " - "),
    **dict.fromkeys("\u2028\x85", "\n"),
    **dict.fromkeys("\u2029\f", "\n\n"),
    # A zero-width space parts two words, unless they make one.
    "\u200b": "\u200b",
    "œ": "oe",
    "æ": "ae",
}
_UNUSUAL = re.compile(r"\xad\r?\n|[^\W\d_][\u0300-\u036f]+|[^\x20-\x7e\n]")
_BREAK = re.compile(r"(?<=[A-Za-z])(?:-(?: *\n *| )?|\u200b)(?=([A-Za-z]{1,40})(-?))|\u200b")
_WORD_BEFORE = re.compile(r"(-?)([A-Za-z]+)$")
#: Without its hyphen, each of these is another word.
_AGAIN = re.compile(r"(?:sign|cover|form|sen[dt]|press|leas|sort|serv|treat|dress|mark|pair|fus)")
_NUMBER_EDGE = re.compile(
    r"(?<=\d)(?=(?P<unit>[A-Za-z]{2,})\b)|(?<=[a-z]{3})(?=\d{1,3}\b)",
)
_CAPITALS = re.compile(r"\b[A-Z][A-Z']*\b(?:[^\w\n]{1,3}(?:\d+\W{1,2})?[A-Z][A-Z']*\b)*(?<=[A-Z])")
_CAPITAL_WORD = re.compile(r"(?<=')[A-Z]+|[A-Z]+N(?='T)|[A-Z]{2,}|(?<= )A(?= )")
_ODD_ENDING = re.compile(r"\b[A-Za-z]++(?:(?<=in)'?|(?<=eth))(?!\w)")
_STRETCH = re.compile(r"([A-Za-z])\1\1+")
_STRETCHED = re.compile(r"\b(?=[A-Za-z]*?([A-Za-z])\1\1)[A-Za-z]{3,40}\b")
_ARCHAIC = {"hath": "has", "doth": "does", "saith": "says", "dost": "do", "hast": "have"}
_ARCHAIC_WORD = re.compile(rf"\b(?:{'|'.join(_ARCHAIC)})\b")


def _plain_character(match: re.Match[str]) -> str:
    written = match[0]
    if written in _PLAIN:
        return _PLAIN[written]
    category = unicodedata.category(written[0])
    if category == "Cf":
        return ""
    # A symbol or a footnote's mark glued to a word would make the word itself unknown.
    if category in {"So", "Sk", "No", "Lm", "Cc", "Cs", "Cn", "Co"} or category[0] == "Z":
        return " "
    return unicodedata.normalize("NFKC", written)


def with_plain_characters(plain: PlainText) -> PlainText:
    return plain.rewritten(_UNUSUAL, _plain_character)


class Speller:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def __call__(self, plain: PlainText) -> PlainText:
        text = plain.text
        if "-" in text or "\u200b" in text:
            plain = plain.rewritten(_BREAK, self._mended_break)
        if re.search(r"\d", text):
            plain = plain.rewritten(_NUMBER_EDGE, self._space_beside_number)
        if re.search(r"[A-Z]{2}", text):
            plain = plain.rewritten(_CAPITALS, self._without_shouting)
        if _STRETCH.search(text):
            plain = plain.rewritten(_STRETCHED, self._unstretched)
        plain = plain.rewritten(_ARCHAIC_WORD, lambda word: _ARCHAIC[word[0]])
        return plain.rewritten(_ODD_ENDING, self._with_usual_ending)

    def _is_word(self, word: str) -> bool:
        return role(word.lower()) in (Role.FUNCTION_WORD, Role.EITHER) or self._vocabulary.has(word)

    def _mended_break(self, match: re.Match[str]) -> str:
        """Nothing if the two sides are one word; else a hyphen, or the gap that was there."""
        gap, after, at = match[0], match[1], match.start()
        unmended = " " if gap == "\u200b" else "-" if "\n" in gap else gap
        if not after or not (found := _WORD_BEFORE.search(match.string, max(0, at - 40), at)):
            return unmended
        before = found[2]
        if gap == "-" and (found[1] or match[2] or (before == "re" and _AGAIN.match(after))):
            return gap
        if gap != "\u200b" and self._vocabulary.has_phrase(before, after):
            return unmended
        if self._is_word(before + after) and (after.islower() or before.isupper()):
            # In "a dash- like this", two whole words stay two.
            two = gap == "- " and before not in PREFIXES and role(after) is not Role.CONTENT
            return gap if two else ""
        broken = "\n" in gap and after.islower() and not self._is_word(after)
        return "" if broken and before not in PREFIXES else unmended

    def _space_beside_number(self, edge: re.Match[str]) -> str:
        text, at = edge.string, edge.start()
        if unit := edge["unit"]:
            in_a_code = re.search(r"[A-Za-z_]\d+$", text[max(0, at - 20) : at])
            return "" if in_a_code or unit.lower() in {"st", "nd", "rd", "th"} else " "
        word = re.search(r"\w+$", text[max(0, at - 40) : at])
        return " " if word and self._vocabulary.has_in_lower_case(word[0]) else ""

    def _without_shouting(self, run: re.Match[str]) -> str:
        """Capitals stay on abbreviations. Alone, a word that may be one is taken for one."""
        vocabulary = self._vocabulary

        def is_ordinary(word: str) -> bool:
            return role(word.lower()) is not Role.CONTENT or vocabulary.has_in_lower_case(word)

        def quiet(match: re.Match[str]) -> str:
            word = match[0]
            if is_ordinary(word) or run[0].startswith("'T", match.end()):
                return word.lower()
            return word if len(word) < 5 or vocabulary.has_in_capitals(word) else word.title()

        words = re.findall(r"[A-Z]{2,}", run[0])
        shouted = any(
            is_ordinary(word)
            and len(word) + len(words) > 3
            and not vocabulary.has_in_capitals(word)
            for word in words
        )
        return _CAPITAL_WORD.sub(quiet, run[0]) if shouted else run[0]

    def _unstretched(self, match: re.Match[str]) -> str:
        word = match[0]
        parts = _STRETCH.split(word)
        if self._vocabulary.has(word) or len(parts) > 7 or len(set(word.lower())) == 1:
            return word
        spellings = product(*([p * 2, p] if at % 2 else [p] for at, p in enumerate(parts)))
        words = list(map("".join, spellings))
        common = [w for w in words if role(w.lower()) in (Role.FUNCTION_WORD, Role.EITHER)]
        return next(iter(common or filter(self._vocabulary.has_in_lower_case, words)), word)

    def _with_usual_ending(self, match: re.Match[str]) -> str:
        """For "runnin'" and "knoweth". An apostrophe may also close a quotation."""
        written, word = match[0], match[0].rstrip("'")
        if self._is_word(word):
            return written
        if word.endswith("in"):
            spellings = [f"{word}g"] if word.islower() or written != word else []
        else:
            stem = word[:-3]
            spellings = [f"{stem}s", f"{stem}es", f"{stem[:-1]}s"]
            if self._vocabulary.has(f"{stem}e") or stem.endswith(("s", "h", "o")):
                spellings.insert(0, f"{stem}es")
        return next(filter(self._is_word, spellings), written)
