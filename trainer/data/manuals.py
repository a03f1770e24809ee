"""Read the paragraphs of a manual in HTML, such as Python's or PostgreSQL's."""

from html.parser import HTMLParser
from pathlib import Path


class _ParagraphParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[str] = []
        self._parts: list[str] | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "p":
            self._parts = []

    def handle_endtag(self, tag: str) -> None:
        if tag == "p" and self._parts is not None:
            self.paragraphs.append(" ".join("".join(self._parts).split()))
            self._parts = None

    def handle_data(self, data: str) -> None:
        if self._parts is not None:
            self._parts.append(data)


def read_paragraphs(page: Path) -> list[str]:
    """Return the text of each <p> element of a page, with single spaces between its words."""
    parser = _ParagraphParser()
    parser.feed(page.read_text(encoding="utf-8"))
    return parser.paragraphs
