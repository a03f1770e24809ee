"""Read our own data in `trainer/annotations`: model-written sentences and model-labelled uses."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from metasense.store.errors import ResourceError
from metasense.store.io.raganato import CorpusToken, Document
from metasense.store.io.text_files import read_lines
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Offsets
from metasense.store.pipeline.heads import WordClass
from metasense.store.senses.inventory import parse_pos
from metasense.trainer.data.manuals import read_paragraphs
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.samples import (
    Label,
    Origin,
    Sample,
    example_sample,
    proper_or_common,
    with_content_words,
)
from metasense.trainer.data.uses import stable_hash

logger = logging.getLogger("metasense")
FOLDER = Path(__file__).parents[1] / "annotations"
#: Where Debian's packages python3.11-doc and postgresql-doc-15 put the manuals, in /usr/share/doc.
_MANUALS = {"python": "python3.11/html", "postgresql": "postgresql-doc-15/html"}
_DEVELOPMENT_EVERY = 10
_MARKED = re.compile(r"\[([^\[\]]+)\]")
_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}


class WrittenSentence(NamedTuple):
    key: str
    text: str
    #: Of the word; or of the verb, if a phrasal verb is split.
    span: Offsets


class LabelledUse(NamedTuple):
    document: str
    #: The fingerprint of the sentence or paragraph that holds the word, and its offset in that.
    passage: str
    start: int
    written: str
    #: The lemma and its part of speech, as in `bank.n`.
    word: str
    #: Sense keys between spaces; or `name`, `idiom`, `other_word` or `none`.
    label: str


def _sentence(key: str, marked: str) -> WrittenSentence:
    first = next(_MARKED.finditer(marked))
    return WrittenSentence(key, _MARKED.sub(r"\1", marked), (first.start(), first.end() - 2))


def written_sentences(path: Path) -> Iterator[WrittenSentence]:
    return (_sentence(*line.split("\t")) for _, line in read_lines(path))


def translated_sentences(code: str) -> Iterator[tuple[int, WrittenSentence]]:
    """Each comes with its original's place among the written sentences of its sense, from 1."""
    for _, line in read_lines(FOLDER / "translated" / f"{code}.tsv"):
        key, number, marked = line.split("\t")
        yield int(number), _sentence(key, marked)


def written_files(origin: Origin = Origin.WRITTEN) -> list[Path]:
    """Return the files of whole sentences, or of short texts. The commonest words come first."""
    return sorted(FOLDER.glob(f"{origin}/*.tsv"))


def labelled_uses() -> Iterator[LabelledUse]:
    for path in sorted(FOLDER.glob("labelled/*.tsv")):
        for _, line in read_lines(path):
            document, passage, start, *rest = line.split("\t")
            yield LabelledUse(document, passage, int(start), *rest)


def is_development(document: Document) -> bool:
    """Say whether a labelled document is held back. Only calibration may use those."""
    return stable_hash(document.id) % _DEVELOPMENT_EVERY == 0


def _passage_id(passage: str) -> str:
    return hashlib.sha256(passage.encode()).hexdigest()[:8]


def _tokens(uses: Sequence[LabelledUse], shift: int) -> Iterator[CorpusToken]:
    for use in sorted(uses):
        start, (lemma, _, pos) = shift + use.start, use.word.rpartition(".")
        keys = tuple(use.label.split())
        yield CorpusToken(start, start + len(use.written), lemma, _TAGS[pos], keys)


_Places = Mapping[str, dict[str, list[LabelledUse]]]


def _masc_documents(archive: Path, places: _Places) -> Iterator[Document]:
    for part in read_masc(archive):
        name, text = part.id.removesuffix(".xml"), part.text
        tokens = [
            token
            for lo, hi in pairwise([*part.sentence_starts, len(text)])
            for token in _tokens(
                places.get(name, {}).pop(_passage_id(text[lo:hi].rstrip()), ()), lo
            )
        ]
        if tokens:
            yield Document(name, text, part.sentence_starts, tokens)


def _manual_documents(docs: Path, places: _Places) -> Iterator[Document]:
    """Each page gives one document, made of the paragraphs that have labels."""
    for name in sorted(places):
        manual, _, page = name.partition("/")
        if manual in _MANUALS and (path := docs / _MANUALS[manual] / f"{page}.html").is_file():
            document = Document(name)
            for paragraph in read_paragraphs(path):
                if uses := places[name].pop(_passage_id(paragraph), None):
                    document.tokens += _tokens(uses, len(document.text))
                    document.text += f"{paragraph}\n\n"
            if document.tokens:
                yield document


def labelled_documents(masc: Path | None, docs: Path) -> list[Document]:
    """Find the labelled uses in their texts. One whose passage has changed is left out."""
    if masc is None:
        raise ResourceError("The labelled uses need masc.tar.xz. Put it in the --data folder.")
    places: _Places = defaultdict(lambda: defaultdict(list))
    for use in labelled_uses():
        places[use.document][use.passage].append(use)
    documents = [*_masc_documents(masc, places), *_manual_documents(docs, places)]
    if lost := sum(len(uses) for passages in places.values() for uses in passages.values()):
        logger.warning(
            "%d labelled uses are not found. Install Debian's python3.11-doc and "
            "postgresql-doc-15, or name the folder that holds them with --docs.",
            lost,
        )
    return documents


def written_samples(path: Path, origin: Origin, lexicon: Lexicon) -> Iterator[Sample]:
    row_of = lexicon.inventory.key_to_row
    for key, text, span in written_sentences(path):
        if key in row_of:
            yield example_sample(origin, text, span, row_of[key], lexicon)


def _label(token: CorpusToken, lexicon: Lexicon) -> Label:
    inventory, pos = lexicon.inventory, parse_pos(token.tag)
    if gold := tuple(inventory.key_to_row[k] for k in token.keys if k in inventory.key_to_row):
        return Label(token.start, token.end, proper_or_common(lexicon, gold[0]), gold)
    if token.keys == ("name",):
        return Label(token.start, token.end, WordClass.NAME)
    if token.keys in (("other_word",), ("idiom",)):
        return Label(token.start, token.end)
    return Label(
        token.start, token.end, WordClass(pos), (), tuple(inventory.senses(token.lemma, pos))
    )


def labelled_sample(document: Document, lexicon: Lexicon) -> Sample:
    labels = [_label(token, lexicon) for token in document.tokens]
    labels = with_content_words(document.text, labels, lexicon)
    return Sample(Origin.LABELLED, document.text, labels, stable_hash(document.id))
