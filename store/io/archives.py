"""Unpack gz, bz2 and xz, and open the one file that matters inside a zip or a tar."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from metasense.store.errors import ResourceError

PACKED_SUFFIXES = (".gz", ".bz2", ".xz")
#: What reading a missing, cut-off or damaged file raises.
READ_FAULTS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_BYSTANDER = re.compile(r"(?i)__MACOSX|(^|/)(\.[^/]*|(readme|licen[sc]e|notice|copying)[^/]*)$")
_DEEPEST = 5


def peek(stream: IO[bytes], size: int) -> bytes:
    start = stream.read(size)
    stream.seek(0)
    return start


def unpacked(stream: Any) -> Any:
    """The content of a stream that can peek, such as a pipe. Its packing is told by its start."""
    start = stream.peek(10)
    unpack = next((u for mark, u in _UNPACKERS.items() if re.match(mark, start)), None)
    return unpacked(unpack(stream)) if unpack else stream


def _choose(path: Path, names: Sequence[str], member: str | None) -> str:
    if member:
        fitting = [name for name in names if f"/{name}".endswith(f"/{member}")]
    else:
        fitting = [name for name in names if not _BYSTANDER.search(name)]
    if len(fitting) != 1 and len(names) != 1:
        raise ResourceError(
            f"{path} holds {', '.join(names[:8]) or 'no file'}. Name one as {path}::NAME, or as "
            "`member` in the recipe."
        )
    return (fitting or names)[0]


def open_payload(path: Path, member: str | None, stack: ExitStack) -> IO[bytes] | zipfile.ZipFile:
    """Containers are told by their content, not their names. An npz comes back as its zip."""
    stream: IO[bytes] = stack.enter_context(path.open("rb"))
    for _ in range(_DEEPEST):
        stream = stack.enter_context(unpacked(stream))
        start = peek(stream, 512)
        if start.startswith(b"PK\x03\x04"):
            zipped = stack.enter_context(zipfile.ZipFile(stream))
            names = [entry.filename for entry in zipped.infolist() if not entry.is_dir()]
            if all(name.endswith(".npy") for name in names):
                return zipped
            stream = stack.enter_context(zipped.open(_choose(path, names, member)))
        elif start[257:262] == b"ustar":
            tarred = stack.enter_context(tarfile.TarFile(fileobj=stream))
            names = [entry.name for entry in tarred if entry.isfile()]
            stream = tarred.extractfile(_choose(path, names, member)) or stream
        else:
            break
    return stream
