"""The bundled modern senses, which join a store's own in memory."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.format import layout
from metasense.store.format.contents import Store
from metasense.store.format.hdf5 import read_arrays, write_arrays
from metasense.store.format.migration import up_to_date
from metasense.store.senses.bundled import BUNDLED
from metasense.store.senses.space import SenseSpace, SourceRecord

MODERN_FILE = BUNDLED / "modern.h5"
MODERN_INVENTORY = "MetaSense modern senses"
_NOTHING = np.empty(0, np.float32)


def write_supplement(added: SenseSpace, path: Path) -> None:
    """It keeps the id of the space that it joins, and none of what that space holds."""
    small = replace(
        added,
        inventory=replace(added.inventory, irregular={}),
        vectors=replace(added.vectors, values=added.vectors.values.astype(np.float16)),
        sources={n: SourceRecord(_NOTHING, _NOTHING, s.coverage) for n, s in added.sources.items()},
    )
    root = layout.Group({})
    layout.write_space(small, root / "supplement")
    write_arrays(path, layout.FORMAT_VERSION, root.arrays)


def read_supplement(path: Path) -> SenseSpace:
    version, arrays, _ = read_arrays(path, layout.FORMAT_VERSION)
    renamed = {name.replace("supplement/", "space/", 1): array for name, array in arrays.items()}
    return layout.read_space(up_to_date(version, renamed) / "space")


def with_modern_senses(store: Store, modern: SenseSpace | None = None) -> Store:
    """Add the modern senses to a store that reads text, if its space is the bundled one."""
    space, inventory = store.space, store.space.inventory
    if inventory.dictionary or not (inventory.first_own and store.readers):
        return store
    if (modern := modern or read_supplement(MODERN_FILE)).id != space.id:
        return store
    # What a user has taught of a word comes before our guess at it.
    own = [*range(inventory.first_own, len(inventory)), *space.taught_by_row]
    taken = {inventory.keys[row] for row in own}
    words = {(inventory.lemmas[row], inventory.parts_of_speech[row]) for row in own}
    new = modern.inventory
    rows = [
        row
        for row, word in enumerate(zip(new.lemmas, new.parts_of_speech, strict=True))
        if word not in words and new.keys[row] not in taken
    ]
    space = space.extended(modern.select(rows), inventory.version)
    space = replace(space, inventory=replace(space.inventory, modern=len(rows)))
    readers = {
        name: reader.extended(space.inventory, len(inventory))
        for name, reader in store.readers.items()
    }
    return replace(store, space=space, readers=readers)
