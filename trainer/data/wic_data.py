"""The Word-in-Context data set's files."""

import re
from dataclasses import dataclass
from pathlib import Path

from metasense.store.errors import ResourceError
from metasense.store.io.raganato import Document
from metasense.store.io.text_files import read_lines
from metasense.store.senses.inventory import Pos, parse_pos


@dataclass(frozen=True)
class MarkedSentence:
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Pair:
    lemma: str
    pos: Pos
    first: MarkedSentence
    second: MarkedSentence
    same_sense: bool


def _marked(sentence: str, position: str) -> MarkedSentence:
    document = Document("")
    span = document.append(sentence.split())[int(position)]
    return MarkedSentence(document.text, *span)


def read_pairs(folder: Path, split: str) -> list[Pair]:
    data, gold = (folder / split / f"{split}.{kind}.txt" for kind in ("data", "gold"))
    lines, labels = list(read_lines(data)), list(read_lines(gold))
    if len(lines) != len(labels):
        raise ResourceError(
            f"{data} has {len(lines)} pairs but {gold.name} has {len(labels)} labels. "
            "Copy both files again."
        )
    pairs = []
    for (number, line), (_, label) in zip(lines, labels, strict=True):
        try:
            lemma, pos, positions, *sentences = line.split("\t")
            first, second = map(_marked, sentences, positions.split("-"))
            same = {"T": True, "F": False}[label.upper()]
            pairs.append(Pair(lemma.lower(), parse_pos(pos), first, second, same))
        except (ValueError, LookupError) as error:
            raise ResourceError(
                f"{data}, line {number}: expected lemma, N or V, i-j and two sentences between "
                f"tabs, and T or F for it in {gold.name}."
            ) from error
    return pairs


def fingerprint(sentence: str) -> str:
    """What is left of a sentence whatever its spacing, punctuation and letter case."""
    return re.sub(r"[\W_]+", "", sentence.lower())


def held_out_sentences(folder: Path) -> set[str]:
    """Fingerprints of WiC's dev and test sentences, many of which are WordNet's examples."""
    pairs = read_pairs(folder, "dev") + read_pairs(folder, "test")
    return {fingerprint(sentence.text) for pair in pairs for sentence in (pair.first, pair.second)}
