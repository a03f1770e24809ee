"""Find the prose of HTML and Markdown documents, block by block, with its place in the source."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any, NamedTuple

import numpy as np
import pyromark

from metasense.store.lang.markup import without_markup
from metasense.store.lang.prose import Excerpt
from metasense.store.lang.tags import BLOCKS, INLINE

_ENTITY = re.compile(r"&#?\w{1,32};?")
_NOT_SHOWN = frozenset({"script", "style", "rt", "rp"})
_CODE = frozenset({"code", "kbd", "samp"})
#: A <pre> may hold a poem or a whole book, so it is code only where a class says so.
_CLASS_OF_CODE = re.compile(r"code|highlight|lang|listing|pretty|screen|source|syn")
#: Its first line sets a key, which tells it from prose between two rules.
_FRONT_MATTER = re.compile(
    r"""\s*+(---|\+\+\+)[ \t]*\n(?=(?:\s*+\#.*\n)*+\s*+["']?[\w.-]++["']?\ ?[:=])
    (?:.*\n)*?(?:\1|\.\.\.)[ \t]*(?=\n|\Z)""",
    re.VERBOSE,
)
_EXTENSIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_OLD_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
    | pyromark.Options.ENABLE_GFM
)
_INLINE_MARKDOWN = frozenset({"Emphasis", "Strong", "Strikethrough", "Link", "Image"})
_LONGEST_CODE = 100


@dataclass
class Block:
    """A paragraph, heading, item or cell. Its span has its inline markup too."""

    start: int
    end: int
    excerpts: list[Excerpt] = field(default_factory=list)


class _Blocks:
    """Gathers a document's blocks as a parser walks through it."""

    def __init__(self) -> None:
        self.found: list[Block] = []
        self._open: Block | None = None
        self._has_prose = False

    def add(self, start: int, end: int, text: str = "") -> None:
        """With no `text`, the span is inline markup."""
        self._extend(start, end, text)
        self._has_prose |= bool(text.strip())

    def add_code(self, start: int, end: int, code: str) -> None:
        """The encoder reads code that is part of a sentence. In backticks it gets no sense."""
        words = re.sub(r"[`']", " ", code[:_LONGEST_CODE]).split()
        self._extend(start, end, f"`{' '.join(words)}`" if words else "")

    def _extend(self, start: int, end: int, text: str) -> None:
        block = self._open = self._open or Block(start, end)
        block.end = max(block.end, end)
        if text:
            block.excerpts.append((start, end, text))

    def close(self) -> None:
        if self._open and self._has_prose:
            self.found.append(self._open)
        self._open, self._has_prose = None, False


class _Event(NamedTuple):
    start: int
    #: "open", "close", "text", or "other" for a comment or a declaration.
    kind: str
    tag: str = ""
    classes: str = ""


class _EventParser(HTMLParser):
    """Each event's span runs to the start of the next."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self.events: list[_Event] = []
        self.feed(source)
        self.close()

    def _note(self, kind: str, tag: str = "", classes: str = "") -> None:
        line, column = self.getpos()
        self.events.append(_Event(self._line_starts[line - 1] + column, kind, tag, classes))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("open", tag, dict(attrs).get("class") or "")

    def handle_endtag(self, tag: str) -> None:
        self._note("close", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Browsers take `<![...>` for a comment, where this parser would raise."""
        return self.parse_bogus_comment(i)


def _add_text(blocks: _Blocks, source: str, start: int, end: int) -> None:
    for entity in _ENTITY.finditer(source, start, end):
        if (meant := html.unescape(entity[0])) != entity[0]:
            blocks.add(start, entity.start(), source[start : entity.start()])
            blocks.add(*entity.span(), meant)
            start = entity.end()
    blocks.add(start, end, source[start:end])


def _add_html(blocks: _Blocks, source: str, first: int, last: int) -> None:
    events = _EventParser(source[first:last]).events
    ends = [*(first + event.start for event in events[1:]), last]
    # The element whose content is being passed over, and the last one that opened.
    skipped, parent = "", _Event(0, "open")
    for event, end in zip(events, ends, strict=False):
        start, tag = first + event.start, event.tag
        if event.kind == "text":
            if skipped in _CODE:
                blocks.add_code(start, end, html.unescape(source[start:end]))
            elif not skipped:
                _add_text(blocks, source, start, end)
            continue
        if event.kind == "close" and tag in (skipped, "ruby"):
            skipped = ""
        if tag in BLOCKS:
            blocks.close()
            skipped = skipped if skipped == "pre" else ""
        elif tag not in ("script", "style") and event.kind != "other":
            beside_another = event.kind == "close" and source.startswith("<a", end)
            joins = (tag in INLINE or tag in _NOT_SHOWN) and not beside_another
            blocks.add(start, end, "" if joins else "\n" if tag == "br" else " ")
        if event.kind == "open":
            is_listing = tag == "pre" and _CLASS_OF_CODE.search(f"{parent.classes} {event.classes}")
            if not skipped and (is_listing or tag in _NOT_SHOWN or tag in _CODE):
                skipped = tag
            parent = event


def html_blocks(source: str) -> list[Block]:
    blocks = _Blocks()
    _add_html(blocks, source, 0, len(source))
    blocks.close()
    return blocks.found


def _name_of(event: Any) -> tuple[str, Any]:
    """The parser gives a name alone, or a mapping from a name to its content."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _markdown_events(source: str) -> Iterator[tuple[str, Any, int, int]]:
    """Yield each event's name, content and span. The parser's own spans count bytes."""
    first = matter.end() if (matter := _FRONT_MATTER.match(source)) else 0
    is_first_byte = np.frombuffer(source[first:].encode(), np.uint8) & 0xC0 != 0x80
    places = first + np.cumsum(np.append(False, is_first_byte))
    for event, span in pyromark.events_with_range(source[first:], options=_EXTENSIONS):
        yield *_name_of(event), int(places[span["start"]]), int(places[span["end"]])


def markdown_blocks(source: str) -> list[Block]:
    blocks, in_code = _Blocks(), False
    for name, content, start, end in _markdown_events(source):
        if name in ("Start", "End"):
            if (element := _name_of(content)[0]) in _INLINE_MARKDOWN:
                blocks.add(start, end)
                continue
            blocks.close()
            in_code = (name, element) == ("Start", "CodeBlock")
            if (name, element) == ("Start", "HtmlBlock"):
                _add_html(blocks, source, start, end)
        elif name == "Text" and not in_code:
            blocks.add(start, end, content)
        elif name == "Code":
            blocks.add_code(start, end, content)
        elif name in ("SoftBreak", "HardBreak"):
            blocks.add(start, end, "\n")
        elif name == "InlineHtml":
            # To Markdown, "<cost and rain>" is a tag.
            blocks.add(start, end, without_markup(source[start:end]).text)
    blocks.close()
    return blocks.found
