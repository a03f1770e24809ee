"""Read a field's own senses from CSV or JSON."""

import json
import logging
import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from metasense.store.errors import InputError, ResourceError
from metasense.store.io.tables import Columns, plain_name
from metasense.store.lang.prose import WORD
from metasense.store.senses.inventory import Pos, as_lemma, parse_pos
from metasense.trainer.data.rows import read_rows

logger = logging.getLogger("metasense")
_COLUMNS = Columns(
    (),
    ("id", "lemma", "pos", "definition", "aliases", "weight", "hypernym"),
    {"partofspeech": "pos", "gloss": "definition", "term": "lemma", "word": "lemma"}
    | {"key": "id", "sensekey": "id", "sense": "id", "alias": "aliases"},
    last_resorts=("sense",),
)
#: A table defines senses, or only teaches those that exist.
_DEFINING = replace(_COLUMNS, required=("lemma", "pos", "definition"))
_TEACHING = replace(_COLUMNS, required=("id",))
_WEIGHTS = 0.001, 1000
#: Every such column is read, as in "Example 1" and "Example 2".
_EXAMPLES = re.compile(r"examples?(sentences?)?(column)?\d*")
_LONGEST_ID = 200
_CLOSED_CLASSES = frozenset(
    """conjunction conj cconj sconj preposition prep adposition adp pronoun pron determiner det
    article interjection interj intj exclamation particle part numeral number num prefix suffix
    phrase""".split()
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Entry:
    """With no definition it teaches a sense that exists, and needs no lemma either."""

    id: str
    lemma: str
    pos: Pos | None
    definition: str
    examples: tuple[str, ...]
    #: Where it stands in its file, such as "line 7".
    place: str
    aliases: tuple[str, ...] = ()
    weight: float = 1.0
    hypernym: str | None = None
    #: The cells of the other columns.
    fields: Mapping[str, str] = field(default_factory=dict)


def _cell(row: Mapping[str, Any], names: Mapping[str, str], column: str, *, needed: bool) -> str:
    value = row[names[column]] if column in names else None
    if not needed and not str("" if value is None else value).strip():
        return ""
    if not isinstance(value, str | int | float) or not WORD.search(str(value)):
        raise InputError(f"`{column}` is missing or holds no word. Fill it in.")
    return " ".join(str(value).split())


def _weight(written: str) -> float:
    if re.fullmatch(r"\+?[1-9]\d{0,2},\d{3}", written):
        raise InputError(
            f"`weight` is {written!r}, which is ambiguous. Write {written.replace(',', '')} or "
            f"{float(written.replace(',', '.')):g}."
        )
    with suppress(ValueError):
        if _WEIGHTS[0] <= (weight := float(written.replace(",", ".") or 1)) <= _WEIGHTS[1]:
            return weight
    raise InputError(
        f"`weight` is {written[:20]!r}. Give a number from {_WEIGHTS[0]} to {_WEIGHTS[1]}."
    )


def _made_id(lemma: str, taken: Container[str]) -> str:
    key, number = as_lemma(lemma), 1
    while key in taken:
        number += 1
        key = f"{as_lemma(lemma)}-{number}"
    return key


def _items(cell: Any, column: str, between: str) -> list[str]:
    items = re.split(between, cell) if isinstance(cell, str) else cell or []
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise InputError(f"`{column}` must be a list of texts, or one text with | between them.")
    return list(filter(None, map(str.strip, items)))


def _holds_examples(name: str) -> bool:
    return bool(_EXAMPLES.fullmatch(plain_name(name)))


def _entry(place: str, row: Mapping[str, Any], taken: Container[str]) -> Entry:
    names = _COLUMNS.match(row)
    cell = partial(_cell, row, names)
    columns = filter(_holds_examples, row)
    examples = [one for name in columns for one in _items(row[name], "examples", r"[|\n]")]
    aliases = _items(row.get(names.get("aliases", "")), "aliases", r"[|\n;,]")
    key, weight = cell("id", needed=False), cell("weight", needed=False)
    defines = bool(
        cell("definition", needed=False) or not (key and (examples or aliases or weight))
    )
    lemma, pos, definition = (cell(column, needed=defines) for column in _DEFINING.required)
    key = key or _made_id(lemma, taken)
    if _CONTROL.search("".join([lemma, definition, *aliases])) or not key.isprintable():
        raise InputError("it holds a control character. Remove it.")
    if " " in key or len(key) > _LONGEST_ID:
        raise InputError(f"the id {key[:40]!r} has a space or is too long. Ids are used in URLs.")
    return Entry(
        key,
        lemma,
        parse_pos(pos) if pos else None,
        definition,
        tuple(examples),
        place,
        tuple(aliases),
        _weight(weight),
        cell("hypernym", needed=False) or None,
        _other_cells(row),
    )


def _other_cells(row: Mapping[str, Any]) -> dict[str, str]:
    used = _COLUMNS.match(row).values()
    cells = {
        name: cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
        for name, cell in row.items()
        if name not in used and not _holds_examples(name) and cell not in (None, "")
    }
    if _SURROGATE.search("".join([*cells, *cells.values()])):
        raise InputError("it holds half of a surrogate pair. Remove it.")
    return cells


def _has_no_senses(row: Mapping[str, Any]) -> bool:
    pos = row.get(_COLUMNS.match(row).get("pos", ""))
    return plain_name(str(pos)) in _CLOSED_CLASSES


def read_glossary(path: Path, encoding: str = "utf-8") -> list[Entry]:
    entries: dict[str, Entry] = {}
    passed_over = []
    for place, row in read_rows(path, encoding, _DEFINING, _TEACHING):
        if _has_no_senses(row):
            passed_over.append(place)
            continue
        try:
            entry = _entry(place, row, entries)
        except InputError as error:
            raise ResourceError(f"{path}, {place}: {error}") from error
        earlier = entries.setdefault(entry.id, entry)
        if earlier is not entry and not entry.definition:
            # One example to a row is as natural as all of them in one.
            entries[entry.id] = replace(
                earlier,
                examples=earlier.examples + entry.examples,
                aliases=earlier.aliases + entry.aliases,
                weight=earlier.weight if entry.weight == 1 else entry.weight,
                fields={**entry.fields, **earlier.fields},
            )
        elif earlier is not entry:
            raise ResourceError(
                f"{path}, {place}: the id {entry.id} was already on {earlier.place}. "
                "Give each sense its own."
            )
    if not entries:
        raise ResourceError(
            f"{path} holds no senses. Add a line for each noun, verb, adjective or adverb."
        )
    if passed_over:
        logger.warning(
            "%s: only nouns, verbs, adjectives and adverbs have senses, so %d rows are passed "
            "over (%s).",
            path,
            len(passed_over),
            ", ".join(passed_over[:10]),
        )
    first = next(iter(entries.values()))
    if first.fields:
        logger.info("These columns come back in each sense's `fields`: %s.", list(first.fields))
    return list(entries.values())
