"""Take out markup and escapes, and keep the prose inside them."""

import html
import re

from metasense.store.text.prose import PlainText

_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
_TREEBANK = re.compile(r"(?i)-([LR][RSC])B-|\\(?=[/*])")
_BRACKETS = {"LR": "(", "RR": ")", "LS": "[", "RS": "]", "LC": "{", "RC": "}"}

#: These may stand inside a word; other tags part words, and those of blocks part sentences.
_INLINE = frozenset("a abbr b big c em font i ins mark s small span strike strong u wbr".split())
_BLOCKS = frozenset(
    """article aside blockquote body button caption dd div dl dt figcaption footer h1 h2 h3 h4 h5
    h6 head header hr label li main nav ol option p pre section table td th title tr ul""".split()
)
# Without an equals sign, what follows a name is more likely prose, as in "<your name here>".
_ATTRIBUTES = r"""(?:\s++[\w:.-]++)*?\s*+=(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+"""
_TAG = re.compile(
    rf"""<(?P<hidden>script|style)\b[^<>]*+>(?:[^<]++|<(?!/?(?P=hidden)))*+</(?P=hidden)\s*>
    | <!--(?:[^<-]++|<(?!!--)|-(?!->))*+--> | <[!?][a-z][^<>]*+> | <!\[CDATA\[ | \]\]>
    | <(?P<closing>/)?(?P<name>[a-z][\w:.-]*+)(?:{_ATTRIBUTES})?\s*+/?>
    | <v\ [^<>]*+> | <[\d:.]{{9,12}}>
    | \[/?(?:[biu]|url|quote|color|size|img|font)(?:=[^\[\]]*+)?\]""",
    re.VERBOSE | re.IGNORECASE,
)
_TIME = r"(?:\d{1,2}:)?\d\d:\d\d[,.]\d{2,3}"
# A sentence often runs on from one cue to the next, so the blank line before a cue goes too.
_CUE = re.compile(
    rf"(?:^|(?:\r?\n){{1,3}})(?:\d{{1,6}}\r?\n)?{_TIME} --> {_TIME}[^\n]*|^\ufeff?WEBVTT"
)
#: SubStation's nine fields of timing and style, before a line's text.
_DIALOGUE = re.compile(r"(?m)^Dialogue: [\w=]+,(?:\d:\d\d:\d\d\.\d\d,){2}(?:[^,\n]*,){6}")
_SUBTITLE_STYLE = re.compile(r"\{\\[^{}]*\}|\{[a-zA-Z]:[^{}\s]{1,20}\}|\\[Nh](?<![:\\]\\.)")
_MARKDOWN = re.compile(r"\*\*+(?=\w)|(?<=[\w.!?])\*\*+|(?<=\])\((?:https?://|[/#.])[^\s()]*\)")
#: The page that a wiki's link leads to, where the link has words of its own.
_WIKI_TARGET = re.compile(r"(?<=\[\[)[^\[\]|\n]{1,200}\|(?=[^\[\]\n]{1,200}\]\])")
_LATEX = re.compile(
    r"""\\(?:begin|end|label|(?:eq|page)?ref|cite[a-z]{0,6})\{[^{}]{0,200}\}
    | \\[a-z]{2,20}\*?(?=\{(?!\\[a-z]{1,4}[\d}]))  # not a word before a subtitle's style""",
    re.VERBOSE,
)


def _in_place_of_tag(tag: re.Match[str]) -> str:
    name = (tag["name"] or "").lower()
    if name in _BLOCKS:
        return "\n\n"
    beside_another = tag["closing"] and tag.string.startswith("<", tag.end())
    return "" if name in _INLINE and not beside_another else " "


def unescaped(plain: PlainText) -> PlainText:
    plain = plain.rewritten(_ENTITY, lambda entity: html.unescape(html.unescape(entity[0])))
    return plain.rewritten(_TREEBANK, lambda escape: _BRACKETS.get((escape[1] or "").upper(), ""))


def without_markup(plain: PlainText) -> PlainText:
    """HTML and XML, BBCode, Markdown, wiki links, LaTeX's commands, subtitles' cues and styles."""
    # Most texts have none, and looking for a character is far quicker than for a pattern.
    text = plain.text
    if "-->" in text:
        plain = plain.rewritten(_CUE, lambda _: " ")
    if "Dialogue: " in text:
        plain = plain.rewritten(_DIALOGUE, lambda _: " ")
    if "[[" in text:
        plain = plain.rewritten(_WIKI_TARGET, lambda _: "")
    if "\\" in text:
        plain = plain.rewritten(_LATEX, lambda _: " ")
    if "<" in text or "[" in text:
        plain = plain.rewritten(_TAG, _in_place_of_tag)
    if "{" in text or "\\" in text:
        plain = plain.rewritten(_SUBTITLE_STYLE, lambda style: "" if "{" in style[0] else " ")
    if "**" in text or "](" in text:
        plain = plain.rewritten(_MARKDOWN, lambda _: "")
    return plain
