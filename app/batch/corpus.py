"""The files that make up a corpus, and their records in order."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from metasense.app.batch.journal import SIDE_SUFFIXES
from metasense.app.batch.readers import read_file
from metasense.app.batch.records import Record, as_json
from metasense.app.batch.sources import FORMAT_OF_SUFFIX, Source
from metasense.store.errors import ResourceError, first_line
from metasense.store.io.text_files import EncodingError, plain_suffix

logger = logging.getLogger("metasense")
_READ_IN_A_FOLDER = {"", ".txt", ".text", *FORMAT_OF_SUFFIX}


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


def find_sources(
    given: str, kind: str | None = None, unit: str | None = None, encoding: str = "utf-8"
) -> list[Source]:
    """`given` is a file, a folder or "-". With a `kind`, all of a folder's files are of it."""
    if given == "-":
        return [Source(None, "standard input", kind, unit, encoding)]
    if not (root := Path(given)).is_dir():
        return [Source(root, as_json(root.name), kind, unit, encoding)]
    sources, others = [], []
    for path in _files(root):
        name = as_json(path.relative_to(root).as_posix())
        if kind or plain_suffix(path) in _READ_IN_A_FOLDER:
            sources.append(Source(path, name, kind, unit, encoding, in_folder=True))
        else:
            others.append(name)
    if others:
        logger.warning(
            "Files of other kinds are passed over (%d), such as %r. --format reads every file.",
            len(others),
            others[0],
        )
    return sources


def read_records(sources: Iterable[Source], undecoded: list[EncodingError]) -> Iterator[Record]:
    """In a folder, a file that cannot be read is one bad record, and the others go on.

    `undecoded` gains the error of each such file that another --encoding might read.
    """
    for source in sources:
        try:
            yield from (replace(record, source=source.name) for record in read_file(source))
        except ResourceError as error:
            if not source.in_folder:
                raise
            if isinstance(error, EncodingError):
                undecoded.append(error)
            yield Record("the file", source.name, fault=as_json(error), source=source.name)
