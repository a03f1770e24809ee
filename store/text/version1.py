"""Text rules, version 1. Stores were trained under them, so they never change."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from metasense.store.text.prose import Offsets, PlainText, Role, Token, Vocabulary

_PLAIN = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’‚ʼ", "'") | dict.fromkeys("‐‑‒–—−", "-")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}


def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":
        return ""
    # A symbol glued to a word would make the word itself unknown to the encoder.
    if category in {"So", "Sk", "Cc", "Cs", "Cn", "Co"} or category.startswith("Z"):
        return " "
    return _PLAIN.get(character, character)


_RULES: list[tuple[re.Pattern[str], Callable[[str], str]]] = [
    (re.compile(r"[^\x20-\x7e]"), _plain_character),
    (re.compile(r"-[LR]RB-"), _BRACKETS.__getitem__),
    # Byte-level vocabularies know a word best with a space before it.
    (re.compile(r"""``|''|\""""), lambda _: ' " '),
    (re.compile(r"[(\[](?=\w)"), lambda bracket: f"{bracket} "),
    (re.compile(r"(?<= ) +|^ +"), lambda _: ""),
    (re.compile(r" (?=(?:[,.;:?!)%]+|n't|'(?:s|ll|d|re|ve|m))(?![\w-]))"), lambda _: ""),
    (re.compile(r"\b[A-Z]{2,}(?:[ ,'-]+[A-Z]+\b){3,}"), str.capitalize),
]


def respell(text: str) -> PlainText:
    """Keep typography and tokenisation from changing what the encoder reads."""
    source, origins = text, np.arange(len(text))
    for pattern, rewrite in _RULES:
        parts, sources, done = [], [], 0
        for match in pattern.finditer(text):
            start, end = match.span()
            new = rewrite(match[0])
            same_length = len(new) == end - start
            parts += [text[done:start], new]
            sources.append(origins[done:start])
            sources.append(origins[start:end] if same_length else origins[[start] * len(new)])
            done = end
        if parts:
            text = "".join([*parts, text[done:]])
            origins = np.concatenate([*sources, origins[done:]])
    return PlainText(source, text, origins, origins + 1)


_CLITIC = r"(?:n['’]t|['’](?:s|ll|d|re|ve|m))(?![^\W_])"
# Combining accents, soft hyphens and joiners stay inside their word.
_LETTER = r"(?:[^\W_][\u0300-\u036f\u00ad\u200c\u200d\u2060]*)"
WORD = re.compile(
    rf"(?:[a-z]\.){{2,}}|{_CLITIC}|{_LETTER}(?:(?!{_CLITIC})['’]?{_LETTER})*", re.IGNORECASE
)
_CHUNK = re.compile(r"```.{0,5000}?```|(?<!`)`[^`\s][^`\n']{0,200}`(?!`)|\S+", re.DOTALL)
_CODE = re.compile(
    r"""^`.*`$ | :// | ^\W?www\. | \w@\w | ^[@\#]\w | ^--?[a-z][\w-]*$ | ^\W?[~.]{0,2}/\w
    | [^\W_]_+[^\W_] | \w\\\w | \w(?:\((?!e?s\))|\[(?!\d+\])|=|::|->) | [{}] | </?\w+/?>
    | \b[a-z]+[A-Z] | \w\w\.[a-z]{2} | \w/\w+/\w+\.""",
    re.VERBOSE | re.DOTALL,
)
_LONGEST_WORD_CHUNK = 200
_SENTENCE_END = re.compile(
    r"""(?<![.!?…])[.!?…]+(?:\s?(?:''|[”’)\]])|["'])*+\s+(?=[\s"“‘'`(\[]{0,4}[A-Z0-9])"""
    r"|\n[^\S\n]*\n\s*"
)
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Lt|Col|Sgt|Capt|Inc|Corp|Co"
    r"|Ltd|No|Fig|vs|cf|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)$"
)


def sentence_starts(text: str) -> list[int]:
    """Where each sentence begins. A blank line ends a sentence; a line break alone does not."""
    starts = [0]
    for match in _SENTENCE_END.finditer(text):
        at = match.start()
        if text[at] != "." or not _ABBREVIATION.search(text, max(0, at - 5), at):
            starts.append(match.end())
    return starts


def _word_offsets(text: str) -> Iterator[Offsets]:
    """Words and clitics in order, leaving out URLs, addresses, paths and code."""
    for chunk in _CHUNK.finditer(text):
        if len(chunk[0]) <= _LONGEST_WORD_CHUNK and not _CODE.search(chunk[0]):
            for word in WORD.finditer(text, *chunk.span()):
                yield word.span()


# WordNet lists some of these spellings, for iodine, helium and the like.
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those i me my myself you your yours yourself yourselves he him his
    himself she her hers herself it its itself we us our ours ourselves they them their theirs
    themselves who whom whose which what whoever whatever and or nor but if because although
    whether unless than of to at by for from with into onto upon as would could should shall
    ca wo 'll 'd
    """.split()
)


def role(form: str) -> Role:
    # Capitals mark an abbreviation, such as US or WHO, which only its sentence can settle.
    abbreviation = len(form) > 1 and form.isupper()
    if not abbreviation and form.lower().replace("’", "'") in FUNCTION_WORDS:
        return Role.FUNCTION_WORD
    return Role.SYMBOL if len(form) < 2 or any(map(str.isdigit, form)) else Role.EITHER


def tokens_as_written(text: str, words: Iterable[Offsets]) -> list[Token]:
    tokens, done = [], 0
    for start, end in words:
        tokens.append(Token(start, end, text[start:end], text[done:start], role(text[start:end])))
        done = end
    return tokens


class WrittenProse:
    """Words are found in the text as it was sent; only the encoder reads it respelled."""

    def __init__(self, text: str, _: Vocabulary | None = None) -> None:
        self._text = text

    @cached_property
    def plain(self) -> PlainText:
        return respell(self._text)

    @cached_property
    def sentence_starts(self) -> list[int]:
        return sentence_starts(self._text)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_as_written(self._text, _word_offsets(self._text))

    def spelling(self, start: int, end: int) -> str:
        return self._text[start:end]

    def showing(self, spans: Sequence[Offsets]) -> "WrittenProse":
        return self
