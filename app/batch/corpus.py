"""The files that make up a corpus, and their records in order."""

import logging
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from metasense.app.batch.journal import SIDE_SUFFIXES
from metasense.app.batch.readers import FORMAT_OF_SUFFIX, Source, read_file
from metasense.app.batch.records import Record, as_json
from metasense.store.errors import InputError, ResourceError, first_line
from metasense.store.io.text_files import plain_suffix

logger = logging.getLogger("metasense")
_READ_IN_A_FOLDER = {"", ".txt", ".text", ".md", *FORMAT_OF_SUFFIX}


def _files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Links are followed, but not in a circle."""
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise ResourceError(
            f"Cannot list {folder} ({first_line(error)}). Check its permissions."
        ) from error
    for path in paths:
        if not (path.name.startswith((".", "__MACOSX")) or path.name.endswith(SIDE_SUFFIXES)):
            yield from _files(path, above | {real}) if path.is_dir() else [path]


def find_sources(given: str, kind: str | None = None, unit: str | None = None) -> list[Source]:
    """`given` is a file, a folder or "-". With a `kind`, all of a folder's files are of it."""
    if given == "-":
        return [Source(None, "standard input", kind, unit)]
    if not (root := Path(given)).is_dir():
        return [Source(root, as_json(root.name), kind, unit)]
    sources, others = [], []
    for path in _files(root):
        name = as_json(path.relative_to(root).as_posix())
        if kind or plain_suffix(path) in _READ_IN_A_FOLDER:
            sources.append(Source(path, name, kind, unit, in_folder=True))
        else:
            others.append(name)
    if others:
        logger.warning(
            "Files of other kinds are passed over (%d), such as %r. --format reads every file.",
            len(others),
            others[0],
        )
    return sources


def _identity(file: Path | IO[Any]) -> tuple[int, int] | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_apart(sources: Sequence[Source], out: Path | None) -> None:
    """Files are compared, not names, so that links and the shell's < and > are seen through."""
    written = _identity(out or sys.stdout)
    if written and any(_identity(source.path or sys.stdin) == written for source in sources):
        raise InputError(
            f"{out or 'The output'} is an input too, which would be lost. Choose another --out, "
            "outside any folder that is read."
        )


def read_records(sources: Iterable[Source]) -> Iterator[Record]:
    """In a folder, a file that cannot be read is one bad record, and the others go on."""
    for source in sources:
        try:
            yield from (replace(record, source=source.name) for record in read_file(source))
        except ResourceError as error:
            if not source.in_folder:
                raise
            yield Record("the file", source.name, fault=as_json(error), source=source.name)
