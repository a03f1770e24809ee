"""Stream the records of one file. A bad record becomes a record that says what is wrong."""

import codecs
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import IO, Any

from metasense.app.batch import treebanks
from metasense.app.batch.records import RECORD_COLUMNS, Record, make_record
from metasense.store.errors import ResourceError, first_line, require_extra
from metasense.store.io.raganato import read_documents
from metasense.store.io.tables import read_table
from metasense.store.io.text_files import open_bytes, open_text, plain_suffix

logger = logging.getLogger("metasense")
FORMAT_OF_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    ".parquet": "parquet",
    ".xml": "xml",
    ".conllu": "conllu",
}
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_LINES_THAT_SHOW_WRAPPING = 500
_WRAPPED_WIDTHS = range(35, 133)


@dataclass(frozen=True)
class Source:
    """One input. With no path, it is standard input."""

    path: Path | None
    name: str
    #: With none, the suffix tells it, or else the first line.
    format: str | None = None
    #: What a record of plain text is: a line, a paragraph or the file. Unset, it is a line.
    unit: str | None = None
    #: In a folder, a line's number alone would not tell records apart.
    in_folder: bool = False

    @property
    def stated_format(self) -> str | None:
        return self.format or (FORMAT_OF_SUFFIX.get(plain_suffix(self.path)) if self.path else None)

    def default_id(self, number: int) -> int | str:
        return f"{self.name}:{number}" if self.in_folder else number


def _looks_wrapped(lines: list[str]) -> bool:
    """Many lines of about one length stop in mid-sentence, and the next goes on in lower case."""
    pairs = [(a.strip(), b.strip()) for a, b in pairwise(lines) if a.strip() and b.strip()]
    widest = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10] if pairs else 0
    broken = sum(
        len(line) > 0.7 * widest and line[-1] not in ".!?" and following[0].islower()
        for line, following in pairs
    )
    return widest in _WRAPPED_WIDTHS and broken >= max(2, 0.4 * len(pairs))


def _text(lines: Iterator[str], source: Source) -> Iterator[Record]:
    if source.unit == "file":
        if (text := "".join(lines)).strip():
            yield make_record("line 1", source.name, {"text": text})
        return
    if source.unit is None and source.path:
        opening = list(islice(lines, _LINES_THAT_SHOW_WRAPPING))
        lines = chain(opening, lines)
        if _looks_wrapped(opening):
            logger.warning(
                "%r looks hard-wrapped, and each line is read alone. Pass --unit paragraph or "
                "--unit file for better answers, or --unit line to go on like this.",
                source.name,
            )
    for filled, run in groupby(enumerate(lines, 1), lambda pair: bool(pair[1].strip())):
        if filled:
            for part in [list(run)] if source.unit == "paragraph" else ([pair] for pair in run):
                number, text = part[0][0], "".join(line for _, line in part).rstrip("\n")
                yield make_record(f"line {number}", source.default_id(number), {"text": text})


def _jsonl(lines: Iterator[str], source: Source) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            place, key = f"line {number}", source.default_id(number)
            try:
                yield make_record(place, key, dict(json.loads(line).items()))
            except (ValueError, AttributeError, RecursionError):
                fault = "It is not one whole JSON object. Put one on each line."
                yield make_record(place, key, {"text": line.rstrip("\n")}, fault)


def _csv(lines: Iterator[str], source: Source) -> Iterator[Record]:
    for row in read_table(lines, source.name, RECORD_COLUMNS):
        fault = row.fault and f"{row.fault}."
        record = make_record(f"line {row.line}", source.default_id(row.line), row.cells, fault)
        # A cell cannot hold a list of targets, so such a column is one more field.
        kept = {} if record.targets is None else {"targets": record.targets}
        yield replace(record, targets=None, fields=record.fields | kept)


def _conllu(lines: Iterator[str], source: Source) -> Iterator[Record]:
    return treebanks.read_sentences(lines, source.default_id)


def parquet_rows(source: Source, required: str) -> Iterator[dict[str, Any]]:
    require_extra("parquet", "Parquet", "pyarrow")
    import pyarrow
    from pyarrow import parquet

    if source.path is None:
        raise ResourceError("Parquet cannot be read from standard input. Give the file's path.")
    try:
        file = parquet.ParquetFile(source.path, pre_buffer=False, buffer_size=2**20)
        if required not in (name.strip().lower() for name in file.schema_arrow.names):
            raise ResourceError(f"{source.path} has no column named `{required}`. Check the file.")
        for batch in file.iter_batches(32, use_threads=False):
            yield from batch.to_pylist()
    except (OSError, pyarrow.ArrowException) as error:
        raise ResourceError(
            f"Cannot read {source.path} ({first_line(error)}). Check the file."
        ) from error


def _xml(stream: IO[bytes], source: Source) -> Iterator[Record]:
    for document in read_documents(stream, source.name):
        instances = [token for token in document.tokens if token.id]
        targets = [
            {"start": t.start, "end": t.end, "lemma": t.lemma or None, "pos": t.tag or None}
            for t in instances
        ]
        ids = tuple(token.id for token in instances)
        yield Record(f"text {document.id}", document.id, document.text, targets or None, ids)


def _format_of_content(opening: list[str]) -> str:
    last = opening[-1] if opening else ""
    if treebanks.is_token_line(last):
        return "conllu"
    return "jsonl" if _JSON_OBJECT.match("".join(opening)) else "text"


@contextmanager
def open_lines(source: Source) -> Iterator[tuple[str, Iterator[str]]]:
    """A text file's format and lines. Only CoNLL-U keeps its own line ends and byte order mark."""
    with open_bytes(source.path or sys.stdin.buffer) as stream:
        mark = "\ufeff" if stream.peek(3).startswith(codecs.BOM_UTF8) else ""
        file, opening = open_text(stream, source.name, newline=""), []
        for line in islice(file, 100):
            opening.append(line)
            if line.strip() and not line.startswith("#"):
                break
        if (kind := source.stated_format or _format_of_content(opening)) == "conllu":
            yield kind, chain([mark + line for line in opening[:1]], opening[1:], file)
        else:
            yield kind, (re.sub(r"\r\n?\Z", "\n", line) for line in chain(opening, file))


_LINE_READERS: dict[str, Callable[[Iterator[str], Source], Iterable[Record]]] = {
    "text": _text,
    "jsonl": _jsonl,
    "csv": _csv,
    "conllu": _conllu,
}


def read_file(source: Source) -> Iterator[Record]:
    if source.stated_format == "parquet":
        for number, row in enumerate(parquet_rows(source, "text"), 1):
            yield make_record(f"row {number}", source.default_id(number), row)
    elif source.stated_format == "xml":
        with open_bytes(source.path or sys.stdin.buffer) as stream:
            yield from _xml(stream, source)
    else:
        with open_lines(source) as (kind, lines):
            yield from _LINE_READERS[kind](lines, source)
