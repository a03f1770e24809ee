"""Write a job's answers, which come as JSON lines, in the format that the file's name asks for."""

import json
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from metasense.store.errors import InputError, require_extra

Writer = Callable[[Iterator[bytes], Path], None]
_RECORDS_IN_A_GROUP = 500


def _jsonl(answers: Iterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(answers)


def _answer_file(answers: Iterator[bytes], path: Path) -> None:
    """The official scorer's format: an instance id and a key on each line."""
    with path.open("w", encoding="utf-8") as file:
        for answer in map(json.loads, answers):
            for number, word in enumerate(answer.get("words", ())):
                if word["sense"]:
                    instance = word.get("instance") or f"{answer['id']}.t{number:03}"
                    file.write(f"{'_'.join(instance.split())} {word['sense']['key']}\n")


def _parquet(answers: Iterator[bytes], path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def strings(names: str) -> dict[str, pa.DataType]:
        return dict.fromkeys(names.split(), pa.string())

    sense = pa.struct(
        strings("key lemma pos synset name definition inventory")
        | {"synonyms": pa.list_(pa.string()), "confidence": pa.float64()}
    )
    word = pa.struct(
        strings("text lemma pos reason instance")
        | {"start": pa.int64(), "end": pa.int64(), "sense": sense, "alternatives": pa.list_(sense)}
    )
    columns = {"words": pa.list_(word), "error": pa.struct(strings("code message"))}
    schema = pa.schema(strings("id") | columns)
    with parquet.ParquetWriter(path, schema) as writer:
        while rows := [json.loads(line) for line in islice(answers, _RECORDS_IN_A_GROUP)]:
            writer.write_table(
                pa.Table.from_pylist([r | {"id": str(r["id"])} for r in rows], schema)
            )


def writer_for(out: Path) -> Writer:
    name = out.name.lower()
    if name.endswith(".parquet"):
        require_extra("parquet", "Parquet", "pyarrow")
        return _parquet
    if name.endswith((".key", ".key.txt")):
        return _answer_file
    if name.endswith((".jsonl", ".ndjson", ".json")):
        return _jsonl
    raise InputError(
        f"Cannot tell a format from {out.name}. End it in .jsonl, .parquet or .key.txt."
    )
