"""Read text files, packed or not, with or without a byte order mark, and with any line end."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import PACKED_SUFFIXES, READ_FAULTS, unpacked

BYTE_ORDER_MARK = "\ufeff"


class EncodingError(ResourceError):
    """A file is not text in the encoding that it was read in."""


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
    except READ_FAULTS as error:
        raise ResourceError(
            f"Cannot read {source if is_path else 'the input'} ({first_line(error)}). "
            "Check the path, or copy the file again."
        ) from error


def decoded_lines(
    stream: Any, name: object, encoding: str | None = None, newline: str | None = None
) -> Iterator[str]:
    """Yield a binary stream's lines. `encoding` is --encoding, where the command has that flag."""
    number = 0
    try:
        lines = io.TextIOWrapper(stream, encoding or "utf-8", newline=newline)
        for line in lines:
            # Binary files and UTF-16 can pass for UTF-8, and would then seem to hold no words.
            if not number and line.count("\0") > 1:
                raise UnicodeError
            number += 1
            yield line
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        advice = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        raise EncodingError(
            f"{name}, line {number + 1}: this is not {(encoding or 'utf-8').upper()} text. "
            f"Save the file as UTF-8{advice if encoding else ''}."
        ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    with open_bytes(path) as stream:
        return "".join(decoded_lines(stream, path, encoding)).removeprefix(BYTE_ORDER_MARK)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Number and text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, line.strip()
