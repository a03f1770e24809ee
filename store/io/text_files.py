"""Read text files as people save them: packed or not, with any byte order mark or line end."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import PACKED_SUFFIXES, READ_FAULTS, unpacked

#: What `open_text` makes of bytes that are not UTF-8.
UNDECODED = re.compile("[\ud800-\udfff]")


def plain_suffix(path: Path) -> str:
    """The suffix under any .gz, .bz2 or .xz."""
    return (path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path).suffix.lower()


@contextmanager
def open_bytes(source: Path | Any) -> Iterator[io.BufferedReader]:
    """Open and unpack a path, or a stream that is open already."""
    is_path = isinstance(source, Path)
    try:
        with source.open("rb") if is_path else nullcontext(source) as stream:
            yield unpacked(stream)
    except (*READ_FAULTS, UnicodeError) as error:
        raise ResourceError(
            f"Cannot read {source if is_path else 'the input'} ({first_line(error)}). "
            "Check the path, or copy the file again."
        ) from error


def open_text(stream: Any, name: object, newline: str | None = None) -> io.TextIOWrapper:
    """UTF-8, or UTF-16 with its mark. Other bytes become lone surrogates, for callers to report."""
    start = stream.peek(32)[:32]
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if wide else "utf-8-sig"
    if start.decode(encoding, "ignore").count("\0") > 1:
        raise ResourceError(
            f"{name} holds NUL bytes: it is not text, or it is UTF-32, or UTF-16 with no byte "
            "order mark. Save it as UTF-8 text."
        )
    return io.TextIOWrapper(stream, encoding, "surrogateescape", newline)


def read_text(path: Path) -> str:
    with open_bytes(path) as stream:
        text = open_text(stream, path).read()
    if undecoded := UNDECODED.search(text):
        line = text.count("\n", 0, undecoded.start()) + 1
        raise ResourceError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.")
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Number and text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, line.strip()
