"""Where the bundled files are, and how the plain tables among them are read."""

from collections.abc import Iterator
from pathlib import Path

BUNDLED = Path(__file__).parents[1] / "bundled"


def table_rows(name: str) -> Iterator[list[str]]:
    """Yield the cells of each line after the header."""
    return (line.split("\t") for line in (BUNDLED / name).read_text("utf-8").splitlines()[1:])
