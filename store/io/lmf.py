"""Stream WN-LMF 1.0 to 1.4, the XML in which wordnets are published."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import PACKED_SUFFIXES, READ_FAULTS, unpacked

_LEXICONS = ("Lexicon", "LexiconExtension")


class LexiconHeader(NamedTuple):
    id: str
    label: str
    version: str
    language: str
    licence: str
    is_extension: bool


def is_lmf(path: Path) -> bool:
    return path.name.lower().endswith(tuple(f".xml{end}" for end in ("", *PACKED_SUFFIXES)))


def _header(lexicon: ElementTree.Element) -> LexiconHeader:
    name, version, language, licence = (
        lexicon.get(field, "") for field in ("id", "version", "language", "license")
    )
    label = lexicon.get("label") or name
    return LexiconHeader(name, label, version, language, licence, lexicon.tag != "Lexicon")


def read_lmf(path: Path) -> Iterator[tuple[LexiconHeader, ElementTree.Element]]:
    """Yield each entry, synset or other part of each lexicon, and then forget it."""
    parents: list[ElementTree.Element] = []
    try:
        with path.open("rb") as file:
            for event, element in ElementTree.iterparse(unpacked(file), ("start", "end")):
                if event == "start":
                    if not parents and element.tag != "LexicalResource":
                        raise ValueError(f"it opens with <{element.tag}>")
                    parents.append(element)
                    if len(parents) == 2:
                        header = _header(element)
                elif parents.pop() is element and len(parents) == 2:
                    if parents[1].tag in _LEXICONS:
                        yield header, element
                    parents[1].remove(element)
    except (*READ_FAULTS, ElementTree.ParseError, ValueError, LookupError) as error:
        raise ResourceError(
            f"Cannot read {path} as WN-LMF ({first_line(error)}). Check the file."
        ) from error


def text_of(element: ElementTree.Element) -> str:
    return " ".join("".join(element.itertext()).split())
