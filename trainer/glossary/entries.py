"""Read a field's own senses from CSV or JSON lines."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metasense.store.errors import InputError, ResourceError
from metasense.store.io.text_files import read_text
from metasense.store.senses.inventory import Pos, parse_pos
from metasense.store.text.version1 import WORD

_REQUIRED = ("id", "lemma", "pos", "definition")
_ALIASES = {
    "partofspeech": "pos",
    "example": "examples",
    "gloss": "definition",
    "term": "lemma",
    "key": "id",
}
_LONGEST_ID = 200
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")

Row = tuple[int, Mapping[str, Any]]


@dataclass(frozen=True)
class Entry:
    id: str
    lemma: str
    pos: Pos
    definition: str
    examples: tuple[str, ...]
    line: int


def _column(name: str) -> str:
    plain = re.sub(r"[\W_]", "", name.lower())
    return _ALIASES.get(plain, plain)


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, {_column(name): value for name, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError) as error:
                raise ResourceError(
                    f"{path}, line {number}: not a JSON object. Put one whole object on each line."
                ) from error


def _csv_rows(text: str, path: Path) -> Iterator[Row]:
    """The header is the first line that names the columns, and its delimiter is the file's."""
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        header: list[str] = []
        try:
            for cells in reader:
                if not header:
                    if set(_REQUIRED) <= set(names := list(map(_column, cells))):
                        header = names
                elif any(cell.strip() for cell in cells[len(header) :]):
                    raise csv.Error(
                        f"more cells than columns; quote a cell that holds {delimiter!r}"
                    )
                elif any(map(str.strip, cells)):
                    yield reader.line_num, dict(zip(header, cells, strict=False))
        except csv.Error as error:
            if header:
                raise ResourceError(f"{path}, line {reader.line_num}: {error}.") from error
        if header:
            return
    raise ResourceError(
        f"{path} has no header. Name its columns {', '.join(_REQUIRED)} and examples."
    )


def _entry(number: int, row: Mapping[str, Any]) -> Entry:
    for name in _REQUIRED:
        if not isinstance(row.get(name), str | int) or not WORD.search(str(row[name])):
            raise InputError(f"`{name}` is missing or holds no word. Fill it in.")
    key, lemma, pos, definition = (" ".join(str(row[name]).split()) for name in _REQUIRED)
    if _CONTROL.search(lemma + definition) or not key.isprintable():
        raise InputError("it holds a control character. Remove it.")
    if " " in key or len(key) > _LONGEST_ID:
        raise InputError(f"the id {key[:40]!r} has a space or is too long. Ids are used in URLs.")
    examples = row.get("examples") or []
    examples = re.split(r"[|\n]", examples) if isinstance(examples, str) else examples
    if not isinstance(examples, list) or not all(isinstance(example, str) for example in examples):
        raise InputError("`examples` must be a list of sentences, or one text with | between them.")
    kept = tuple(filter(None, map(str.strip, examples)))
    return Entry(key, lemma, parse_pos(pos), definition, kept, number)


def read_glossary(path: Path) -> list[Entry]:
    text = read_text(path)
    entries: dict[str, Entry] = {}
    for number, row in (_json_rows if text.lstrip().startswith("{") else _csv_rows)(text, path):
        try:
            entry = _entry(number, row)
        except InputError as error:
            raise ResourceError(f"{path}, line {number}: {error}") from error
        if (earlier := entries.setdefault(entry.id, entry)) is not entry:
            raise ResourceError(
                f"{path}, line {number}: the id {entry.id} was already on line {earlier.line}. "
                "Give each sense its own."
            )
    if not entries:
        raise ResourceError(f"{path} holds no senses. Add a line for each.")
    return list(entries.values())
