"""Match a vector file's keys to the senses of an inventory."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from metasense.store.errors import ResourceError, UnknownSenseError
from metasense.store.io.text_files import read_lines
from metasense.store.senses.inventory import Inventory
from metasense.trainer.vector_files.reading import VectorFile

logger = logging.getLogger("metasense")
_OFFSET = re.compile(r"(?:wn:|wn30:|eng-30-)?(?:(\d{8})[-._]?([nvasr])|([nvasr])[-#]?(\d{8}))")


def read_key_map(path: Path | None) -> dict[str, str]:
    """DeConf's map from its own ids to sense keys."""
    keys: dict[str, str] = {}
    for number, line in read_lines(path) if path else ():
        if len(fields := line.split()) != 2 or keys.setdefault(fields[0], fields[1]) != fields[1]:
            raise ResourceError(f"{path}, line {number}: expected a new id, a tab and a sense key.")
    return keys


def rows_for(inventory: Inventory, key: str) -> Sequence[int]:
    """One row for a sense key; all of a synset's for its name or its offset."""
    if key in inventory.key_to_row:
        return [inventory.key_to_row[key]]
    if offset := _OFFSET.fullmatch(key.lower()):
        number, kind = offset[1] or offset[4], offset[2] or offset[3]
        kinds = "as" if kind in "as" else kind
        return [row for k in kinds for row in inventory.synset_to_rows.get(f"{number}-{k}", ())]
    try:
        # Published files number satellites as older NLTK did, among all the lemma's adjectives.
        row = inventory.resolve(re.sub(r"\.s(?=\.\d+$)", ".a", key))
    except UnknownSenseError:
        return []
    return [row] if "%" in key else inventory.synset_to_rows[inventory.synsets[row]]


def match_keys(
    name: str, file: VectorFile, key_map: Mapping[str, str], inventory: Inventory
) -> np.ndarray:
    """For each sense, its row of the file's vectors, or -1."""
    index, unknown = np.full(len(inventory), -1), []
    places = list(file.places.values())
    for at, key in enumerate(file.places):
        if not (rows := rows_for(inventory, key_map.get(key, key))):
            unknown.append(key)
        for row in rows:
            if index[row] >= 0:
                raise ResourceError(
                    f"{file.path}, {places[at]}: {key} is the sense {inventory.keys[row]}, which "
                    f"{places[index[row]]} gave already. Keep one of them."
                )
            index[row] = at
    if len(unknown) == len(places):
        raise ResourceError(
            f"No key of {file.path} is in {inventory.version}; its first is {unknown[0]}. Give "
            "its key map if it has ids of its own, or train with no corpus."
        )
    covered = int((index >= 0).sum())
    examples = f", such as {', '.join(unknown[:3])}" if unknown else ""
    logger.info(
        f"{name}: {len(places)} vectors of width {file.vectors.shape[1]} cover {covered} of "
        f"{len(inventory)} senses; {len(unknown)} unknown keys{examples}"
    )
    return index


def inventory_for(keys: Sequence[str], wordnet: Inventory) -> Inventory:
    """The WordNet synsets that the keys touch, then every other key as a sense of its own."""
    touched: set[int] = set()
    own = []
    for key in dict.fromkeys(keys):
        rows = rows_for(wordnet, key)
        for row in wordnet.synset_to_rows[wordnet.synsets[rows[0]]] if rows else ():
            # A satellite's name depends on its lemma's other adjectives, so those stay too.
            rivals = (
                wordnet.senses(wordnet.lemmas[row], "adj")
                if wordnet.synsets[row].endswith("s")
                else ()
            )
            touched.update(
                r for s in (row, *rivals) for r in wordnet.synset_to_rows[wordnet.synsets[s]]
            )
        if not rows:
            own.append(key)
    lemmas = [re.split("[%#]", key)[0] or key for key in own]
    others = Inventory("This store", own, lemmas, [""] * len(own), own, [1] * len(own), {})
    if not touched:
        return others
    if own:
        logger.warning(
            "%d keys are not in %s, such as %s. They are kept.", len(own), wordnet.version, own[0]
        )
    version = f"{wordnet.version} with other keys" if own else wordnet.version
    return wordnet.select(sorted(touched)).extended(others, version)
