"""Find the Open Multilingual Wordnet's files on this machine, or fetch them."""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from metasense.store.errors import InputError, ResourceError, first_line
from metasense.store.io.archives import READ_FAULTS
from metasense.store.io.downloads import download
from metasense.store.io.files import cache_folder, replacing
from metasense.store.lang.codes import ENGLISH_CODE, short_code
from metasense.store.senses.wordnet_finder import nltk_folders

File = Path | zipfile.Path

ARCHIVE_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/omw-1.4.zip"
)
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
        return [*sorted(place.rglob("wn-*.tab"))]
    try:
        with zipfile.ZipFile(place) as archive:
            return [zipfile.Path(place, n) for n in sorted(archive.namelist()) if _language_of(n)]
    except READ_FAULTS:
        return []


def _places(chosen: Path | None) -> Iterator[Path]:
    yield from filter(None, [chosen])
    for root in nltk_folders():
        for name in ("omw-1.4", "omw", "extended_omw"):
            yield from (Path(root, "corpora", name + end).expanduser() for end in ("", ".zip"))
    yield cache_folder() / "omw"


def find_languages(chosen: Path | None) -> dict[str, list[File]]:
    """Each language's files in the first place that has it. Wiktionary's are a last resort."""
    places = list(map(_files_in, _places(chosen)))
    if chosen is not None and not places[0]:
        raise ResourceError(f"{chosen} holds no wn-data-*.tab or wn-wikt-*.tab. {_ADVICE}")
    found: dict[str, list[File]] = {}
    for files in places:
        for kind in ("wn-data", "wn-wikt"):
            here: dict[str, list[File]] = {}
            for file in files:
                if file.name.lower().startswith(kind) and (code := _language_of(file.name)):
                    here.setdefault(code, []).append(file)
            found = here | found
    return {code: found[code] for code in sorted(found) if code != ENGLISH_CODE}


def _fetch_archive(folder: Path) -> None:
    """The archive has no published hash, so its files are checked, before any is kept."""
    path = download(ARCHIVE_URL, cache_folder() / "omw-1.4.zip", None)
    try:
        with zipfile.ZipFile(path) as archive:
            contents = {n: archive.read(n) for n in archive.namelist() if _language_of(n)}
    except READ_FAULTS as error:
        raise ResourceError(f"{ARCHIVE_URL} is damaged ({first_line(error)}).") from error
    finally:
        path.unlink(missing_ok=True)
    for name, digest in _published().items():
        if "wn-data" in name and hashlib.sha256(contents.get(name, b"")).hexdigest() != digest:
            raise ResourceError(f"{name} of {ARCHIVE_URL} is not the file that we expect.")
    for name, content in contents.items():
        with replacing(folder / "-".join(Path(name).parts[:-1]) / Path(name).name) as partial:
            partial.write_bytes(content)


def files_of(code: str, chosen: Path | None) -> list[File]:
    if code in (found := find_languages(chosen)):
        return found[code]
    published = {_language_of(path): path for path in _published()}
    if code not in published:
        known = ", ".join(sorted({ENGLISH_CODE, *found, *filter(None, published)}))
        raise InputError(
            f"There is no wordnet for the language {code[:20]!r}. Choose one of {known}, "
            "or name a folder that holds its wn-data-*.tab with --languages."
        )
    folder, path = cache_folder() / "omw", published[code]
    try:
        if "wn-wikt" in path:
            download(WIKTIONARY_URL + path, folder / path, _published()[path])
        else:
            _fetch_archive(folder)
    except ResourceError as error:
        advice = _ADVICE if "wn-data" in path else "Fetch it, and name its folder with --languages."
        raise ResourceError(f"No wordnet of {code!r} is here. {error} {advice}") from error
    return find_languages(chosen)[code]
