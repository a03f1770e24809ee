"""Find other languages' wordnets on this machine, or fetch them."""

import logging
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.archives import READ_FAULTS
from metasense.store.io.downloads import download
from metasense.store.io.files import cache_folder, replacing
from metasense.store.io.lmf import is_lmf, read_lmf
from metasense.store.lang.codes import ENGLISH_CODE, short_code
from metasense.store.senses.wordnet_finder import nltk_folders

logger = logging.getLogger("metasense")
File = Path | zipfile.Path

ARCHIVE_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/e2e07981c2f09b1c0a847164fa7e4a4fc0297a20/"
    "packages/corpora/omw-1.4.zip"
)
ARCHIVE_SHA256 = "3b941e664852f3297b6040236626065796a2aaf7d7f9eec8779a3beaa1096c2d"
WIKTIONARY_URL = (
    "https://raw.githubusercontent.com/omwn/omw-data/f75be19ec590da12a7a5665e361690b5badb7a25/wns/"
)
_NAME = re.compile(r"wn-(data|wikt)-([a-z]{2,3})\.tab", re.IGNORECASE)
_ADVICE = "Run `python -m nltk.downloader omw-1.4`, or name a folder of its files with --languages."


@cache
def _published() -> dict[str, str]:
    """The SHA-256 of each file that can be fetched, by its path."""
    lines = Path(__file__).with_name("published.sha256").read_text().splitlines()
    return {path: digest for digest, path in map(str.split, lines)}


def _language_of(path: str) -> str | None:
    name = _NAME.fullmatch(path.rpartition("/")[2])
    return name and short_code(name[2])


def _files_in(place: Path) -> list[File]:
    if place.suffix.lower() != ".zip":
        files = sorted(place.rglob("*"))
        return [path for path in files if _language_of(path.name) or is_lmf(path)]
    try:
        with zipfile.ZipFile(place) as archive:
            return [zipfile.Path(place, n) for n in sorted(archive.namelist()) if _language_of(n)]
    except READ_FAULTS:
        return []


def _places(chosen: Path | None) -> Iterator[Path]:
    yield from filter(None, [chosen])
    for root in nltk_folders():
        for name in ("omw-2.0", "omw-1.4", "omw", "extended_omw"):
            yield from (Path(root, "corpora", name + end).expanduser() for end in ("", ".zip"))
    yield cache_folder() / "omw"


@cache
def _languages_in_lmf(path: Path, _version: int) -> set[str]:
    try:
        return {short_code(one.language) for one, _ in read_lmf(path) if not one.is_extension}
    except ResourceError as error:
        logger.warning("%s It is passed over.", error)
        return set()


def _languages_in(file: File) -> set[str]:
    if isinstance(file, Path) and is_lmf(file):
        return _languages_in_lmf(file, file.stat().st_mtime_ns)
    return set(filter(None, [_language_of(file.name)]))


def find_languages(chosen: Path | None) -> dict[str, list[File]]:
    """Return each language's files from every place, since each may have words of its own."""
    places = list(map(_files_in, _places(chosen)))
    if chosen is not None and not places[0]:
        raise ResourceError(
            f"{chosen} holds no wn-data-*.tab, wn-wikt-*.tab or WN-LMF .xml. {_ADVICE}"
        )
    found: dict[str, list[File]] = {}
    for file in (file for files in places for file in files):
        for code in _languages_in(file) - {ENGLISH_CODE}:
            found.setdefault(code, []).append(file)
    return dict(sorted(found.items()))


def _fetch_archive(folder: Path) -> None:
    """Each wordnet's licence and citation are kept beside it."""
    path = download(ARCHIVE_URL, cache_folder() / "omw-1.4.zip", ARCHIVE_SHA256)
    with zipfile.ZipFile(path) as archive:
        for name in (Path(entry.filename) for entry in archive.infolist() if not entry.is_dir()):
            with replacing(folder / "-".join(name.parts[:-1]) / name.name) as partial:
                partial.write_bytes(archive.read(name.as_posix()))
    path.unlink()


def published_languages() -> set[str]:
    return set(filter(None, map(_language_of, _published())))


def fetch_language(code: str) -> None:
    """Download the language's wordnet and Wiktionary's file into the cache."""
    folder = cache_folder() / "omw"
    paths = [path for path in _published() if _language_of(path) == code]
    try:
        if any("wn-data" in path for path in paths):
            _fetch_archive(folder)
        for path in (path for path in paths if "wn-wikt" in path):
            download(WIKTIONARY_URL + path, folder / path, _published()[path])
    except ResourceError as error:
        raise ResourceError(f"No wordnet of {code!r} is here. {error} {_ADVICE}") from error
