"""Read a field's own senses from CSV or JSON lines."""

import io
import json
import logging
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from metasense.store.errors import InputError, ResourceError
from metasense.store.io.tables import Columns, plain_name, read_table
from metasense.store.io.text_files import read_text
from metasense.store.senses.inventory import Pos, as_lemma, parse_pos
from metasense.store.text.version1 import WORD

logger = logging.getLogger("metasense")
_COLUMNS = Columns(
    ("lemma", "pos", "definition"),
    ("id",),
    {"partofspeech": "pos", "gloss": "definition", "term": "lemma", "key": "id"},
)
#: Every such column is read, as in "Example 1" and "Example 2".
_EXAMPLES = re.compile(r"examples?(sentences?)?(column)?\d*")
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


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, dict(json.loads(line).items())
            except (ValueError, AttributeError, RecursionError) as error:
                raise ResourceError(
                    f"{path}, line {number}: not a JSON object. Put one whole object on each line."
                ) from error


def _table_rows(text: str, path: Path) -> Iterator[Row]:
    for row in read_table(io.StringIO(text), str(path), _COLUMNS):
        if row.fault:
            raise ResourceError(f"{path}, line {row.line}: {row.fault}.")
        yield row.line, row.cells


def _cell(row: Mapping[str, Any], names: Mapping[str, str], column: str) -> str:
    value = row[names[column]] if column in names else None
    if not isinstance(value, str | int) or not WORD.search(str(value)):
        raise InputError(f"`{column}` is missing or holds no word. Fill it in.")
    return " ".join(str(value).split())


def _made_id(lemma: str, taken: Container[str]) -> str:
    key, number = as_lemma(lemma), 1
    while key in taken:
        number += 1
        key = f"{as_lemma(lemma)}-{number}"
    return key


def _examples(cell: Any) -> list[str]:
    examples = re.split(r"[|\n]", cell) if isinstance(cell, str) else cell or []
    if not isinstance(examples, list) or not all(isinstance(example, str) for example in examples):
        raise InputError("`examples` must be a list of sentences, or one text with | between them.")
    return list(filter(None, map(str.strip, examples)))


def _holds_examples(name: str) -> bool:
    return bool(_EXAMPLES.fullmatch(plain_name(name)))


def _entry(number: int, row: Mapping[str, Any], taken: Container[str]) -> Entry:
    names = _COLUMNS.match(row)
    lemma, pos, definition = (_cell(row, names, column) for column in _COLUMNS.required)
    key = _cell(row, names, "id") if "id" in names else _made_id(lemma, taken)
    if _CONTROL.search(lemma + definition) or not key.isprintable():
        raise InputError("it holds a control character. Remove it.")
    if " " in key or len(key) > _LONGEST_ID:
        raise InputError(f"the id {key[:40]!r} has a space or is too long. Ids are used in URLs.")
    examples = (
        example for name in filter(_holds_examples, row) for example in _examples(row[name])
    )
    return Entry(key, lemma, parse_pos(pos), definition, tuple(examples), number)


def _unused(row: Mapping[str, Any]) -> list[str]:
    used = _COLUMNS.match(row).values()
    return [name for name in row if name not in used and not _holds_examples(name)]


def read_glossary(path: Path) -> list[Entry]:
    text = read_text(path)
    entries: dict[str, Entry] = {}
    unused: set[str] = set()
    for number, row in (_json_rows if text.lstrip().startswith("{") else _table_rows)(text, path):
        try:
            entry = _entry(number, row, entries)
        except InputError as error:
            raise ResourceError(f"{path}, line {number}: {error}") from error
        unused.update(_unused(row))
        if (earlier := entries.setdefault(entry.id, entry)) is not entry:
            raise ResourceError(
                f"{path}, line {number}: the id {entry.id} was already on line {earlier.line}. "
                "Give each sense its own."
            )
    if not entries:
        raise ResourceError(f"{path} holds no senses. Add a line for each.")
    if unused:
        logger.warning(
            "%s: these columns are not used: %s. Only id, lemma, pos, definition and examples are.",
            path,
            ", ".join(map(repr, sorted(unused))),
        )
    return list(entries.values())
