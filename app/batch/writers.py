"""Write a job's answers, which come as JSON lines, in the format that the file's name asks for."""

import csv
import json
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from metasense.app.batch.journal import Journal
from metasense.app.batch.treebanks import USUAL_COLUMNS, written_block
from metasense.app.batch.word_rows import OWN_COLUMNS, as_text_cell, field_column, word_rows
from metasense.store.errors import InputError, require_extra

CONLLU_SUFFIXES = (".conllu", ".conllup")
#: A writer may read the answers twice, since a table must know its columns before its first row.
Writer = Callable[[Journal, Path], None]


def _jsonl(journal: Journal, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(chain.from_iterable(journal.lines()))


def _answer_file(journal: Journal, path: Path) -> None:
    """The official scorer's format: an instance id and a key on each line."""
    with path.open("w", encoding="utf-8") as file:
        for answer in map(json.loads, journal.answers()):
            for number, word in enumerate(answer.get("words", ())):
                if word["sense"]:
                    instance = word.get("instance") or f"{answer['id']}.t{number:03}"
                    file.write(f"{'_'.join(instance.split())} {word['sense']['key']}\n")


def _csv(journal: Journal, path: Path) -> None:
    fields = {name: None for line in journal.answers() for name in json.loads(line)["fields"]}
    columns = [*OWN_COLUMNS, *map(field_column, fields)]
    # Without the mark, Excel does not take a CSV file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(as_text_cell, columns))
        for row in word_rows(map(json.loads, journal.answers())):
            writer.writerow(as_text_cell(row.get(column)) for column in columns)


def _conllu(journal: Journal, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        block, columns = "", None
        for answer in map(json.loads, journal.answers()):
            earlier, block = block, written_block(answer)
            if earlier:
                # A folder's files are joined, and the last sentence of one may be left open.
                ending = earlier[len(earlier.rstrip()) :].replace("\r\n", "\n")
                file.write("\n" * (2 - ending.count("\n") - ending.count("\r")))
                block = block.removeprefix("\ufeff")
            if columns and not answer.get("columns"):
                file.write(USUAL_COLUMNS)
            columns = answer.get("columns")
            file.write(block)


def writer_for(out: Path) -> Writer:
    name = out.name.lower()
    if name.endswith(".parquet"):
        require_extra("parquet", "Parquet", "pyarrow")
        from metasense.app.batch.parquet_files import write_parquet

        return lambda journal, path: write_parquet(journal.answers, path)
    for endings, writer in [
        ((".key", ".key.txt"), _answer_file),
        ((".jsonl", ".ndjson", ".json"), _jsonl),
        ((".csv",), _csv),
        (CONLLU_SUFFIXES, _conllu),
    ]:
        if name.endswith(endings):
            return writer
    raise InputError(
        f"Cannot tell a format from {out.name}. "
        "End it in .jsonl, .parquet, .csv, .conllu or .key.txt."
    )
