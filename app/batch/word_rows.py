"""The flat view of tagged text: one row for each word, in its context."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from metasense.app.engine.results import Word
from metasense.store.io.tables import plain_name

Answer = Mapping[str, Any]
#: A record of up to twice this many characters is its words' context, whole.
_REACH = 300
_SENSE_COLUMNS = (
    "key",
    "confidence",
    "name",
    "synset",
    "definition",
    "translations",
    "usage",
    "meaning",
    "meaning_confidence",
    "ili",
)
_WORD_COLUMNS = tuple(
    name for name in Word.model_fields if name not in ("text", "sense", "sentence", "tokens")
)
OWN_COLUMNS = ("id", "source", "left", "word", "right", *_SENSE_COLUMNS, *_WORD_COLUMNS, "error")
_FIELD_PREFIX = "fields."
#: Apostrophes count too, so that the one that we add can be told from the text's own.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r]")
_SPACES = re.compile(r"\s+")


def as_text_cell(value: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def field_column(name: str) -> str:
    clashes = plain_name(name) in map(plain_name, OWN_COLUMNS) or name.startswith(_FIELD_PREFIX)
    return _FIELD_PREFIX + name if clashes else name


def field_of_column(column: str) -> str:
    return column.removeprefix(_FIELD_PREFIX)


def in_context(text: str, start: int, end: int) -> tuple[str, str, str]:
    """What is left of a word, the word and what is right of it, on one line."""
    reach = _REACH if len(text) > 2 * _REACH else len(text)
    left, word, right = (
        _SPACES.sub(" ", part)
        for part in (text[max(0, start - reach) : start], text[start:end], text[end : end + reach])
    )
    if start > reach:
        left = left.split(" ", 1)[-1]
    if end + reach < len(text):
        right = right.rsplit(" ", 1)[0]
    return left.lstrip(), word, right.rstrip()


def word_rows(answers: Iterable[Answer]) -> Iterator[dict[str, Any]]:
    """A record with no words still has a row, with its text on the left."""
    for answer in answers:
        record = {"id": answer["id"], "source": answer["source"]}
        record |= {field_column(name): value for name, value in answer["fields"].items()}
        if not answer.get("words"):
            yield record | {"left": answer["text"], "error": answer.get("error", {}).get("message")}
        for word in answer.get("words", ()):
            left, written, right = in_context(answer["text"], word["start"], word["end"])
            yield {
                **record,
                "left": left,
                "word": written,
                "right": right,
                **{name: (word["sense"] or {}).get(name) for name in _SENSE_COLUMNS},
                **{name: word.get(name) for name in _WORD_COLUMNS},
                "usage": " ".join((word["sense"] or {}).get("usage", ())),
                "alternatives": " ".join(sense["key"] for sense in word["alternatives"]),
            }
