"""Markdown tables."""

import re
from collections.abc import Mapping

from tabulate import tabulate

Table = Mapping[str, Mapping[str, object]]


def _cell(value: object) -> str:
    """Sources are named by users, so marks in a name must stay text."""
    return "" if value is None else re.sub(r"([|<\\`*\[])", r"\\\1", " ".join(str(value).split()))


def markdown(title: str, table: Table) -> str:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    rows: list[list[object]] = [
        [title, *columns],
        *([name, *map(row.get, columns)] for name, row in table.items()),
    ]
    cells = [[_cell(value) for value in row] for row in rows]
    return str(tabulate(cells[1:], cells[0], "github", disable_numparse=True))


def report(tables: Mapping[str, Table]) -> str:
    return "\n\n".join(markdown(title, table) for title, table in tables.items() if table) + "\n"
