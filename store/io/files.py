"""Write outputs and cache files so that no mistake, kill or full disk loses anything."""

import hashlib
import os
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from metasense.store.errors import InputError, ResourceError, first_line


def cache_folder() -> Path:
    if chosen := os.environ.get("METASENSE_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "metasense")


def _identity(file: Path | IO[Any]) -> tuple[int, int] | None:
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_apart(out: Path | None, inputs: Iterable[Path | IO[Any] | None]) -> None:
    """Refuse an output that is one of the input files. With no `out`, it is standard output.

    Files are compared, not names, so that links and the shell's < and > are seen through.
    """
    written = _identity(out or sys.stdout)
    if written and any(file and _identity(file) == written for file in inputs):
        raise InputError(
            f"{out or 'The output'} is an input too, which would be lost. Choose another --out, "
            "outside any folder that is read."
        )


def files_in(folder: Path | str | None) -> Iterator[Path]:
    """List what a folder of inputs holds, for `check_apart`. No such input is a store."""
    if folder and Path(folder).is_dir():
        yield from (path for path in Path(folder).rglob("*") if path.suffix != ".h5")


def check_writable(target: Path) -> None:
    """Fail before long work, not after it."""
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    is_special = target.exists() and not target.is_file()
    if is_special or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise ResourceError(f"Cannot write the file {target}. Name a file in a folder of yours.")


def copy_access(original: Path, path: Path, *, also: int = 0) -> None:
    """Give `path` the mode of `original` with the bits `also`, and its owner where allowed."""
    if original.is_file():
        status = original.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(path, status.st_uid, status.st_gid)
        path.chmod(stat.S_IMODE(status.st_mode) | also)


def create_like(original: Path, path: Path) -> None:
    """Create a working file that shows its content to nobody who may not read `original`."""
    path.touch()
    copy_access(original, path, also=stat.S_IRUSR | stat.S_IWUSR)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, and rename it over `target` once it is whole."""
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            create_like(target, partial)
            yield partial
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            copy_access(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ResourceError(
            f"Cannot write {target} ({first_line(error)}). "
            "Check the folder's permissions and free space, then run again."
        ) from error


def write_cached(path: Path, content: bytes | memoryview) -> None:
    """Write a file of the cache, with the checksum that `read_cached` asks for."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(hashlib.sha256(content).digest())
        file.write(content)


def read_cached(path: Path) -> bytes | None:
    """Return None for a file that is missing or damaged, so that its work is done again."""
    try:
        with path.open("rb") as file:
            checksum, content = file.read(hashlib.sha256().digest_size), file.read()
    except OSError:
        return None
    return content if hashlib.sha256(content).digest() == checksum else None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
