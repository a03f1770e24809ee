"""Corpora in Raganato's XML layout, read as running text with spans."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import IO
from xml.etree import ElementTree

from metasense.store.errors import ResourceError

_TREEBANK = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
_JOINS_LEFT = re.compile(r"[.,;:?!%)\]}]+|'+|n't|'(s|ll|d|re|ve|m)|-R[RC]B-", re.IGNORECASE)
_JOINS_RIGHT = re.compile(r"[$(\[{]|`+|-L[RC]B-")


@dataclass(frozen=True)
class CorpusToken:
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
    tokens: list[CorpusToken] = field(default_factory=list)

    @property
    def tagged(self) -> list[CorpusToken]:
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


def _document(text: ElementTree.Element) -> Document:
    document = Document(text.get("id", ""))
    for sentence in text.iter("sentence"):
        words = [(word.text or "").strip().replace("_", " ") for word in sentence]
        for word, (start, end) in zip(sentence, document.append(words), strict=True):
            instance = word.get("id", "") if word.tag == "instance" else ""
            lemma, tag = word.get("lemma", ""), word.get("pos", "").upper()
            document.tokens.append(CorpusToken(start, end, lemma, tag, id=instance))
    return document


def read_documents(stream: IO[bytes], name: str) -> Iterator[Document]:
    """Stream each <text>. Instances have their ids, and no keys."""
    found = False
    try:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == "text":
                found = True
                yield _document(element)
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise ResourceError(f"{name} is not well-formed XML ({error}). Mend that place.") from error
    if not found:
        raise ResourceError(f"{name} has no <text> element. Use Raganato's layout.")
