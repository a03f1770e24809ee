"""Stream the records of a corpus. A bad record becomes a record that says what is wrong."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from metasense.store.errors import ResourceError, first_line, require_extra
from metasense.store.io.raganato import read_documents
from metasense.store.io.tables import Columns, read_table
from metasense.store.io.text_files import open_bytes, open_text, plain_suffix

_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "csv"}
_SUFFIXES |= {".parquet": "parquet", ".xml": "xml"}
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    #: Where it stands, such as "line 7".
    place: str
    id: Any
    text: str = ""
    targets: Any = None
    #: For XML, the instance id of each target.
    instances: tuple[str, ...] = ()
    fault: str | None = None


def _record(unit: str, number: int, fields: Mapping[str, Any]) -> Record:
    named = {str(name).strip().lower(): value for name, value in fields.items()}
    place, text = f"{unit} {number}", named.get("text")
    key = number if named.get("id") is None else named["id"]
    key = key if isinstance(key, str | int) else str(key)
    if not isinstance(text, str):
        return Record(place, key, fault="It has no `text`, or that is not a string.")
    if _UNDECODED.search(f"{key}{text}"):
        return Record(place, number, fault="It is not UTF-8 text. Save the file as UTF-8.")
    return Record(place, key, text, named.get("targets"))


def _text(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _record("line", number, {"text": line.rstrip("\r\n")})


def _jsonl(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield _record("line", number, json.loads(line))
            except (ValueError, AttributeError, RecursionError):
                yield Record(f"line {number}", number, fault="It is not one whole JSON object.")


def _csv(lines: Iterable[str]) -> Iterator[Record]:
    for row in read_table(lines, "The table", Columns(("text",), ("id",))):
        if row.fault:
            yield Record(f"line {row.line}", row.line, fault=f"{row.fault}.")
        else:
            yield _record("line", row.line, {n: v for n, v in row.cells.items() if n != "targets"})


def _parquet(path: Path) -> Iterator[Record]:
    require_extra("parquet", "Parquet", "pyarrow")
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        columns = [n for n in file.schema_arrow.names if n.lower() in {"id", "text", "targets"}]
        if "text" not in map(str.lower, columns):
            raise ResourceError(f"{path} has no column named `text`. Rename the text's column.")
        rows = chain.from_iterable(b.to_pylist() for b in file.iter_batches(256, columns=columns))
        for number, row in enumerate(rows, 1):
            yield _record("row", number, row)
    except (OSError, pyarrow.ArrowException) as error:
        raise ResourceError(f"Cannot read {path} ({first_line(error)}). Check the file.") from error


def _xml(stream: IO[bytes], name: str) -> Iterator[Record]:
    for document in read_documents(stream, name):
        instances = [token for token in document.tokens if token.id]
        targets = [
            {"start": t.start, "end": t.end, "lemma": t.lemma or None, "pos": t.tag or None}
            for t in instances
        ]
        ids = tuple(token.id for token in instances)
        yield Record(f"text {document.id}", document.id, document.text, targets or None, ids)


_LINE_READERS: dict[str, Callable[[Iterable[str]], Iterator[Record]]] = {
    "text": _text,
    "jsonl": _jsonl,
    "csv": _csv,
}


def read_records(source: str, kind: str | None) -> Iterator[Record]:
    """`source` is a path or "-". With no `kind`, the suffix tells it, or else the first line."""
    path = Path(source)
    kind = kind or _SUFFIXES.get(plain_suffix(path))
    if kind == "parquet":
        yield from _parquet(path)
        return
    with open_bytes(sys.stdin.buffer if source == "-" else path) as stream:
        if kind == "xml":
            yield from _xml(stream, source)
            return
        lines, opening = open_text(stream, source), []
        for line in lines:
            opening.append(line)
            if line.strip():
                kind = kind or ("jsonl" if line.lstrip().startswith('{"') else None)
                break
        yield from _LINE_READERS[kind or "text"](chain(opening, lines))
