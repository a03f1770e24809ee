"""Look one sense up in WordNet's files, which are sorted, without parsing the rest."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from metasense.store.senses.dictionary import Article
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Pos, parse_pos
from metasense.store.senses.supersenses import supersense
from metasense.store.senses.wordnet import (
    MARKER,
    POS_OF_KEY_TYPE,
    damaged,
    definition_in,
    read_file,
    split_gloss,
)

_BLOCK_BYTES = 2048


class _SortedLines:
    def __init__(self, content: bytes) -> None:
        self.content = content = b"\n" + content.removeprefix(codecs.BOM_UTF8).rstrip() + b"\n"
        # One line in every so many bytes is a landmark, and a search runs from one to the next.
        breaks = sorted(
            {content.rfind(b"\n", 0, at) for at in range(1, len(content), _BLOCK_BYTES)}
        )
        self._breaks = [*breaks, len(content)]
        self._landmarks = [content[at + 1 : content.find(b"\n", at + 1)][:99] for at in breaks]

    def starting(self, opening: str) -> list[str]:
        content, wanted, lines = self.content, f"\n{opening}".encode(), []
        after = bisect_left(self._landmarks, wanted[1:])
        lo, hi = self._breaks[max(after - 1, 0)], self._breaks[after] + len(wanted)
        at = content.find(wanted, lo, hi)
        while at >= 0 and content.startswith(wanted, at):
            start, at = at + 1, content.index(b"\n", at + 1)
            lines.append(content[start:at].decode(errors="replace"))
        return lines


def _pos_of(key: str) -> Pos:
    return POS_OF_KEY_TYPE[key[key.index("%") + 1]]


class WordNetLookup:
    """By sense key, which is the same in every copy of WordNet 3.0, where offsets are not."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._file = cache(lambda name: _SortedLines(read_file(source, name)))

    def check(self) -> None:
        """Find now the damage that would otherwise be met at some later look-up."""
        index = self._file("index.sense").content
        for pos in PARTS_OF_SPEECH:
            types = "".join(kind for kind, of in POS_OF_KEY_TYPE.items() if of == pos)
            if offsets := re.findall(rf"%[{types}]\S+ (\d{{8}})".encode(), index):
                self._synset(pos, max(offsets).decode())

    def _synset(self, pos: Pos, offset: str) -> tuple[str, str]:
        """Its fields and its gloss."""
        for line in self._file(f"data.{pos}").starting(f"{offset} "):
            fields, bar, gloss = line.partition("|")
            if bar:
                return fields, gloss.strip()
        raise damaged(self._source, f"data.{pos}", LookupError(f"it lacks the synset {offset}"))

    def _indexed(self, opening: str) -> list[list[str]]:
        """Each as its key, offset, number and count."""
        lines = self._file("index.sense").starting(opening)
        return [fields for fields in map(str.split, lines) if len(fields) == 4]

    def definition(self, key: str) -> str | None:
        for _, offset, _, _ in self._indexed(f"{key} "):
            return definition_in(self._synset(_pos_of(key), offset)[1])
        return None

    def article(self, key: str) -> Article | None:
        for _, offset, _, count in self._indexed(f"{key} "):
            gloss = self._synset(_pos_of(key), offset)[1]
            return Article(*split_gloss(gloss), supersense(key), int(count))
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
        fields = self._synset(pos, offset)[0].split()
        after = 4 + 2 * int(fields[3], 16)
        words = [MARKER.sub("", word).lower() for word in fields[4:after:2]]
        return words, fields[after + 1 : after + 1 + 4 * int(fields[after])]
