"""The answers so far, kept beside the output so that a killed job goes on where it was."""

import hashlib
import json
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from metasense.app.batch.records import Record
from metasense.store.errors import ResourceError, first_line
from metasense.store.io.files import create_like

#: Of the journal and its lock, which stand beside the output.
SIDE_SUFFIXES = (".partial", ".partial.lock")
_DIGEST = 16
_PIECE = 2**20
_LONGEST_UNCOMPRESSED = 100_000


@dataclass(frozen=True)
class Line:
    """One record's line of JSON. Iterating yields its bytes in pieces, with its line end.

    A book's words take a hundred times the room of its text, so they are held compressed.
    """

    #: The record as a JSON object, without its words.
    record: bytes
    #: The inside of the array of words, in parts. None for a record that is not tagged.
    words: Sequence[bytes] | None = None
    is_compressed: bool = False

    @classmethod
    def of(cls, record: bytes, words: Iterable[bytes]) -> "Line":
        if len(record) < _LONGEST_UNCOMPRESSED:
            return cls(record, list(words))
        return cls(record, [zlib.compress(part, 1) for part in words], is_compressed=True)

    def __iter__(self) -> Iterator[bytes]:
        if self.words is None:
            yield self.record + b"\n"
        else:
            yield self.record[:-1] + b', "words": ['
            yield from map(zlib.decompress, self.words) if self.is_compressed else self.words
            yield b"]}\n"


def _checksum(stamp: bytes, pieces: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256(stamp)
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:_DIGEST].encode()


class Journal:
    """One line for each record: a checksum of the job, record and answer, then the answer."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._job = ""
        self.count = 0

    def stamp(self, record: Record) -> bytes:
        content = json.dumps([self._job, vars(record)], default=str).encode()
        return hashlib.sha256(content).digest()

    def _rest_of_line(self) -> Iterator[bytes]:
        while piece := self._file.readline(_PIECE):
            yield piece
            if piece.endswith(b"\n"):
                break

    def unanswered(self, job: str, records: Iterator[Record]) -> Iterator[Record]:
        """Pass over the records that have sound answers, and drop whatever follows those."""
        self._job = job
        self._file.seek(0)
        for record in records:
            kept = self._file.tell()
            if self._file.read(_DIGEST) != _checksum(self.stamp(record), self._rest_of_line()):
                self._file.seek(kept)
                self._file.truncate()
                return chain([record], records)
            self.count += 1
        return records

    def add(self, stamp: bytes, line: Line) -> None:
        self._file.write(_checksum(stamp, line))
        self._file.writelines(line)
        self._file.flush()
        self.count += 1

    def lines(self) -> Iterator[Iterator[bytes]]:
        """Yield each answer in pieces, which must all be taken before the next answer is."""
        self._file.seek(0)
        for _ in range(self.count):
            self._file.read(_DIGEST)
            yield self._rest_of_line()

    def answers(self) -> Iterator[bytes]:
        return map(b"".join, self.lines())

    def openings(self) -> Iterator[bytes]:
        """Yield the first piece of each answer."""
        for pieces in self.lines():
            yield next(pieces)
            deque(pieces, 0)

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
