"""Find a WordNet 3.0 on this machine, or fetch one."""

import importlib.metadata
import logging
import os
import re
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.archives import READ_FAULTS
from metasense.store.io.downloads import download
from metasense.store.io.files import cache_folder, replacing
from metasense.store.senses.wordnet import FILES, PRINCETON_INDEX_SHA256, index_sha256

logger = logging.getLogger("metasense")
#: Princeton's smaller WNdb-3.0.tar.gz lacks the irregular forms.
ARCHIVE_URL = "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.gz"
ARCHIVE_SHA256 = "640db279c949a88f61f851dd54ebbb22d003f8b90b85267042ef85a3781d3a52"
_VERSION = re.compile(rb"\d WordNet (\d+(?:\.\d+)+) Copyright")
_ADVICE = "Install MetaSense's `wordnet` extra, or pass a WordNet 3.0 folder with --wordnet."


def _whole_copy(place: Path) -> Path | None:
    if place.suffix == ".zip" and place.is_file():
        return place
    for folder in (place, place / "dict"):
        if all(os.access(folder / name, os.R_OK) for name in FILES):
            return folder
    return None


def nltk_folders() -> Iterator[Path]:
    """Those that NLTK searches, in its order."""
    yield from map(Path, filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep)))
    roots: list[str | Path] = ["~", *(Path(sys.prefix, below) for below in ("", "share", "lib"))]
    if sys.platform == "win32":
        roots += [os.environ.get("APPDATA", "C:/"), "C:/", "D:/", "E:/"]
    else:
        roots += ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    yield from (Path(root, "nltk_data") for root in roots)


def _usual_places() -> Iterator[Path]:
    if chosen := os.environ.get("WNSEARCHDIR"):
        yield Path(chosen)
    yield cache_folder() / "wordnet-3.0"
    for root in nltk_folders():
        for name in ("wordnet", "wordnet.zip"):
            yield Path(root, "corpora", name).expanduser()
    yield Path("/usr/share/wordnet")
    for package in importlib.metadata.distributions(name="wn"):
        yield Path(str(package.locate_file("wn/data/wordnet-3.0")))


def _fetch() -> Path:
    folder = cache_folder() / "wordnet-3.0"
    archive = download(ARCHIVE_URL, cache_folder() / "WordNet-3.0.tar.gz", ARCHIVE_SHA256)
    with tarfile.open(archive) as files:
        for member in files:
            *_, parent, name = "", *member.name.split("/")
            if parent == "dict" and name in FILES and (content := files.extractfile(member)):
                with replacing(folder / name) as partial:
                    partial.write_bytes(content.read())
    if not _whole_copy(folder):
        raise ResourceError(f"{ARCHIVE_URL} does not hold all of {', '.join(FILES)}.")
    return folder


def _other_version(copy: Path) -> str | None:
    """Keys that two versions share can mean different things, and offsets always do."""
    try:
        folder = zipfile.Path(copy, "wordnet/") if copy.suffix == ".zip" else copy
        stated = _VERSION.search((folder / "data.adv").read_bytes())
    except READ_FAULTS:
        return None  # Reading it will say what is wrong.
    version = stated[1].decode() if stated else "3.0"
    return None if version == "3.0" else f"{copy} is WordNet {version}, not 3.0."


def find_wordnet(chosen: Path | None = None, *, princeton_offsets: bool = False) -> Path:
    """`princeton_offsets` passes over rebuilt copies, as Debian's, unless one is chosen."""
    if chosen is not None:
        if found := _whole_copy(chosen):
            if fault := _other_version(found):
                raise ResourceError(f"{fault} {_ADVICE}")
            return found
        raise ResourceError(
            f"{chosen} is not a whole WordNet: it needs {', '.join(FILES)}. {_ADVICE}"
        )
    for found in filter(None, map(_whole_copy, _usual_places())):
        if fault := _other_version(found):
            logger.warning("%s It is passed over.", fault)
        elif not princeton_offsets or index_sha256(found) == PRINCETON_INDEX_SHA256:
            return found
    try:
        return _fetch()
    except ResourceError as error:
        raise ResourceError(f"No WordNet 3.0 was found. {error} {_ADVICE}") from error
