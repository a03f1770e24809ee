"""Named, checksummed arrays in an HDF5 file. Only this module knows HDF5."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np

from metasense.store.errors import StoreError
from metasense.store.io.files import replacing

_MARK = b"metasense"
_NEVER_COMPRESSED = "vectors/values"

Arrays = dict[str, np.ndarray]


class ArrayFile(NamedTuple):
    version: int
    arrays: Arrays
    sha256: str


def _checksum(array: np.ndarray) -> bytes:
    digest = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest().encode()


def write_arrays(path: Path, version: int, arrays: Arrays) -> None:
    """Whatever happens, `path` holds either its old content or the whole new file."""
    with (
        replacing(path) as partial,
        partial.open("w+b") as raw,
        # From HDF5 1.10 on, the file's own bookkeeping has checksums too.
        h5py.File(raw, "w", libver="v110", alignment_threshold=4096, alignment_interval=64) as file,
    ):
        file.attrs["format"] = np.bytes_(_MARK)
        file.attrs["format_version"] = version
        for name, array in arrays.items():
            plain = name.endswith(_NEVER_COMPRESSED) or array.size < 1000
            packing = (
                {} if plain else {"compression": "gzip", "shuffle": True, "chunks": array.shape}
            )
            dataset = file.create_dataset(name, data=array, **packing)
            dataset.attrs["sha256"] = np.bytes_(_checksum(array))


def read_arrays(path: Path, newest: int) -> ArrayFile:
    """A version after `newest` is refused unread, since even its checksums may differ."""
    arrays, checks = {}, []

    def keep(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset):
            arrays[name] = np.asarray(node[()])
            checks.append((name, hashing.submit(_checksum, arrays[name]), node.attrs["sha256"]))

    # One open file for both, so that the digest is of what was read even if it is replaced.
    with path.open("rb") as raw, ThreadPoolExecutor(1) as hashing:
        digest = hashlib.file_digest(raw, "sha256").hexdigest()
        with h5py.File(raw, "r") as file:
            if file.attrs.get("format") != _MARK:
                raise StoreError(
                    f"{path} is an HDF5 file, but not a MetaSense store. Check the path."
                )
            if (version := int(file.attrs["format_version"])) > newest:
                raise StoreError(
                    f"{path} has format version {version}, and this MetaSense reads up to "
                    f"{newest}. Upgrade MetaSense."
                )
            file.visititems(keep)
    for name, found, written in checks:
        if found.result() != written:
            raise ValueError(f"{name} fails its checksum")
    return ArrayFile(version, arrays, digest)
