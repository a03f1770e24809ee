"""Read a small file of a user's records, whether it is a table or JSON lines."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from metasense.store.errors import ResourceError
from metasense.store.io.tables import Columns, read_table
from metasense.store.io.text_files import read_text
from metasense.store.text.prose import Offsets

#: A line's number, and its values by name.
Row = tuple[int, Mapping[str, Any]]
_MARKED = re.compile(r"\[\[(.+?)\]\]")


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, dict(json.loads(line).items())
            except (ValueError, AttributeError, RecursionError) as error:
                raise ResourceError(
                    f"{path}, line {number}: not a JSON object. Put one whole object on each line."
                ) from error


def _table_rows(text: str, path: Path, layouts: tuple[Columns, ...]) -> Iterator[Row]:
    refusals = []
    for columns in layouts:
        try:
            rows = read_table(io.StringIO(text), str(path), columns)
            break
        except ResourceError as error:
            refusals.append(error)
    else:
        raise refusals[0]
    for row in rows:
        if row.fault:
            raise ResourceError(f"{path}, line {row.line}: {row.fault}.")
        yield row.line, row.cells


def read_rows(path: Path, *layouts: Columns) -> Iterator[Row]:
    """A table's header must fit one of the layouts."""
    text = read_text(path)
    is_json = text.lstrip().startswith("{")
    return _json_rows(text, path) if is_json else _table_rows(text, path, layouts)


def unmarked(written: str) -> tuple[str, Offsets | None]:
    """A sentence without its [[brackets]], and where the first word that had them then stands."""
    marked = _MARKED.search(written)
    span = (marked.start(), marked.start() + len(marked[1])) if marked else None
    return _MARKED.sub(r"\1", written), span
