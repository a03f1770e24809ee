"""The answers so far, kept beside the output so that a killed job goes on where it was."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import astuple
from itertools import chain
from pathlib import Path
from typing import IO

from metasense.app.batch.records import Record

_DIGEST = 16


class Journal:
    """One line for each record: a digest of the job and the record, then the answer as JSON."""

    def __init__(self, file: IO[bytes], job: str) -> None:
        self._file = file
        self._job = job
        self.count = 0

    @staticmethod
    def path_for(out: Path) -> Path:
        return out.with_name(f"{out.name}.partial")

    def stamp(self, record: Record) -> bytes:
        content = json.dumps([self._job, astuple(record)], default=str).encode()
        return hashlib.sha256(content).hexdigest()[:_DIGEST].encode()

    def unanswered(self, records: Iterator[Record]) -> Iterator[Record]:
        """Pass over the records that have whole answers, and drop whatever follows those."""
        self._file.seek(0)
        kept = 0
        for record in records:
            line = self._file.readline()
            if not (line.startswith(self.stamp(record)) and line.endswith(b"}\n")):
                records = chain([record], records)
                break
            kept += len(line)
            self.count += 1
        self._file.seek(kept)
        self._file.truncate()
        return records

    def add(self, stamp: bytes, answer: bytes) -> None:
        self._file.write(stamp + answer + b"\n")
        self._file.flush()
        self.count += 1

    def answers(self) -> Iterator[bytes]:
        self._file.seek(0)
        return (line[_DIGEST:] for line in self._file)
