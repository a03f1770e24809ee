"""Take markup and escapes out of text of any format, and keep the prose inside them."""

import html
import re

from metasense.store.lang.prose import PlainText
from metasense.store.lang.tags import without_tags

_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
_TREEBANK = re.compile(r"(?i)-([LR][RSC])B-|\\(?=[/*])")
_BRACKETS = {"LR": "(", "RR": ")", "LS": "[", "RS": "]", "LC": "{", "RC": "}"}

_TIME = r"(?:\d{1,2}:)?\d\d:\d\d[,.]\d{2,3}"
# A sentence often runs on from one cue to the next, so the blank line before a cue goes too.
_CUE = re.compile(
    rf"(?:^|(?:\r?\n){{1,3}})(?:\d{{1,6}}\r?\n)?{_TIME} --> {_TIME}(?:[ \t]++\w++:\S++)*+"
    r"|^\ufeff?WEBVTT"
)
#: SubStation's nine fields of timing and style, before a line's text.
_DIALOGUE = re.compile(r"(?m)^Dialogue: [\w=]+,(?:\d:\d\d:\d\d\.\d\d,){2}(?:[^,\n]*,){6}")
#: SubStation's overrides hold no prose, as LaTeX's `{\em ...}` does, and only a font has spaces.
_SUBTITLE_STYLE = re.compile(
    r"""\{(?:\\fn[^\\{}]*+|\\[^\\{}\s(]++(?:\([^(){}]*+\))?\ ?)++\} | \{[a-zA-Z]:[^{}\s]{1,20}\}
    | \\[Nh](?<![:\\]\\.)(?![a-z]{2,20}\*?\{(?!\\))""",
    re.VERBOSE,
)
_MARKDOWN = re.compile(
    r"(?<!\*)\*\*++(?=\w)|(?<=[\w.!?])\*\*++|(?<=\])\((?:https?://|[/#.])[^\s()]*+\)"
)
#: Colours and cursor movements, also as a log spells them out; then links and window titles.
_TERMINAL_CODE = re.compile(
    r"(?:\x1b|\\(?:033|e|x1[bB]|u001[bB])|\^\[)\[[\d;:?]{0,60}+[A-Za-z]"
    r"|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b\([A-B]"
)
#: The page that a wiki's link leads to, where the link has words of its own.
_WIKI_TARGET = re.compile(r"(?<=\[\[)[^\[\]|\n]{1,200}\|(?=[^\[\]\n]{1,200}\]\])")
_LATEX = re.compile(
    r"""\\(?:begin|end|label|(?:eq|page)?ref|cite[a-z]{0,6})\{[^{}]{0,200}\}
    | \\[a-z]{2,20}\*?(?=\{) | (?<=\{)\\[a-z]{2,20}(?=\ )""",
    re.VERBOSE,
)


def _unescaped(plain: PlainText) -> PlainText:
    plain = plain.rewritten(_ENTITY, lambda entity: html.unescape(html.unescape(entity[0])))
    return plain.rewritten(_TREEBANK, lambda escape: _BRACKETS.get((escape[1] or "").upper(), ""))


def without_markup(text: str) -> PlainText:
    """Take out tags, Markdown, wiki links, LaTeX, terminal codes, and subtitles' cues and styles.

    Escapes are undone last, so that an escaped sign is never taken for markup.
    """
    plain = PlainText.of(text)
    # Most texts have none, and looking for a character is far quicker than for a pattern.
    if "[" in text or "\x1b" in text:
        plain = plain.rewritten(_TERMINAL_CODE, lambda code: "" if code[0][-1] in "mK" else " ")
    if "-->" in text:
        plain = plain.rewritten(_CUE, lambda _: " ")
    if "Dialogue: " in text:
        plain = plain.rewritten(_DIALOGUE, lambda _: " ")
    if "[[" in text:
        plain = plain.rewritten(_WIKI_TARGET, lambda _: "")
    if "<" in text or "[" in text:
        plain = without_tags(plain)
    if "{" in text or "\\" in text:
        plain = plain.rewritten(_SUBTITLE_STYLE, lambda style: "" if "{" in style[0] else " ")
        plain = plain.rewritten(_LATEX, lambda _: " ")
    if "**" in text or "](" in text:
        plain = plain.rewritten(_MARKDOWN, lambda _: "")
    return _unescaped(plain)
