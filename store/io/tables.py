"""Stream the rows of a CSV or TSV table, as spreadsheets, programs and people write them."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, tee

from metasense.store.errors import InputError, ResourceError

logger = logging.getLogger("metasense")
_LINES_BEFORE_A_HEADER = 20
_COLUMNS_SHOWN = 20
#: This also bounds how far a quotation mark that never closes is followed.
_LONGEST_CELL = 100_000_000
_ROWS_THAT_SHOW_QUOTING = 200
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def plain_name(name: str) -> str:
    """A column's name without its letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


@dataclass(frozen=True)
class Columns:
    """The columns that a reader looks for."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    #: Other plain names for them.
    aliases: Mapping[str, str] = field(default_factory=dict)
    #: Aliases that often mean something else, as `id` does, and so yield to any other name.
    last_resorts: tuple[str, ...] = ()

    def meaning(self, name: str) -> str | None:
        plain = self.aliases.get(plain_name(name), plain_name(name))
        return plain if plain in self.required or plain in self.optional else None

    def match(self, names: Iterable[str]) -> dict[str, str]:
        """Who stands for each column: the exact name, else another spelling, else an alias."""
        claims: dict[str, list[tuple[tuple[bool, ...], str]]] = {}
        for name in names:
            if column := self.meaning(name):
                plain = plain_name(name)
                distance = plain in self.last_resorts, plain != column, name != column
                claims.setdefault(column, []).append((distance, name))
        for column, rivals in claims.items():
            rivals.sort()
            if len(rivals) > 1 and rivals[0][0] == rivals[1][0]:
                raise InputError(
                    f"Both {rivals[0][1]!r} and {rivals[1][1]!r} could be `{column}`. Rename one."
                )
        return {column: rivals[0][1] for column, rivals in claims.items()}


@dataclass(frozen=True)
class Row:
    line: int
    #: By their columns' names. A faulty row has those that could be made out.
    cells: dict[str, str]
    fault: str | None = None


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = True) -> "Iterator[list[str]]":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _quoted_row(lines: Iterator[str], delimiter: str) -> tuple[list[str] | csv.Error, list[str]]:
    """The next row by the rules of CSV, and the lines that it takes."""
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        return next(_reader(noted(), delimiter), []), taken
    except csv.Error as error:
        return error.with_traceback(None), taken  # Its frames would keep hold of the lines.


def _plain_cells(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter)


def _is_spreadsheet_row(cells: list[str] | csv.Error, taken: list[str], width: int) -> bool:
    """Whether a TSV row's quotation marks are a writer's, and not part of the text."""
    if isinstance(cells, csv.Error):
        return False
    written = "".join(taken)
    if any('"' in cell and '"{}"'.format(cell.replace('"', '""')) not in written for cell in cells):
        return False
    tabs = [line.count("\t") for line in taken if line.strip()]
    swallows_cells = any("\t" in cell for cell in cells) and all(0 < n < width for n in tabs)
    return not (swallows_cells or (width == 1 and len(tabs) > 1))


def _is_quoted_tsv(lines: Iterator[str], width: int) -> bool:
    """A spreadsheet quotes by the rules throughout, and only where a cell needs it."""
    needed = False
    for _ in range(_ROWS_THAT_SHOW_QUOTING):
        cells, taken = _quoted_row(lines, "\t")
        if isinstance(cells, csv.Error) or not _is_spreadsheet_row(cells, taken, width):
            return False
        needed |= any(_NEEDS_QUOTES.search(c) and f'"{c[:1]}' in "".join(taken) for c in cells)
    return needed


def _rows(
    lines: Iterator[str], number: int, header: list[str], delimiter: str, quoted: bool | None
) -> Iterator[Row]:
    """A row with bad quoting costs one line, never those after it. `number` is the header's."""
    while True:
        lines, ahead = tee(lines)
        if (line := next(lines, None)) is None:
            return
        if quoted is None and '"' in line:
            lines, sample = tee(lines)
            quoted = _is_quoted_tsv(chain([line], sample), len(header))
            del sample  # A copy that lags behind would hold the rest of the file.
        cells, length, fault = _plain_cells(line, delimiter), 1, None
        if quoted:
            found, taken = _quoted_row(ahead, delimiter)
            if delimiter != "\t" or _is_spreadsheet_row(found, taken, len(header)):
                if isinstance(found, csv.Error):
                    fault = (
                        f"bad quoting up to line {number + len(taken)}: {found}. Put the whole "
                        "cell in quotation marks, and double those inside it"
                    )
                else:
                    cells, length = found, len(taken)
        if not fault and any(map(str.strip, cells[len(header) :])):
            fault = f"more cells than columns; quote a cell that holds {delimiter!r}"
        if any(map(str.strip, cells)):
            yield Row(number + 1, dict(zip(header, cells, strict=False)), fault)
        number += length
        for _ in islice(lines, length - 1):
            pass


def _distinct(names: Sequence[str]) -> list[str]:
    header: list[str] = []
    for number, name in enumerate(names, 1):
        header.append(name if name and name not in header else f"{name} column {number}".strip())
    return header


def _split_header(line: str, delimiters: str, columns: Columns) -> tuple[str, list[str]]:
    """Return the delimiter that gives the most known names, and the cells up to the last filled."""
    splits = []
    for delimiter in delimiters:
        names = [cell.strip() for cell in next(_reader([line], delimiter, strict=False), [])]
        while names and not names[-1]:
            names.pop()
        known = set(filter(None, map(columns.meaning, names)))
        splits.append(((known >= set(columns.required), len(known), len(names)), delimiter, names))
    return max(splits, key=lambda split: split[0])[1:]


def _find_header(opening: list[str], name: str, columns: Columns) -> tuple[int, str, list[str]]:
    """Return the number, delimiter and names of the first line that names the required columns.

    Only a title may stand above it. A line that is as wide as the table is itself the header.
    """
    delimiters = "\t,;|" if ".tsv" in name.lower() else ",;\t|"
    above: list[list[str]] = []
    for number, line in enumerate(opening, 1):
        delimiter, names = _split_header(line, delimiters, columns)
        if set(map(columns.meaning, names)) >= set(columns.required):
            first_row = next((row for row in opening[number:] if row.strip()), "")
            width = min(len(names), len(_plain_cells(first_row, delimiter)))
            earlier = (
                next(_reader([row], delimiter, strict=False), []) for row in opening[: number - 1]
            )
            if not any(any(map(str.strip, cells[max(1, width - 1) :])) for cells in earlier):
                return number, delimiter, names
            break
        above.append(names)
    wanted = ", ".join(f"`{column}`" for column in columns.required)
    found = next((names for names in above if len(names) > 1), next(filter(None, above), []))
    shown = ", ".join(repr(cell[:40]) for cell in found[:_COLUMNS_SHOWN])
    raise ResourceError(
        f"{name} has no header that names {wanted}. "
        + (f"Its columns are {shown}. Rename one, or add" if found else "Add")
        + " a header as its first line."
    )


def read_table(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Row]:
    """The header's delimiter is the file's."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = iter(lines)
    opening = list(islice(lines, _LINES_BEFORE_A_HEADER))
    number, delimiter, names = _find_header(opening, name, columns)
    try:
        columns.match(names)
    except InputError as error:
        raise ResourceError(f"{name}, line {number}: {error}") from error
    if any(map(str.strip, opening[: number - 1])):
        logger.info("%r has its header on line %d. What is above is passed over.", name, number)
    quoted = True if delimiter != "\t" or '"' in opening[number - 1] else None
    return _rows(chain(opening[number:], lines), number, _distinct(names), delimiter, quoted)
