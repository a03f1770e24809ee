"""Look one sense up in WordNet's files, which are sorted, without parsing the rest."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from metasense.store.senses.inventory import PARTS_OF_SPEECH, Pos, parse_pos
from metasense.store.senses.wordnet import MARKER, POS_OF_KEY_TYPE, damaged, read_file, split_gloss


@dataclass(frozen=True)
class Article:
    definition: str
    examples: tuple[str, ...]
    #: How often the corpora behind WordNet were tagged with the sense.
    frequency: int


def _lines_starting(content: bytes, opening: bytes) -> Iterator[str]:
    lo, hi = 0, len(content)
    while lo < hi:
        start = content.rfind(b"\n", 0, (lo + hi) // 2) + 1
        if content[start : start + len(opening)] < opening:
            lo = content.index(b"\n", start) + 1
        else:
            hi = start
    while content.startswith(opening, lo):
        end = content.index(b"\n", lo)
        yield content[lo:end].decode(errors="replace")
        lo = end + 1


def _pos_of(key: str) -> Pos:
    return POS_OF_KEY_TYPE[key[key.index("%") + 1]]


class WordNetLookup:
    """By sense key, which is the same in every copy of WordNet 3.0, where offsets are not."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._file = cache(
            lambda name: read_file(source, name).removeprefix(codecs.BOM_UTF8).rstrip() + b"\n"
        )

    def check(self) -> None:
        """Find now the damage that would otherwise be met at some later look-up."""
        index = self._file("index.sense")
        for pos in PARTS_OF_SPEECH:
            types = "".join(kind for kind, of in POS_OF_KEY_TYPE.items() if of == pos)
            if offsets := re.findall(rf"%[{types}]\S+ (\d{{8}})".encode(), index):
                self._synset(pos, max(offsets).decode())

    def _synset(self, pos: Pos, offset: str) -> tuple[list[str], str]:
        """Its fields and its gloss."""
        for line in _lines_starting(self._file(f"data.{pos}"), f"{offset} ".encode()):
            fields, bar, gloss = line.partition("|")
            if bar:
                return fields.split(), gloss.strip()
        raise damaged(self._source, f"data.{pos}", LookupError(f"it lacks the synset {offset}"))

    def _indexed(self, opening: str) -> list[list[str]]:
        """Each as its key, offset, number and count."""
        lines = _lines_starting(self._file("index.sense"), opening.encode())
        return [fields for fields in map(str.split, lines) if len(fields) == 4]

    def article(self, key: str) -> Article | None:
        for _, offset, _, count in self._indexed(f"{key} "):
            return Article(*split_gloss(self._synset(_pos_of(key), offset)[1]), int(count))
        return None

    def links(self, key: str) -> Iterator[tuple[str, str]]:
        """Each pointer's symbol, and the key that it leads to: of a whole synset, the first."""
        for _, offset, _, _ in self._indexed(f"{key} "):
            words, pointers = self._parts(_pos_of(key), offset)
            for at in range(0, len(pointers), 4):
                symbol, target, kind, ends = pointers[at : at + 4]
                origin, end, pos = int(ends[:2], 16), int(ends[2:], 16), parse_pos(kind)
                if not origin or key.startswith(f"{words[origin - 1]}%"):
                    lemma = self._parts(pos, target)[0][max(end - 1, 0)]
                    for other, place, _, _ in self._indexed(f"{lemma}%"):
                        if place == target and _pos_of(other) == pos:
                            yield symbol, other

    def _parts(self, pos: Pos, offset: str) -> tuple[list[str], list[str]]:
        """A synset's lemmas, and four fields for each of its pointers."""
        fields = self._synset(pos, offset)[0]
        after = 4 + 2 * int(fields[3], 16)
        words = [MARKER.sub("", word).lower() for word in fields[4:after:2]]
        return words, fields[after + 1 : after + 1 + 4 * int(fields[after])]
