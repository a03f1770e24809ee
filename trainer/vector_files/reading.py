"""Stream sense vectors from the files that they are published in. Nothing is ever unpickled."""

import io
import re
import tokenize
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from tqdm import tqdm

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import READ_FAULTS, open_payload, peek
from metasense.store.io.text_files import decoded_lines

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})[ \t]+(\d{1,6})[ \t]*\r?\n")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19]")
_LONGEST_KEY = 1000
_ROWS_IN_A_BLOCK = 4096
#: Past this many numbers a source is held in float16, which moves a cosine by under 0.001.
_MOST_FLOAT32 = 50_000_000
#: Only these end a key. As in gensim, a no-break space or a soft hyphen is part of it.
_AFTER_A_KEY = re.compile(r"[ \t]")
_NOT_IN_A_KEY = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")

#: Where it stands, such as "line 7"; its key; its values.
Record = tuple[str, str, np.ndarray]


class _FaultError(Exception):
    """A fault of the file, worded to follow its name."""


@dataclass(frozen=True)
class VectorFile:
    path: Path
    #: Each key and where it stands, in the order of `vectors`.
    places: dict[str, str]
    #: Unit rows. A vector of zeros has no direction, and is left out.
    vectors: np.ndarray


def _text_records(stream: IO[bytes], path: Path) -> Iterator[Record]:
    promised: set[int] = set()
    count = width = 0
    for number, line in enumerate(decoded_lines(stream, path), 1):
        if not (line := line.rstrip("\x1a").removeprefix("\ufeff")).strip():
            continue
        key, *rest = _AFTER_A_KEY.split(line.strip(" \t\n"), maxsplit=1)
        # With no other gap in the line, no-break spaces are its gaps.
        fields = [key, *rest[0].split()] if rest else key.split()
        if not count and not promised and len(fields) == 2 and all(map(str.isdecimal, fields)):
            promised = set(map(int, fields))  # One README has count and width the other way round.
            continue
        try:
            values = np.array(fields[1:], np.float64)
        except ValueError as error:
            raise _FaultError(
                f"line {number}: {first_line(error)}. A line is a key and then numbers, with "
                "spaces or tabs between them and a point for decimals"
            ) from error
        if not count and promised and len(values) not in promised:
            raise _FaultError(f"line {number}: {len(values)} values do not fit the header's width")
        count, width = count + 1, len(values)
        yield f"line {number}", fields[0], values
    if count and promised and promised != {count, width}:
        raise _FaultError(
            f"header: it promises {max(promised - {width}, default=width)} vectors, and the file "
            f"has {count}. If the file is cut off, fetch it again"
        )


def _binary_records(stream: IO[bytes], header: re.Match[bytes]) -> Iterator[Record]:
    count, width = int(header[1]), int(header[2])
    stream.read(header.end())
    for number in range(1, count + 1):
        key = b""
        while (byte := stream.read(1)) not in (b" ", b"") and len(key) <= _LONGEST_KEY:
            key += byte
        if len(values := stream.read(4 * width)) < 4 * width or byte != b" ":
            raise _FaultError(f"vector {number} of {count}: cut off. Fetch the file again")
        name = key.lstrip(b"\r\n").decode(errors="surrogateescape")
        yield f"vector {number}", name, np.frombuffer(values, "<f4")
    if stream.read(16).strip():
        raise _FaultError(f"header: it promises {count} vectors, and the file has more")


