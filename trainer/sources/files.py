"""Fetch what a recipe's sources need from outside, so that a bad one is refused at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from metasense.store.encoder.hub import encoder_config
from metasense.store.io.files import sha256
from metasense.store.senses.inventory import Inventory
from metasense.trainer.recipe import SourceSettings
from metasense.trainer.sources.building import kind_of
from metasense.trainer.sources.inputs import Reads
from metasense.trainer.sources.source import Source
from metasense.trainer.vector_files.key_matching import inventory_for, match_keys, read_key_map
from metasense.trainer.vector_files.reading import read_vectors


@dataclass(frozen=True)
class SourceFiles:
    #: The one that the sources' rows belong to.
    inventory: Inventory
    #: Both by the source's label.
    sources: dict[str, Source]
    hashes: dict[str, str]


def read_source_files(
    settings: Sequence[SourceSettings], wordnet: Inventory, *, keep_other_keys: bool = False
) -> SourceFiles:
    """With `keep_other_keys`, the inventory is just what the files name, in WordNet or not."""
    files, key_maps, hashes = {}, {}, {}
    for source in settings:
        if Reads.SENTENCE_ENCODER in kind_of(source).READS:
            encoder_config(source.encoder, source.revision)
        if source.path:
            key_maps[source.label] = read_key_map(source.key_map)
            files[source.label] = read_vectors(source.path, source.member)
            hashes[source.label] = sha256(source.path)
    inventory = wordnet
    if keep_other_keys:
        keys = [key_maps[name].get(key, key) for name in files for key in files[name].places]
        inventory = inventory_for(keys, wordnet)
    sources = {
        name: Source(name, file.vectors, match_keys(name, file, key_maps[name], inventory))
        for name, file in files.items()
    }
    return SourceFiles(inventory, sources, hashes)
