"""Read text files as people save them: packed or not, with any byte order mark or line end."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from metasense.store.errors import ResourceError, first_line

_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}


def plain_suffix(path: Path) -> str:
    """The suffix under any .gz, .bz2 or .xz."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


@contextmanager
def open_bytes(source: Path | Any) -> Iterator[io.BufferedReader]:
    """Open a path, unpacking it as its name says. An open stream passes through."""
    try:
        if isinstance(source, Path):
            with _OPENERS.get(source.suffix.lower(), open)(source, "rb") as stream:
                yield stream
        else:
            yield source
    except (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError) as error:
        raise ResourceError(
            f"Cannot read {source} ({first_line(error)}). Check the path, or copy the file again."
        ) from error


def open_text(stream: io.BufferedReader, newline: str | None = "") -> io.TextIOWrapper:
    """UTF-8, or UTF-16 with its mark. Other bytes become lone surrogates, for callers to report."""
    wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", "surrogateescape", newline)


def read_text(path: Path) -> str:
    with open_bytes(path) as stream:
        text = open_text(stream, None).read()
    if undecoded := re.search("[\ud800-\udfff]", text):
        line = text.count("\n", 0, undecoded.start()) + 1
        raise ResourceError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.")
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Number and text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, line.strip()
