"""Read records from JSON lines, or from one JSON array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from metasense.store.errors import ResourceError, first_line

_ARRAY = re.compile(r'\s*\[\s*(?:[{"\]]|\Z)')


class JsonRecord(NamedTuple):
    #: Where it stands, such as "line 7" or "item 2", and the number in that.
    place: str
    number: int
    #: An object. If it is none, this is the item, or the text of the line.
    value: Any
    fault: str | None = None


def _array_items(text: str, name: object) -> Iterator[JsonRecord]:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ResourceError(
            f"{name} is not one whole JSON array ({first_line(error)}). Mend that place."
        ) from error
    for number, item in enumerate(items, 1):
        fault = None if isinstance(item, dict) else "It is not a JSON object. Make each item one."
        yield JsonRecord(f"item {number}", number, item, fault)


def _line(number: int, line: str) -> JsonRecord:
    try:
        return JsonRecord(f"line {number}", number, dict(json.loads(line).items()))
    except (ValueError, AttributeError, RecursionError):
        fault = "It is not one whole JSON object. Put one on each line."
        return JsonRecord(f"line {number}", number, line.rstrip("\n"), fault)


def read_json_records(lines: Iterable[str], name: object) -> Iterator[JsonRecord]:
    """JSON lines are streamed. An array is read whole."""
    lines, is_first = iter(lines), True
    for number, line in enumerate(lines, 1):
        if line.strip():
            if is_first and _ARRAY.match(line):
                yield from _array_items("".join(chain("\n" * (number - 1), [line], lines)), name)
                return
            is_first = False
            yield _line(number, line)
