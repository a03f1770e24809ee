"""Read and write stores."""

from dataclasses import replace
from pathlib import Path

from metasense.store.errors import InputError, StoreError, first_line
from metasense.store.format import layout
from metasense.store.format.contents import Store
from metasense.store.format.hdf5 import read_arrays, write_arrays
from metasense.store.format.layout import FORMAT_VERSION, Group
from metasense.store.format.migration import up_to_date
from metasense.store.pipeline.reader import Reader
from metasense.store.senses.bundled import BUNDLED
from metasense.store.senses.space import SenseSpace

BUNDLED_SPACE = BUNDLED / "default.h5"
ENGLISH_MODELS = ("fast", "base", "large")
MODELS = (*ENGLISH_MODELS, "multilingual")
DEFAULT_MODEL = "base"
BUNDLED_STORE = BUNDLED / f"{DEFAULT_MODEL}.h5"
_DAMAGE = (OSError, RuntimeError, LookupError, ValueError, TypeError, OverflowError)


def write_store(store: Store, path: Path, *, with_space: bool = True) -> None:
    """A file without the space is small, and opens only if that space is the bundled one."""
    root = Group({})
    if with_space:
        layout.write_space(store.space, root / "space")
    for at, (name, reader) in enumerate(store.readers.items()):
        layout.write_reader(name, reader, root / "readers" / at)
    write_arrays(path, FORMAT_VERSION, root.arrays)


def _fitted(reader: Reader, space: SenseSpace, called: str) -> Reader:
    inventory, width = space.inventory, reader.context_head.projection.shape[1]
    known = reader.known_senses
    if (reader.space_id, width) != (space.id, space.vectors.width) or not (
        inventory.first_own <= known <= len(inventory)
    ):
        raise StoreError(
            f"{called} was fitted to the sense space {reader.space_id} ({known} senses, {width} "
            f"wide), not to {space.id} ({len(inventory)} senses, {space.vectors.width} wide). "
            "Use the store that holds its space, or fit it again with `metasense train`."
        )
    return reader.extended(inventory, known)


def _read(path: Path) -> Store:
    version, arrays, digest = read_arrays(path, FORMAT_VERSION)
    root = up_to_date(version, arrays)
    if "space/header" in root:
        space = layout.read_space(root / "space")
    elif "readers/0/header" in root:
        space = read_store(BUNDLED_SPACE).space
    else:
        raise ValueError("it holds neither a sense space nor a reader")
    readers: dict[str, Reader] = {}
    for group in layout.reader_groups(root):
        name, reader = layout.read_reader(group, space.id)
        readers[name] = _fitted(reader, space, f"The reader {name!r} of {path}")
    return Store(space, readers, digest)


def read_store(path: Path) -> Store:
    """Read and check the whole file. Nothing refers to it afterwards, so it may be replaced."""
    if not path.is_file():
        raise StoreError(f"No store at {path}. Check the path, or make one with `metasense train`.")
    try:
        return _read(path)
    except PermissionError as error:
        raise StoreError(f"The store {path} may not be read. Check its permissions.") from error
    except _DAMAGE as error:
        raise StoreError(
            f"The store {path} is cut off or damaged ({first_line(error)}). "
            "Copy it again, or make a new one with `metasense train`."
        ) from error


def bundled_model(name: str) -> Path:
    if name not in MODELS:
        raise InputError(f"There is no model {name!r}. Choose one of {', '.join(MODELS)}.")
    return BUNDLED / f"{name}.h5"


def bundled_reader(path: Path, space: SenseSpace) -> Reader:
    """A bundled reader fits the bundled space, and any that a glossary has made of it."""
    version, arrays, _ = read_arrays(path, FORMAT_VERSION)
    _, reader = layout.read_reader(up_to_date(version, arrays) / "readers" / 0, "")
    if reader.space_id != space.id:
        raise StoreError(
            f"The bundled reader {path.stem!r} does not fit this store, whose vectors are its own. "
            "Use the store's reader, or leave out the store."
        )
    if dictionary := space.inventory.dictionary:
        reader = reader.for_senses(dictionary.wordnet_rows)
    return reader.extended(space.inventory, space.inventory.first_own)


def open_store(path: Path, model: str | None) -> Store:
    """With a `model`, that reader alone: the store's own of that name, or else the bundled one."""
    store = read_store(path)
    if model is None:
        return store
    reader = store.readers.get(model) or bundled_reader(bundled_model(model), store.space)
    return replace(store, readers={model: reader})
