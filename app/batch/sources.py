"""One input file: its format, and its lines."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from metasense.app.batch import treebanks
from metasense.store.io.text_files import BYTE_ORDER_MARK, decoded_lines, open_bytes, plain_suffix

FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".conllu", ".conllup"), "conllu"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    ".parquet": "parquet",
    ".srt": "srt",
    ".vtt": "vtt",
    ".xml": "xml",
}
_JSON_OBJECT = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
#: A line of only these does not yet show what a file holds.
_SAYS_NOTHING = re.compile(r"#.*|[\s\[{]*", re.DOTALL)


@dataclass(frozen=True)
class Source:
    """With no path, it is standard input."""

    path: Path | None
    name: str
    #: With none, the suffix tells it, or else the first line.
    format: str | None = None
    #: What a record of plain text is: a line, a paragraph or the file.
    unit: str | None = None
    encoding: str = "utf-8"
    #: In a folder, a line's number alone would not tell records apart.
    in_folder: bool = False

    @property
    def stated_format(self) -> str | None:
        return self.format or (FORMAT_OF_SUFFIX.get(plain_suffix(self.path)) if self.path else None)

    @property
    def file(self) -> Path | IO[bytes]:
        return self.path or sys.stdin.buffer

    def default_id(self, number: int) -> int | str:
        return f"{self.name}:{number}" if self.in_folder else number


def _format_of_content(opening: list[str]) -> str:
    if opening and (treebanks.is_token_line(opening[-1]) or treebanks.declared_columns(opening[0])):
        return "conllu"
    return "jsonl" if _JSON_OBJECT.match("".join(opening)) else "text"


@contextmanager
def open_lines(source: Source) -> Iterator[tuple[str, Iterator[str]]]:
    """A text file's format and lines. Only CoNLL-U keeps its own line ends and byte order mark."""
    with open_bytes(source.file) as stream:
        file, opening = decoded_lines(stream, source.name, source.encoding, newline=""), []
        for line in islice(file, 100):
            opening.append(line)
            if not _SAYS_NOTHING.fullmatch(line.removeprefix(BYTE_ORDER_MARK)):
                break
        unmarked = [line.removeprefix(BYTE_ORDER_MARK) for line in opening]
        if (kind := source.stated_format or _format_of_content(unmarked)) == "conllu":
            yield kind, chain(opening, file)
        else:
            yield kind, (re.sub(r"\r\n?\Z", "\n", line) for line in chain(unmarked, file))
