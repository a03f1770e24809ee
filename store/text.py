"""Find the sentences and words of raw text."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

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


def word_spans(text: str) -> Iterator[Span]:
    """Words and clitics in order, leaving out URLs, addresses, paths and code."""
    for chunk in _CHUNK.finditer(text):
        if len(chunk[0]) <= _LONGEST_WORD_CHUNK and not _CODE.search(chunk[0]):
            for word in WORD.finditer(text, *chunk.span()):
                yield word.span()
