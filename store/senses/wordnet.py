"""Read WordNet's database files.

They are read by line, never by offset: some copies have CRLF line ends, and Debian's has
offsets of its own.
"""

import hashlib
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from metasense.store.errors import ResourceError, first_line
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos, parse_pos

FILES = (
    "index.sense",
    *(f"data.{pos}" for pos in PARTS_OF_SPEECH),
    *(f"{pos}.exc" for pos in PARTS_OF_SPEECH),
)
PRINCETON_INDEX_SHA256 = "68b3a468cddfd8e92134b9b0624339a02a1b837159243c297c5f138a3d618392"
POS_OF_KEY_TYPE: dict[str, Pos] = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_FIRST_EXAMPLE = re.compile(r'(?:[;:]\s*|[;,]\s*e\.g\.,?\s*|(?<=\))\s)"')
MARKER = re.compile(r"\(\w+\)$")

Place = tuple[Pos, str]


@dataclass(frozen=True)
class Synset:
    id: str
    lexicographer_file: int
    definition: str
    examples: tuple[str, ...]
    #: WordNet's pointer symbol, and the index of the synset that it points to.
    links: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class WordNet:
    inventory: Inventory
    synsets: list[Synset]
    #: For each row of the inventory, its index in `synsets`.
    synset_of_row: list[int]
    index_sha256: str
    licence: str


def read_file(source: Path, name: str) -> bytes:
    """One file of a folder, or of NLTK's wordnet.zip."""
    try:
        if source.suffix == ".zip":
            with zipfile.ZipFile(source) as archive:
                return archive.read(f"wordnet/{name}")
        return (source / name).read_bytes()
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise damaged(source, name, error) from error


def _read(source: Path, name: str) -> str:
    try:
        return read_file(source, name).decode("utf-8-sig").replace("\r", "")
    except UnicodeDecodeError as error:
        raise damaged(source, name, error) from error


def damaged(source: Path, name: str, error: Exception) -> ResourceError:
    return ResourceError(
        f"Cannot read {name} of the WordNet in {source} ({first_line(error)}). "
        "Pass a whole copy of WordNet 3.0 with --wordnet."
    )


def _records(source: Path) -> Iterator[tuple[Place, str, str]]:
    """Each synset's place, fields and gloss. The licence's lines start with a space."""
    for pos in PARTS_OF_SPEECH:
        for line in _read(source, f"data.{pos}").split("\n"):
            if line[:1].isdigit():
                fields, _, gloss = line.partition("|")
                yield (pos, line[:8]), fields, gloss.strip()


def _sense_index(source: Path) -> Iterator[tuple[str, Place, int]]:
    try:
        for line in _read(source, "index.sense").split("\n"):
            if line.strip():
                key, offset, number, _ = line.split()
                yield key, (POS_OF_KEY_TYPE[key[key.index("%") + 1]], offset), int(number)
    except (ValueError, LookupError) as error:
        raise damaged(source, "index.sense", error) from error


def definition_in(gloss: str) -> str:
    match = '"' in gloss and _FIRST_EXAMPLE.search(gloss)
    return (gloss[: match.start()] if match else gloss).rstrip(" ;:")


def split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """The definition and the examples."""
    definition = definition_in(gloss)
    return definition, tuple(map(str.strip, re.findall(r'"([^"]+)"', gloss[len(definition) :])))


def index_sha256(source: Path) -> str:
    return hashlib.sha256(_read(source, "index.sense").encode()).hexdigest()


def _irregular_forms(source: Path) -> dict[tuple[str, Pos], list[str]]:
    irregular: dict[tuple[str, Pos], list[str]] = {}
    for pos in PARTS_OF_SPEECH:
        for line in _read(source, f"{pos}.exc").split("\n"):
            if line.strip():
                form, *bases = line.split()
                irregular.setdefault((form, pos), []).extend(bases)
    return irregular


def read_wordnet(source: Path) -> WordNet:
    senses = {(key.partition("%")[0], at): (key, rank) for key, at, rank in _sense_index(source)}
    records = list(_records(source))
    index_of = {place: index for index, (place, _, _) in enumerate(records)}
    synsets: list[Synset] = []
    rows = []
    try:
        for place, line, gloss in records:
            offset, file, kind, count, *rest = line.split()
            words, (pointers, *rest) = rest[: 2 * int(count, 16) : 2], rest[2 * int(count, 16) :]
            forms: dict[str, str] = {}
            for form in (MARKER.sub("", word) for word in words):
                # "Earth" and "earth" share a key; the sense then needs no capital.
                if form.lower() not in forms or form.islower():
                    forms[form.lower()] = form
            for lemma, form in forms.items():
                key, number = senses[lemma, place]
                rows.append((key, form, place[0], f"{offset}-{kind}", number, len(synsets)))
            links = tuple(
                (rest[at], index_of[parse_pos(rest[at + 2]), rest[at + 1]])
                for at in range(0, 4 * int(pointers), 4)
            )
            definition, examples = split_gloss(gloss)
            synsets.append(Synset(f"{offset}-{kind}", int(file), definition, examples, links))
        keys, written, parts, ids, numbers, synset_of_row = map(list, zip(*rows, strict=True))
    except (ValueError, LookupError) as error:
        raise damaged(source, "a synset", error) from error
    inventory = Inventory(
        "WordNet 3.0", keys, written, parts, ids, numbers, _irregular_forms(source)
    )
    notice = re.findall(r"(?m)^  \d+ (.*?) *$", _read(source, "data.adv"))
    return WordNet(inventory, synsets, synset_of_row, index_sha256(source), "\n".join(notice))
