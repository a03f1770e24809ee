"""Tell tags from prose that merely has angle brackets, in text whose format nobody has declared."""

import re

from metasense.store.lang.prose import PlainText

#: These may stand inside a word; other tags part words, and those of blocks part sentences.
INLINE = frozenset(
    "a abbr b big c em font i ins mark rb ruby s small span strike strong u wbr".split()
)
BLOCKS = frozenset(
    """address article aside blockquote body button caption dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html label legend li main menu
    nav ol option p pre section summary table td textarea th title tr ul""".split()
)
_OTHERS = frozenset(
    """area audio base bdi bdo br canvas center cite code col colgroup data datalist del dfn embed
    iframe img input kbd lang link map math meta meter noscript object optgroup output param path
    picture progress q rp rt samp script select slot source style sub sup svg tbody template tfoot
    thead time track tt var video""".split()
)
_ELEMENTS = INLINE | BLOCKS | _OTHERS
#: The attributes of HTML that need no value.
_SWITCHES = frozenset(
    """allowfullscreen alt async autofocus autoplay border checked class compact contenteditable
    controls crossorigin declare default defer disabled download draggable formnovalidate hidden
    href inert ismap itemscope loop mozallowfullscreen multiple muted nohref nomodule noresize
    noshade novalidate nowrap open playsinline popover readonly required reversed sandbox scoped
    seamless selected spellcheck value webkitallowfullscreen""".split()
)
_NAME = r"[a-z][\w:.-]{0,60}+"
_ATTRIBUTE = re.compile(
    r"""([\w:@#.\[(*-][\w:.\])-]*+)
    (\s*+=\s*+(?:\\?"[^"<]*+"|\\?'[^'<]*+'|[“”][^“”<]*+[“”]|[^\s<>]*+))?""",
    re.VERBOSE,
)
_TAG = re.compile(
    rf"""(?P<ruby></?ruby>|</?rb>|<r[tp]>[^<>]*+(?:</r[tp]>|(?=</ruby>)))
    | <(?P<hidden>script|style)\b[^<>]*+>(?:[^<]++|<(?!/?(?P=hidden)))*+</(?P=hidden)\s*>
    | <!--(?:[^<-]++|<(?!!--)|-(?!->))*+--> | <!(?:doctype|element|entity|attlist)\b[^<>]*+>
    | <\?[a-z][^<>]*+(?<=\?)> | <!\[CDATA\[ | \]\]>
    | (?<!\w)<(?:v|lang)(?:\.[\w-]++)*+(?:\ [^\s<>]++){{1,4}}> | <[\d:.]{{9,12}}>
    | <(?P<closing>/)?(?P<name>{_NAME})
      (?P<attributes>(?:[\s,;]*+{_ATTRIBUTE.pattern})*+)[\s;]*+(?P<empty>/)?>
    | \[/?(?:[biu]|url|quote|color|size|img|font)(?:=[^\[\]]{{0,500}}+)?\]""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOSING = re.compile(rf"</({_NAME})\s*>", re.IGNORECASE)
_IN_A_SENTENCE = re.compile(r"""(?<=[^\s>][ (“"'])|(?<=[^\s>] [(“"'])""")


def _is_real(tag: re.Match[str], name: str, closed: set[str]) -> bool:
    """Neither "if price<cost and tax=0 or rain>5" nor "enter <password> here" holds a tag."""
    if tag["closing"] or (tag["name"].lower() in closed and len(name) > 1):
        return True
    attributes = _ATTRIBUTE.findall(tag["attributes"])
    bare = {word.lower() for word, value in attributes if not value and word.isalpha()}
    if name in _ELEMENTS:
        return bare <= _SWITCHES
    if attributes or tag["empty"]:
        return not bare
    return name in closed or not _IN_A_SENTENCE.match(tag.string, tag.start())


def without_tags(plain: PlainText) -> PlainText:
    """Take out the tags of HTML, XML, WebVTT and BBCode, with scripts, styles and comments."""
    closed = {name.lower() for name in _CLOSING.findall(plain.text)}

    def in_place_of(tag: re.Match[str]) -> str:
        if tag["ruby"]:  # A reading that is written above a word is no part of the text.
            return ""
        # WebVTT writes its classes after a full stop.
        if not (name := (tag["name"] or "").lower().partition(".")[0]):
            return " "
        if not _is_real(tag, name, closed):
            return tag[0]
        if name in BLOCKS:
            return "\n\n"
        beside_another = tag["closing"] and tag.string.startswith("<", tag.end())
        return "" if name in INLINE and not beside_another else " "

    return plain.rewritten(_TAG, in_place_of)