def _npz_records(archive: zipfile.ZipFile) -> Iterator[Record]:
    if not {"labels.npy", "vectors.npy"} <= set(archive.namelist()):
        raise _FaultError(f"arrays: it has {archive.namelist()}, not `labels` and `vectors`")
    try:
        labels = np.lib.format.read_array(archive.open("labels.npy"), allow_pickle=False)
        stream = archive.open("vectors.npy")
        old = np.lib.format.read_magic(stream) == (1, 0)
        read_header = (
            np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        )
        shape, by_column, dtype = read_header(stream)
    except (ValueError, SyntaxError, TypeError, tokenize.TokenError) as error:
        raise _FaultError(
            f"arrays: {first_line(error)}. Pickles are never read: save `labels` as strings"
        ) from error
    if dtype.kind not in "fiu" or len(shape) != 2 or labels.shape != shape[:1]:
        raise _FaultError(f"arrays: labels {labels.shape} do not fit vectors {shape} of {dtype}")
    if by_column:
        stream = io.BytesIO(np.frombuffer(stream.read(), dtype).reshape(shape[::-1]).T.tobytes())
    for number, label in enumerate(labels.tolist(), 1):
        if len(values := stream.read(shape[1] * dtype.itemsize)) < shape[1] * dtype.itemsize:
            raise _FaultError(f"row {number}: cut off. Fetch the file again")
        key = label.decode(errors="surrogateescape") if isinstance(label, bytes) else str(label)
        yield f"row {number}", key, np.frombuffer(values, dtype)


def _records(payload: IO[bytes] | zipfile.ZipFile, path: Path) -> Iterator[Record]:
    if isinstance(payload, zipfile.ZipFile):
        return _npz_records(payload)
    start = peek(payload, 4096)
    if header := _HEADER.match(start):
        values = start[header.end() :].partition(b" ")[2]
        first = values[: 4 * int(header[2])].partition(b"\n")[0]
        if _NOT_TEXT.search(values) or not first.replace(b"\xc2\xa0", b" ").isascii():
            return _binary_records(payload, header)
    if _NOT_TEXT.search(start) or start.startswith(b"\x80"):
        raise _FaultError(
            "start: it is not UTF-8 text, word2vec binary or npz. Pickles are never read"
        )
    return _text_records(payload, path)


def _collect(path: Path, records: Iterator[Record]) -> VectorFile:
    places: dict[str, str] = {}
    blocks: list[np.ndarray] = []
    for place, key, values in tqdm(records, f"Reading {path.name}", unit=" vectors", delay=2):
        if _NOT_IN_A_KEY.search(key) or not 0 < len(key) <= _LONGEST_KEY:
            raise _FaultError(f"{place}: the key {key[:40]!a} is not plain UTF-8 text")
        if key in places:
            raise _FaultError(f"{place}: {key} was already at {places[key]}. Keep one of them")
        if not len(values):
            raise _FaultError(
                f"{place}: {key[:40]!r} has no values. Put spaces or tabs between them"
            )
        if blocks and len(values) != (width := blocks[0].shape[1]):
            raise _FaultError(f"{place}: {key} has {len(values)} values, and others have {width}")
        with np.errstate(all="ignore"):
            length = np.linalg.norm(values.astype(np.float64))
        if not np.isfinite(length):
            raise _FaultError(f"{place}: {key} has a NaN or an infinite value. Mend or remove it")
        if length:
            if (row := len(places) % _ROWS_IN_A_BLOCK) == 0:
                large = len(places) * len(values) > _MOST_FLOAT32
                blocks.append(np.empty((_ROWS_IN_A_BLOCK, len(values)), "f2" if large else "f4"))
            blocks[-1][row] = values / length
            places[key] = place
    if not places:
        raise _FaultError("content: it holds no vectors. Check that it is the right file")
    return VectorFile(path, places, np.concatenate(blocks, dtype=blocks[-1].dtype)[: len(places)])


def read_vectors(path: Path, member: str | None = None) -> VectorFile:
    try:
        with ExitStack() as stack:
            return _collect(path, _records(open_payload(path, member, stack), path))
    except _FaultError as fault:
        raise ResourceError(f"{path}, {fault}.") from fault
    except (*READ_FAULTS, ValueError, RuntimeError) as error:
        raise ResourceError(
            f"Cannot read {path} ({first_line(error)}). Check the path, or fetch the file again."
        ) from error
