"""The store's file format, which docs/store-format.md describes. Only this module knows HDF5."""

import hashlib
import json
import typing
from collections.abc import Iterator, Mapping
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from metasense.store.contents import SourceRecord, Store, Tagging
from metasense.store.contexts import Reading
from metasense.store.encoder import EncoderSpec
from metasense.store.errors import StoreError, first_line
from metasense.store.files import replacing
from metasense.store.inventory import Inventory
from metasense.store.vectors import SenseVectors

FORMAT_VERSION = 1
_MARK = b"metasense"
_TEXT_COLUMNS = ("keys", "forms", "parts_of_speech", "synsets")
_NEVER_COMPRESSED = "vectors/values"
_AGAIN = "Copy it again, or make a new one with `metasense train`."

Part = TypeVar("Part")
Arrays = Mapping[str, np.ndarray]


def _checksum(array: np.ndarray) -> bytes:
    digest = hashlib.sha256(f"{array.dtype.str}{array.shape}".encode())
    digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest().encode()


def _as_bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def _arrays_of(part: Any, path: str) -> Iterator[tuple[str, np.ndarray]]:
    """A dataclass's arrays, named by their fields."""
    if isinstance(part, np.ndarray):
        yield path, part
    elif is_dataclass(part):
        for field in fields(part):
            yield from _arrays_of(getattr(part, field.name), f"{path}/{field.name}")


def _rebuild(kind: type[Part], arrays: Arrays, path: str, **given: Any) -> Part:
    for name, hint in typing.get_type_hints(kind).items():
        if name not in given:
            place = f"{path}/{name}"
            given[name] = arrays[place] if hint is np.ndarray else _rebuild(hint, arrays, place)
    return kind(**given)


def _flatten(store: Store) -> dict[str, np.ndarray]:
    inventory = store.inventory
    header = {
        "inventory": inventory.version,
        "sources": list(store.sources),
        "encoder": store.tagging and asdict(store.tagging.encoder),
        "reading": store.tagging and asdict(store.tagging.reading),
        "about": store.about,
    }
    irregular = [[form, pos, *bases] for (form, pos), bases in inventory.irregular.items()]
    arrays = {
        "header": _as_bytes(json.dumps(header)),
        "inventory/numbers": np.array(inventory.numbers, np.uint16),
        "inventory/irregular": _as_bytes(json.dumps(irregular)),
        "inventory/definitions": _as_bytes(json.dumps(dict(store.definitions))),
        **{f"inventory/{c}": _as_bytes("\n".join(getattr(inventory, c))) for c in _TEXT_COLUMNS},
        **dict(_arrays_of(store.vectors, "vectors")),
        **dict(_arrays_of(store.tagging, "tagging")),
    }
    for at, record in enumerate(store.sources.values()):
        arrays.update(_arrays_of(record, f"sources/{at}"))
    return arrays


def _tagging(arrays: Arrays, encoder: dict[str, Any], reading: dict[str, Any]) -> Tagging:
    encoder["layers"] = tuple(encoder["layers"])
    reading["layer_weights"] = tuple(reading["layer_weights"])
    given = {"encoder": EncoderSpec(**encoder), "reading": Reading(**reading)}
    return _rebuild(Tagging, arrays, "tagging", **given)


def _assemble(arrays: Arrays) -> Store:
    header = json.loads(arrays["header"].tobytes())
    columns: dict[str, Any] = {
        column: arrays[f"inventory/{column}"].tobytes().decode().split("\n")
        for column in _TEXT_COLUMNS
    }
    irregular = json.loads(arrays["inventory/irregular"].tobytes())
    inventory = Inventory(
        header["inventory"],
        numbers=arrays["inventory/numbers"].tolist(),
        irregular={(form, pos): bases for form, pos, *bases in irregular},
        **columns,
    )
    tagging = _tagging(arrays, header["encoder"], header["reading"]) if header["encoder"] else None
    sources = {
        name: _rebuild(SourceRecord, arrays, f"sources/{at}")
        for at, name in enumerate(header["sources"])
    }
    vectors = _rebuild(SenseVectors, arrays, "vectors")
    per_sense = [vectors, *columns.values()]
    if tagging:
        per_sense += [tagging.context.prior, tagging.phrases.log_odds]
    if wrong := {len(column) for column in per_sense} - {len(inventory.numbers)}:
        raise ValueError(f"{len(inventory.numbers)} senses have a table of {wrong.pop()} rows")
    definitions = json.loads(arrays["inventory/definitions"].tobytes())
    return Store(inventory, vectors, sources, tagging, header["about"], definitions)


def write_store(store: Store, path: Path) -> None:
    """Whatever happens, `path` holds either its old content or the whole new store."""
    arrays = _flatten(store)
    with (
        replacing(path) as partial,
        partial.open("w+b") as raw,
        # From HDF5 1.10 on, the file's own bookkeeping has checksums too.
        h5py.File(raw, "w", libver="v110", alignment_threshold=4096, alignment_interval=64) as file,
    ):
        file.attrs["format"] = np.bytes_(_MARK)
        file.attrs["format_version"] = FORMAT_VERSION
        for name, array in arrays.items():
            small = name == _NEVER_COMPRESSED or array.size < 1000
            packing = (
                {} if small else {"compression": "gzip", "shuffle": True, "chunks": array.shape}
            )
            dataset = file.create_dataset(name, data=array, **packing)
            dataset.attrs["sha256"] = np.bytes_(_checksum(array))


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    arrays = {}

    def keep(name: str, node: Any) -> None:
        if isinstance(node, h5py.Dataset):
            arrays[name] = np.asarray(node[()])
            if _checksum(arrays[name]) != node.attrs["sha256"]:
                raise ValueError(f"{name} fails its checksum")

    with h5py.File(path, "r", locking=False) as file:
        if file.attrs.get("format") != _MARK:
            raise StoreError(f"{path} is an HDF5 file, but not a MetaSense store. Check the path.")
        if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
            raise StoreError(
                f"{path} has format version {version}, and this MetaSense reads up to "
                f"{FORMAT_VERSION}. Upgrade MetaSense."
            )
        file.visititems(keep)
    return arrays


def read_store(path: Path) -> Store:
    """Read and check the whole file. Nothing refers to it afterwards, so it may be replaced."""
    if not path.is_file():
        raise StoreError(f"No store at {path}. Check the path, or make one with `metasense train`.")
    try:
        return _assemble(_read_arrays(path))
    except PermissionError as error:
        raise StoreError(f"The store {path} may not be read. Check its permissions.") from error
    except (OSError, RuntimeError, LookupError, ValueError, TypeError, OverflowError) as error:
        raise StoreError(
            f"The store {path} is cut off or damaged ({first_line(error)}). {_AGAIN}"
        ) from error
