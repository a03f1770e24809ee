"""The answers so far, kept beside the output so that a killed job goes on where it was."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from metasense.app.batch.records import Record
from metasense.store.errors import ResourceError, first_line
from metasense.store.io.files import create_like

#: Of the journal and its lock, which stand beside the output.
SIDE_SUFFIXES = (".partial", ".partial.lock")
_DIGEST = 16


def _checksum(stamp: bytes, answer: bytes) -> bytes:
    return hashlib.sha256(stamp + answer).hexdigest()[:_DIGEST].encode()


class Journal:
    """One line for each record: a checksum of the job, record and answer, then the answer."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._job = ""
        self.count = 0

    def stamp(self, record: Record) -> bytes:
        content = json.dumps([self._job, vars(record)], default=str).encode()
        return hashlib.sha256(content).digest()

    def unanswered(self, job: str, records: Iterator[Record]) -> Iterator[Record]:
        """Pass over the records that have sound answers, and drop whatever follows those."""
        self._job = job
        self._file.seek(0)
        kept = 0
        for record in records:
            line = self._file.readline()
            if line[:_DIGEST] != _checksum(self.stamp(record), line[_DIGEST:]):
                self._file.seek(kept)
                self._file.truncate()
                return chain([record], records)
            kept += len(line)
            self.count += 1
        return records

    def add(self, stamp: bytes, answer: bytes) -> None:
        answer += b"\n"
        self._file.write(_checksum(stamp, answer) + answer)
        self._file.flush()
        self.count += 1

    def answers(self) -> Iterator[bytes]:
        self._file.seek(0)
        return (line[_DIGEST:] for line in islice(self._file, self.count))

    def clear(self) -> None:
        self._file.truncate(0)


def side_files(out: Path) -> list[Path]:
    return [out.with_name(out.name + suffix) for suffix in SIDE_SUFFIXES]


@contextmanager
def open_journal(out: Path) -> Iterator[Journal]:
    """One job at a time writes `out`. The system frees the lock of a job that is killed."""
    path, lock = side_files(out)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=0):
            try:
                create_like(out, path)
                with path.open("a+b") as file:
                    yield Journal(file)
            finally:
                if path.is_file() and not path.stat().st_size:
                    path.unlink()
                with suppress(OSError):  # On Windows the lock's owner removes it.
                    lock.unlink()
    except Timeout:
        raise ResourceError(
            f"Another job is writing {out}. Wait for it to end, or choose another --out."
        ) from None
    except OSError as error:
        raise ResourceError(
            f"Cannot write {path} ({first_line(error)}). Make room, and run again to go on."
        ) from error
