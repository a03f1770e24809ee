"""Stream the senses of a corpus that `tag` has written, in any of its formats."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any

from metasense.app.batch import treebanks
from metasense.app.batch.readers import parquet_rows
from metasense.app.batch.sources import Source, open_lines
from metasense.app.batch.word_rows import OWN_COLUMNS, field_of_column, from_text_cell, in_context
from metasense.store.errors import ResourceError
from metasense.store.io.tables import Columns, read_table
from metasense.store.lang.markup import without_markup
from metasense.store.senses.meanings import meaning_of

_ROW_COLUMNS = Columns(("left", "word", "right", "key", "confidence", "lemma"), ("id", "source"))
_SENTENCE_END = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["”’]))(?<!\b[MD]r\.)(?<!\bMrs\.)(?<!\b[A-Z]\.)"""
    r""" (?=["“‘]?(?:[A-Z]|$))"""
)


@dataclass(frozen=True)
class Occurrence:
    """One word of a tagged text. If it has no sense, its key is empty and it has a reason."""

    source: str
    id: str
    fields: Mapping[str, Any]
    key: str
    lemma: str
    confidence: float
    #: Its record's text, or as much as the file has of it, and its place in that.
    text: str | None
    start: int
    end: int
    #: What the file has of `definition`, `translations`, `meaning` and `meaning_confidence`.
    details: Mapping[str, Any] = field(default_factory=dict)
    sentence_span: tuple[int, int] | None = None
    reason_code: str = ""

    @property
    def meaning(self) -> str:
        return self.details.get("meaning") or meaning_of(self.key)

    @property
    def meaning_confidence(self) -> float:
        return float(self.details.get("meaning_confidence") or self.confidence)

    def sentence(self) -> str:
        """Return the word's sentence as plain text. A file that marks none has it found here."""
        if self.text and self.sentence_span:
            written = self.text[slice(*self.sentence_span)]
        else:
            left, word, right = self.in_context()
            written = _SENTENCE_END.split(left)[-1] + word + _SENTENCE_END.split(right, 1)[0]
        return " ".join(without_markup(written).text.split())

    def in_context(self) -> tuple[str, str, str]:
        if self.text is None:
            raise ResourceError(f"{self.source} was tagged without its text. Tag the corpus again.")
        return in_context(self.text, self.start, self.end)


def _not_tagged(source: Source, place: str) -> ResourceError:
    return ResourceError(
        f"{source.name}, {place}: this is not what `metasense tag` writes. Give its .jsonl, "
        ".parquet, .csv or .conllu output."
    )


def _of_answer(answer: Mapping[str, Any], source: Source) -> list[Occurrence]:
    record = answer.get("source", source.name), str(answer["id"]), answer.get("fields") or {}
    return [
        Occurrence(
            *record,
            sense.get("key", ""),
            word["lemma"] or word["text"],
            float(sense.get("confidence", 0)),
            answer.get("text"),
            word["start"],
            word["end"],
            sense,
            (span := word.get("sentence")) and (span["start"], span["end"]),
            word.get("reason_code") or "",
        )
        for word in (() if answer.get("error") else answer["words"])
        for sense in [word["sense"] or {}]
    ]


def _of_answers(answers: Iterable[Any], source: Source, unit: str) -> Iterator[Occurrence]:
    for number, answer in enumerate(answers, 1):
        try:
            if not isinstance(answer, str):
                yield from _of_answer(answer, source)
            elif answer.strip():
                yield from _of_answer(json.loads(answer), source)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise _not_tagged(source, f"{unit} {number}") from error


def _details_of_row(cells: Mapping[str, str]) -> dict[str, Any]:
    return {
        **cells,
        "translations": json.loads(cells.get("translations") or "[]"),
        "meaning_confidence": float(cells.get("meaning_confidence", "").replace(",", ".") or 0),
    }


def _of_rows(lines: Iterator[str], source: Source) -> Iterator[Occurrence]:
    names, ours = dict[str, str](), set[str]()
    for row in read_table(lines, source.name, _ROW_COLUMNS):
        cells = {from_text_cell(name): from_text_cell(cell) for name, cell in row.cells.items()}
        if not names:
            names = _ROW_COLUMNS.match(cells)
            # A field that follows `error` may have a name that has since become one of ours.
            after = list(dropwhile(lambda name: name != "error", cells))[1:]
            ours = set(OWN_COLUMNS).difference(after)
        own = {column: cells.pop(name, "") for column, name in names.items()}
        try:
            if row.fault:
                raise ValueError(row.fault)
            if own["word"]:
                yield Occurrence(
                    own.get("source", source.name),
                    own.get("id", str(row.line)),
                    {field_of_column(n): v for n, v in cells.items() if n not in ours},
                    own["key"],
                    own["lemma"] or own["word"],
                    float(own["confidence"].replace(",", ".") or 0),
                    own["left"] + own["word"] + own["right"],
                    len(own["left"]),
                    len(own["left"] + own["word"]),
                    _details_of_row({n: cell for n, cell in cells.items() if n in ours}),
                    reason_code=cells.get("reason_code", ""),
                )
        except (ValueError, KeyError) as error:
            raise _not_tagged(source, f"line {row.line}") from error


def _of_sentences(lines: Iterator[str], source: Source) -> Iterator[Occurrence]:
    for record in treebanks.read_sentences(lines, source.default_id):
        if record.fault or not record.conllu:
            continue  # `tag` reported it, and gave it no senses.
        fields = {field_of_column(n): v for n, v in record.fields.items() if n != "source"}
        named = record.fields.get("source", source.name), str(record.id), fields
        for word in treebanks.parse_sentence(record.conllu, record.columns).words:
            if (key := treebanks.sense_key(word)) and not word.misc.get(treebanks.CONTINUES):
                lemma = key.partition("%")[0] if "%" in key else word.lemma or key
                try:
                    confidence = float(word.misc.get(treebanks.CONFIDENCE) or 1)
                except ValueError as error:
                    raise _not_tagged(source, record.place) from error
                yield Occurrence(*named, key, lemma, confidence, record.text, word.start, word.end)
            elif reason := word.misc.get(treebanks.REASON):
                lemma = word.lemma or record.text[word.start : word.end]
                place = record.text, word.start, word.end
                yield Occurrence(*named, "", lemma, 0, *place, reason_code=reason)


def read_occurrences(sources: Iterable[Source]) -> Iterator[Occurrence]:
    for source in sources:
        if source.stated_format == "parquet":
            yield from _of_answers(parquet_rows(source, "words"), source, "row")
            continue
        with open_lines(source) as (kind, lines):
            if kind == "csv":
                yield from _of_rows(lines, source)
            elif kind == "conllu":
                yield from _of_sentences(lines, source)
            else:
                yield from _of_answers(lines, source, "line")
