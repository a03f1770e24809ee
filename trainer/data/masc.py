"""MASC: modern American text in many genres, in the layout that Google published."""

import tarfile
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from xml.etree import ElementTree

from metasense.store.errors import ResourceError, first_line
from metasense.store.io.raganato import CorpusToken, Document

_GAPS = {"NO_BREAK": "", "LINE_BREAK": "\n", "PARAGRAPH_BREAK": "\n\n"}
#: A long document is cut at the first sentence end after this many words.
_WORDS_IN_A_PART = 1000


def _parts(name: str, root: ElementTree.Element, senses: bool) -> Iterator[Document]:
    part = Document(name)
    # A document's first paragraph is its file name.
    for word in dropwhile(lambda word: word.get("break_level") != "PARAGRAPH_BREAK", root):
        level, written = word.attrib["break_level"], word.attrib["text"].strip()
        opens_a_sentence = level in {"SENTENCE_BREAK", "PARAGRAPH_BREAK"}
        if opens_a_sentence and len(part.tokens) >= _WORDS_IN_A_PART:
            yield part
            part = Document(name)
        if written:
            part.text += _GAPS.get(level, " ") if part.text else ""
            if opens_a_sentence or not part.text:
                part.sentence_starts.append(len(part.text))
            start, part.text = len(part.text), part.text + written
            lemma, tag = word.get("lemma", ""), word.get("pos", "")
            keys = (word.attrib["sense"],) if senses and "sense" in word.attrib else ()
            part.tokens.append(CorpusToken(start, len(part.text), lemma, tag, keys=keys))
    if part.tokens:
        yield part


def read_masc(archive: Path, *, senses: bool = False) -> list[Document]:
    """Parts of one document share its id. Only some words have a lemma and a tag.

    With `senses` those have keys too, which are a dictionary's and not WordNet's.
    """
    try:
        with tarfile.open(archive) as files:
            roots = {
                entry.name: ElementTree.parse(file).getroot()
                for entry in files
                if entry.name.endswith(".xml") and (file := files.extractfile(entry))
            }
        return [part for name in sorted(roots) for part in _parts(name, roots[name], senses)]
    except (tarfile.TarError, ElementTree.ParseError, EOFError, KeyError) as error:
        raise ResourceError(
            f"{archive} is not an archive of MASC's XML files ({first_line(error)}). Copy it again."
        ) from error
