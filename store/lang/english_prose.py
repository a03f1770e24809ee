"""Find the sentences and words of English text, once its markup and odd spellings are undone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from metasense.store.lang.closed_classes import FIXED_PHRASES, PREFIXES, role
from metasense.store.lang.contractions import with_contractions_spelled
from metasense.store.lang.prose import Offsets, PlainText, Role, Token, Vocabulary
from metasense.store.lang.spelling import Speller, with_plain_characters

_SPACING = [
    # Byte-level vocabularies know a word best with a space before it.
    (re.compile(r"""(?<!`)``(?!`)|''|\""""), lambda _: ' " '),
    (re.compile(r"(?<=[(\[,;])(?=[^\W\d_]{2})"), lambda _: " "),
    # From here on a line break stands for a blank line, and ends a sentence.
    (re.compile(r"\s{2,}|\n"), lambda gap: "\n" if gap[0].count("\n") > 1 else " "),
    (re.compile(r"^\s|\s\Z| (?=(?:[,.;:?!)%]+|n't|'(?:s|ll|d|re|ve|m))(?![\w-]))"), lambda _: ""),
    (re.compile(r"(?<=\w)(?=\n)"), lambda _: "."),
]

_CLITIC = r"(?i:(?<!\bca)n't|(?<=\bcan)'t|'(?:s|ll|d|re|ve|m))(?![^\W_])"
_ENDINGS = (
    "com|org|net|edu|gov|io|uk|example|html?|php|js|ts|py|sh|json|xml|ya?ml|toml|css|csv|txt|md"
    "|pdf|docx?|xlsx?|pptx?|jpe?g|png|gif|zip|exe"
)
_TOKEN = re.compile(
    rf"""(?P<simple>[A-Za-z]++(?=[ ,]|\Z))
    | (?P<code>```.{{0,5000}}?``` | (?<!`)`[^`\s][^`\n']{{0,200}}`(?!`)
      | (?:[a-z]{{2,12}}://|www\.)\S+ | [\w.+-]{{0,64}}@\w[\w.-]*
      | (?<![^\s(])(?:--[a-z][\w-]*|[~.]{{0,2}}/\w[\w.-]*/[\w./-]*|[A-Z]:\\\S*)
      | \w[\w.-]{{0,80}}\.(?:{_ENDINGS})\b(?:/\S*)?
      | \w{{1,40}}(?:(?:\.|::|->)\w{{1,40}}){{1,8}}\([^()\n]{{0,200}}\) | \w{{1,80}}\(\)
      | [^\W_]++(?:_++[^\W_]++)+ | [A-Za-z]\w{{0,20}}(?:\+\+|\#)(?!\w) | (?<!\S)\.[A-Z]{{2,}}\b)
    | (?:[A-Za-z]\.){{2,}} | {_CLITIC} | [^\W_](?:(?!{_CLITIC})'?[^\W_])*""",
    re.VERBOSE | re.DOTALL,
)
#: The encoder knows these as they are written; the lexicon does not.
_SPOKEN = {
    "gonna": "going",
    "wanna": "want",
    "gotta": "got",
    "gimme": "give",
    "lemme": "let",
    "dunno": "know",
    "tryna": "trying",
    "sorta": "sort of",
    "outta": "of",
    "thru": "through",
    "tho": "though",
}
_AFTER_A_NUMBER = {"am": "a.m.", "pm": "p.m."}
_CONSONANTS = frozenset("bcdfghjklmnpqrstvwxz")

_SENTENCE_END = re.compile(
    r"""(?<![.!?])(?:[.!?]++(?:\ ?["')\]])*?\ (?=[ "'`(\[-]{0,4}[A-Z0-9])|[.!?]\ (?=[a-z]))|\n"""
)
_ABBREVIATION = re.compile(
    r"(?i)\b(?:[a-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Inc|Corp|Co"
    r"|Ltd|Fig|vs|cf|etc|al|lbs?|oz|ft|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)


class EnglishProse:
    def __init__(self, plain: PlainText, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        plain = with_contractions_spelled(Speller(vocabulary)(with_plain_characters(plain)))
        for pattern, rewrite in _SPACING:
            plain = plain.rewritten(pattern, rewrite)
        self._lines = plain.text
        self.plain = replace(plain, text=plain.text.replace("\n", " "))

    @cached_property
    def _breaks(self) -> list[int]:
        """Where each sentence but the first begins, in the plain text."""
        text = self._lines
        return [
            match.end()
            for match in _SENTENCE_END.finditer(text)
            if match[0][0] != "."
            or not _ABBREVIATION.search(text, max(0, match.start() - 5), match.start())
        ]

    @cached_property
    def sentence_starts(self) -> list[int]:
        return [0, *self.plain.starts[self._breaks].tolist()]

    @cached_property
    def tokens(self) -> list[Token]:
        text, starts, ends = self._lines, self.plain.starts.tolist(), self.plain.ends.tolist()
        breaks = iter([*self._breaks, len(text) + 1])
        tokens: list[Token] = []
        done = next_break = 0
        fixed = {at for phrase in FIXED_PHRASES.finditer(text) for at in range(*phrase.span())}
        for match in _TOKEN.finditer(text):
            (lo, hi), form = match.span(), match[0]
            gap, lower = text[done:lo], form.lower()
            while next_break <= lo:
                gap, next_break = text[done:lo] + "\n\n", next(breaks)
            if lower in _AFTER_A_NUMBER and tokens and tokens[-1].form.isdigit():
                form = _AFTER_A_NUMBER[lower]
            form = _SPOKEN.get(lower, form)
            if match["code"]:
                kind = Role.SYMBOL
            elif lo not in fixed and (match["simple"] or not _is_bound(lower, text, hi)):
                kind = role(form)
            else:
                kind = Role.FUNCTION_WORD
            # One character may become two words, as "℀" does, and the first takes its place.
            if not tokens or starts[lo] >= tokens[-1].end:
                tokens.append(Token(starts[lo], ends[hi - 1], form, gap, kind))
            done = hi
        return tokens

    def spelling(self, start: int, end: int) -> str:
        written = self.plain.covering(start, end).strip()
        return _SPOKEN.get(written.lower(), written)

    def showing(self, spans: Sequence[Offsets]) -> "EnglishProse":
        return self if all(self.spelling(*span) for span in spans) else self._with_markup

    @cached_property
    def _with_markup(self) -> "EnglishProse":
        return EnglishProse(self.plain.as_written(), self._vocabulary)


def _is_bound(word: str, text: str, end: int) -> bool:
    """Tell a prefix, a stammer, the "al" of "al-Sadr", or the "wo" of "won't"."""
    if text.startswith("-", end):
        is_repeated = text[end + 1 : end + 1 + len(word)].lower() == word
        is_article = word in ("al", "el") and text[end + 1 : end + 2].isupper()
        return word in PREFIXES or is_article or (is_repeated and _CONSONANTS.issuperset(word))
    return text[end : end + 3].lower().startswith(("n't", "'t"))
