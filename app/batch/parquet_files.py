"""Read Parquet, and write answers as Parquet. A word's columns follow the fields of `Word`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel

from metasense.app.engine.results import Word
from metasense.store.errors import ResourceError, first_line

_JSON_BYTES_IN_A_GROUP = 4_000_000
_NUMBERS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def _with_times(kind: pa.DataType, as_text: bool) -> pa.DataType:
    """Replace each type of nanoseconds inside `kind` with one of microseconds, or with text."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_with_times(field.type, as_text)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(kind.key_type, _with_times(kind.item_type, as_text))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_with_times(kind.value_type, as_text))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if as_text:
        return pa.string()
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def _values(column: pa.Array) -> list[Any]:
    """Python's own times have no nanoseconds, so a column that uses them is read as text."""
    try:
        column = column.cast(_with_times(column.type, as_text=False))
    except pa.ArrowInvalid:
        column = column.cast(_with_times(column.type, as_text=True))
    return list(column.to_pylist())


def read_parquet(path: Path, required: str) -> Iterator[dict[str, Any]]:
    try:
        file = parquet.ParquetFile(path, pre_buffer=False, buffer_size=2**20)
        names = file.schema_arrow.names
        if required not in (name.strip().lower() for name in names):
            raise ResourceError(
                f"{path} has no column named `{required}`. "
                f"Its columns are {str(names)[1:-1]:.300}. Rename one."
            )
        for batch in file.iter_batches(32, use_threads=False):
            for row in zip(*map(_values, batch.columns), strict=True):
                yield dict(zip(names, row, strict=True))
    except (OSError, OverflowError, ValueError, pa.ArrowException) as error:
        raise ResourceError(f"Cannot read {path} ({first_line(error)}). Check the file.") from error


def _arrow_type(annotation: Any) -> pa.DataType:
    origin, inner = get_origin(annotation), [a for a in get_args(annotation) if a is not NoneType]
    if origin in (Union, UnionType, Annotated):
        return _arrow_type(inner[0])
    if origin in (list, tuple):
        return pa.list_(_arrow_type(inner[0]))
    if origin is dict:
        return pa.map_(*map(_arrow_type, inner))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return pa.struct({n: _arrow_type(f.annotation) for n, f in annotation.model_fields.items()})
    return _NUMBERS.get(annotation, pa.string())


def _field_types(answers: Iterator[bytes]) -> dict[str, pa.DataType]:
    """A field keeps its type where every record agrees on it. Otherwise it is text."""
    kinds: dict[str, set[type]] = {}
    for line in answers:
        for name, value in json.loads(line)["fields"].items():
            too_large = isinstance(value, int) and abs(value) >= 2**53
            kinds.setdefault(name, set()).add(str if too_large else type(value))
    agreed = {frozenset([kind]): arrow for kind, arrow in _NUMBERS.items()}
    agreed[frozenset([int, float])] = pa.float64()
    return {n: agreed.get(frozenset(found - {NoneType}), pa.string()) for n, found in kinds.items()}


def _row(line: bytes, types: dict[str, pa.DataType]) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(line)
    for name, value in answer["fields"].items():
        if not isinstance(value, str | None) and types[name] == pa.string():
            answer["fields"][name] = json.dumps(value, ensure_ascii=False)
    return answer | {"id": str(answer["id"])}


def write_parquet(answers: Callable[[], Iterator[bytes]], path: Path) -> None:
    types = _field_types(answers())
    word = pa.struct([*_arrow_type(Word), ("instance", pa.string())])
    problem = pa.struct(dict.fromkeys(("code", "message"), pa.string()))
    columns = {"id": pa.string(), "words": pa.list_(word), "error": problem}
    columns |= {"source": pa.string(), "text": pa.string(), "warnings": pa.list_(problem)}
    schema = pa.schema(columns | ({"fields": pa.struct(types)} if types else {}))
    with parquet.ParquetWriter(path, schema) as writer:
        rows: list[dict[str, Any]] = []
        size = 0
        for line in answers():
            if size > _JSON_BYTES_IN_A_GROUP:
                writer.write_table(pa.Table.from_pylist(rows, schema))
                rows, size = [], 0
            rows.append(_row(line, types))
            size += len(line)
        writer.write_table(pa.Table.from_pylist(rows, schema))
