"""Sense-tagged corpora in Raganato's XML layout, read as running text with spans."""

import bz2
import codecs
import gzip
import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from metasense.store.errors import ResourceError, first_line

_DECOMPRESS = {".xz": lzma.decompress, ".gz": gzip.decompress, ".bz2": bz2.decompress}
_TREEBANK = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
_JOINS_LEFT = re.compile(r"[.,;:?!%)\]}]+|'+|n't|'(s|ll|d|re|ve|m)|-R[RC]B-", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[$(\[{]|`+|-L[RC]B-")


@dataclass(frozen=True)
class Token:
    """A word of a document. `keys` holds its gold sense keys, if it is tagged."""

    start: int
    end: int
    lemma: str
    tag: str
    keys: tuple[str, ...] = ()
    id: str = ""


@dataclass
class Document:
    id: str
    text: str = ""
    #: Where each sentence begins.
    sentence_starts: list[int] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)

    @property
    def tagged(self) -> list[Token]:
        return [token for token in self.tokens if token.keys]

    def sentences(self) -> Iterator["Document"]:
        """Each sentence as a document of its own."""
        for lo, hi in pairwise([*self.sentence_starts, len(self.text)]):
            inside = (token for token in self.tokens if lo <= token.start < hi)
            tokens = [
                replace(token, start=token.start - lo, end=token.end - lo) for token in inside
            ]
            yield Document(self.id, self.text[lo:hi].rstrip(), [0], tokens)

    def append(self, words: list[str]) -> list[tuple[int, int]]:
        """Add a tokenised sentence, spaced as people write, and return each word's span."""
        spans = []
        glued = False
        for at, word in enumerate(words):
            if self.text and not glued and not (at and _JOINS_LEFT.fullmatch(word)):
                self.text += " "
            start = len(self.text)
            self.text += _TREEBANK.get(word, word)
            spans.append((start, len(self.text)))
            glued = bool(_JOINS_RIGHT.fullmatch(word))
        self.sentence_starts.extend(start for start, _ in spans[:1])
        return spans


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if its name ends in .xz, .gz or .bz2."""
    try:
        return _DECOMPRESS.get(path.suffix.lower(), bytes)(path.read_bytes())
    except (OSError, EOFError, ValueError, lzma.LZMAError) as error:
        raise ResourceError(
            f"Cannot read {path} ({first_line(error)}). Check the path, or copy the file again."
        ) from error


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with its byte order mark, with any kind of line end."""
    content = read_bytes(path)
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return re.sub(r"\r\n?", "\n", content.decode("utf-16" if wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ResourceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Number and text of each line that is not blank."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield number, line.strip()


def read_gold(path: Path) -> dict[str, tuple[str, ...]]:
    gold: dict[str, tuple[str, ...]] = {}
    for number, line in read_lines(path):
        instance, *keys = line.lower().split()
        if not keys or not all("%" in key for key in keys):
            raise ResourceError(f"{path}, line {number}: expected an instance id and sense keys.")
        gold[instance] = tuple(dict.fromkeys((*gold.get(instance, ()), *keys)))
    return gold


def read_corpus(xml: Path, key_file: Path) -> list[Document]:
    gold = read_gold(key_file)
    try:
        root = ElementTree.fromstring(read_bytes(xml).lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ResourceError(f"{xml} is not well-formed XML ({error}). Mend that place.") from error
    documents: list[Document] = []
    for text in root.iter("text"):
        document = Document(text.get("id", str(len(documents))))
        for sentence in text.iter("sentence"):
            words = [(word.text or "").strip().replace("_", " ") for word in sentence]
            for word, span in zip(sentence, document.append(words), strict=True):
                instance = word.get("id", "") if word.tag == "instance" else ""
                if word.tag == "instance" and instance.lower() not in gold:
                    raise ResourceError(
                        f"{key_file} has no line for the instance {instance!r} of {xml.name}. "
                        "Use the key file that came with that XML file."
                    )
                keys = gold.get(instance.lower(), ())
                lemma, tag = word.get("lemma", ""), word.get("pos", "").upper()
                document.tokens.append(Token(*span, lemma, tag, keys, instance))
        documents.append(document)
    if not any(document.tagged for document in documents):
        raise ResourceError(f"{xml} has no <instance> in a <sentence>. Use Raganato's layout.")
    return documents
