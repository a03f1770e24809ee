"""Respell text so that typography and tokenisation do not change what the encoder reads."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np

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


def respell(text: str) -> tuple[str, np.ndarray]:
    """Return the new text, and for each of its characters the offset that it came from."""
    origins = np.arange(len(text))
    for pattern, replace in _RULES:
        parts, sources, done = [], [], 0
        for match in pattern.finditer(text):
            start, end = match.span()
            new = replace(match[0])
            same_length = len(new) == end - start
            parts += [text[done:start], new]
            sources.append(origins[done:start])
            sources.append(origins[start:end] if same_length else origins[[start] * len(new)])
            done = end
        if parts:
            text = "".join([*parts, text[done:]])
            origins = np.concatenate([*sources, origins[done:]])
    return text, origins
