"""Find a WordNet 3.0 on this machine, or fetch one."""

import importlib.metadata
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.downloads import download
from metasense.store.io.files import cache_folder, replacing
from metasense.store.senses.wordnet import FILES, PRINCETON_INDEX_SHA256, index_sha256

ARCHIVE_URL = "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz"
ARCHIVE_SHA256 = "658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8"
_ADVICE = "Install MetaSense's `wordnet` extra, or pass a WordNet 3.0 folder with --wordnet."


def _whole_copy(place: Path) -> Path | None:
    if place.suffix == ".zip" and place.is_file():
        return place
    for folder in (place, place / "dict"):
        if all(os.access(folder / name, os.R_OK) for name in FILES):
            return folder
    return None


def _usual_places() -> Iterator[Path]:
    if chosen := os.environ.get("WNSEARCHDIR"):
        yield Path(chosen)
    yield cache_folder() / "wordnet-3.0"
    nltk = [*os.environ.get("NLTK_DATA", "").split(os.pathsep), "~/nltk_data"]
    for root in filter(None, [*nltk, "/usr/share/nltk_data", "/usr/local/share/nltk_data"]):
        for name in ("wordnet", "wordnet.zip"):
            yield Path(root, "corpora", name).expanduser()
    yield Path("/usr/share/wordnet")
    for package in importlib.metadata.distributions(name="wn"):
        yield Path(str(package.locate_file("wn/data/wordnet-3.0")))


def _fetch() -> Path:
    folder = cache_folder() / "wordnet-3.0"
    archive = download(ARCHIVE_URL, cache_folder() / "WNdb-3.0.tar.gz", ARCHIVE_SHA256)
    with tarfile.open(archive) as files:
        for member in files:
            name = Path(member.name).name
            if name in FILES and (content := files.extractfile(member)):
                with replacing(folder / name) as partial:
                    partial.write_bytes(content.read())
    return folder


def find_wordnet(chosen: Path | None = None, *, princeton_offsets: bool = False) -> Path:
    """A chosen copy is used as it is. `princeton_offsets` passes over rebuilt ones, as Debian's."""
    if chosen is not None:
        if found := _whole_copy(chosen):
            return found
        raise ResourceError(
            f"{chosen} is not a whole WordNet: it needs {', '.join(FILES)}. {_ADVICE}"
        )
    for found in filter(None, map(_whole_copy, _usual_places())):
        if not princeton_offsets or index_sha256(found) == PRINCETON_INDEX_SHA256:
            return found
    try:
        return _fetch()
    except ResourceError as error:
        raise ResourceError(f"No WordNet 3.0 was found. {error} {_ADVICE}") from error
