"""Read a small file of a user's records, whether it is a table or JSON."""

import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from metasense.store.errors import ResourceError
from metasense.store.io.json_records import read_json_records
from metasense.store.io.tables import Columns, read_table
from metasense.store.io.text_files import read_text
from metasense.store.lang.prose import Offsets

#: Where it stands, such as "line 7", and its values by name.
Row = tuple[str, Mapping[str, Any]]
_MARKED = re.compile(r"\[\[(.{1,200}?)\]\]")
_JSON = re.compile(r"\s*(?:\{|\[\s*[{\]])")


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for record in read_json_records(io.StringIO(text), path):
        if record.fault:
            raise ResourceError(f"{path}, {record.place}: {record.fault}")
        yield record.place, record.value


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
        yield f"line {row.line}", row.cells


def read_rows(path: Path, encoding: str, *layouts: Columns) -> Iterator[Row]:
    """A table's header must fit one of the layouts."""
    text = read_text(path, encoding)
    is_json = _JSON.match(text)
    return _json_rows(text, path) if is_json else _table_rows(text, path, layouts)


def unmarked(written: str) -> tuple[str, Offsets | None]:
    """A sentence without its [[brackets]], and where the first word that had them then stands."""
    marked = _MARKED.search(written)
    span = (marked.start(), marked.start() + len(marked[1])) if marked else None
    return _MARKED.sub(r"\1", written), span
