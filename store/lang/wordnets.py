"""Read one language's wordnet: lines of a synset's id, a kind of fact, and the fact."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.archives import READ_FAULTS
from metasense.store.lang.wordnet_files import File

_LEMMA = re.compile(r"(?m)^(\d{8}-[nvasr])\t(?:\w+:)?lemma\t *([^\t\r\n]*[^\s])")
#: The Japanese file also has the English sentences that its own translate.
_EXAMPLE = re.compile(r"(?m)^(\d{8}-[nvasr])\t(?!eng:)(?:\w+:)?exe\t\d+\t([^\t\r\n]+)")
#: Chinese marks an adjective's or an adverb's particle so. The rest stand for a lexical gap.
_NOT_OF_THE_WORD = re.compile(r"\+\w$|^(?:GAP|PSEUDOGAP)!$")


def synset_id(synset: str) -> str:
    """These wordnets do not tell satellites from other adjectives."""
    return synset.replace("-s", "-a")


def _text(file: File) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (*READ_FAULTS, UnicodeDecodeError) as error:
        raise ResourceError(
            f"Cannot read {file} as UTF-8 text ({first_line(error)}). Fetch it again."
        ) from error


@dataclass(frozen=True)
class Extent:
    lemmas: int
    senses: int
    licence: str


class ForeignWordnet:
    def __init__(self, files: Sequence[File]) -> None:
        self._files = files

    def _read_lemmas(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in self._files:
            for synset, written in _LEMMA.findall(_text(file)):
                lemma = _NOT_OF_THE_WORD.sub("", written).replace("_", " ")
                if lemma and lemma not in (known := found.setdefault(synset_id(synset), [])):
                    known.append(lemma)
        return found

    @cached_property
    def lemmas(self) -> dict[str, list[str]]:
        """By `synset_id`."""
        if not (found := self._read_lemmas()):
            raise ResourceError(f"{self._files[0]} holds no lemmas. Fetch it again.")
        return found

    def examples(self) -> list[tuple[str, str]]:
        """Each with its `synset_id`."""
        return [
            (synset_id(synset), text.strip())
            for file in self._files
            for synset, text in _EXAMPLE.findall(_text(file))
        ]

    @cached_property
    def extent(self) -> Extent:
        """A file's first line ends in its licence."""
        texts = list(map(_text, self._files))
        senses = {pair for text in texts for pair in _LEMMA.findall(text)}
        headers = (text[: text.find("\n")] for text in texts if text.startswith("#"))
        licences = dict.fromkeys(header.rpartition("\t")[2].strip() for header in headers)
        return Extent(len({lemma for _, lemma in senses}), len(senses), "; ".join(licences))
