"""Answers as Parquet. A word's columns follow the fields of `Word`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import pyarrow as pa
from pyarrow import parquet
from pydantic import BaseModel

from metasense.app.engine.results import Word

_JSON_BYTES_IN_A_GROUP = 4_000_000
_NUMBERS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def _arrow_type(annotation: Any) -> pa.DataType:
    origin, inner = get_origin(annotation), [a for a in get_args(annotation) if a is not NoneType]
    if origin in (Union, UnionType, Annotated):
        return _arrow_type(inner[0])
    if origin in (list, tuple):
        return pa.list_(_arrow_type(inner[0]))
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
