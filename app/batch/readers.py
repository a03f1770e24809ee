"""Stream the records of one file. A bad record becomes a record that says what is wrong."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice, pairwise
from typing import IO, Any

from metasense.app.batch import treebanks
from metasense.app.batch.documents import Block, html_blocks, markdown_blocks
from metasense.app.batch.records import RECORD_COLUMNS, Record, make_record
from metasense.app.batch.sources import Source, open_lines
from metasense.app.batch.subtitles import Cue, read_cues, seconds
from metasense.store.errors import ResourceError, require_extra
from metasense.store.io.json_records import read_json_records
from metasense.store.io.raganato import read_documents
from metasense.store.io.tables import read_table
from metasense.store.io.text_files import open_bytes
from metasense.store.lang.prose import Excerpt

logger = logging.getLogger("metasense")
_LINES_THAT_SHOW_WRAPPING = 500
_WRAPPED_WIDTHS = range(35, 133)
#: After a longer silence, a cue does not go on with the sentence of the cue before.
_LONGEST_PAUSE_SECONDS = 3


def _looks_wrapped(lines: list[str]) -> bool:
    """Many lines of about one length stop in mid-sentence, and the next goes on in lower case."""
    pairs = [(a.strip(), b.strip()) for a, b in pairwise(lines) if a.strip() and b.strip()]
    widest = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10] if pairs else 0
    broken = sum(
        len(line) > 0.7 * widest and line[-1] not in ".!?" and following[0].islower()
        for line, following in pairs
    )
    # Transcripts and lists in lower case have no sentences to stop in.
    has_sentences = any(mark in line for line in lines for mark in ".!?")
    return has_sentences and widest in _WRAPPED_WIDTHS and broken >= max(2, 0.4 * len(pairs))


def _text(lines: Iterator[str], source: Source) -> Iterator[Record]:
    if source.unit == "file":
        if (text := "".join(lines)).strip():
            yield make_record("line 1", source.name, {"text": text})
        return
    if (unit := source.unit) is None:
        opening = list(islice(lines, _LINES_THAT_SHOW_WRAPPING))
        lines = chain(opening, lines)
        if _looks_wrapped(opening):
            unit = "paragraph"
            logger.info("%r is hard-wrapped, so it is read by paragraphs.", source.name)
    for filled, run in groupby(enumerate(lines, 1), lambda pair: bool(pair[1].strip())):
        if filled:
            for part in [list(run)] if unit == "paragraph" else ([pair] for pair in run):
                number, text = part[0][0], "".join(line for _, line in part).rstrip("\n")
                yield make_record(f"line {number}", source.default_id(number), {"text": text})


def _document(
    find_blocks: Callable[[str], list[Block]], lines: Iterator[str], source: Source
) -> Iterator[Record]:
    """A record's text is its part of the document as it is written, markup included."""
    text = "".join(lines)
    blocks = find_blocks(text)
    if source.unit == "file" and blocks:
        excerpts = [one for b in blocks for one in (*b.excerpts, (b.end, b.end, "\n\n"))]
        yield Record("line 1", source.name, text, excerpts=excerpts[:-1])
        return
    number, counted, in_line = 1, 0, 0
    for block in blocks:
        written = text[block.start : block.end]
        start, end = block.end - len(written.lstrip()), block.start + len(written.rstrip())
        breaks, counted = text.count("\n", counted, start), start
        number, in_line = number + breaks, 1 if breaks else in_line + 1
        key = source.default_id(number)
        excerpts = [
            (lo - start, hi - start, prose) for lo, hi, prose in _trimmed(block, start, end)
        ]
        key = key if in_line == 1 else f"{key}.{in_line}"
        yield Record(f"line {number}", key, text[start:end], excerpts=excerpts)


def _trimmed(block: Block, start: int, end: int) -> Iterator[Excerpt]:
    """Cut the white space around a block off its first and last excerpts."""
    for lo, hi, prose in block.excerpts:
        if start <= lo and hi <= end:
            yield lo, hi, prose
        elif lo < end and start < hi:
            yield max(lo, start), min(hi, end), prose[max(0, start - lo) : end - lo]


def _gap(first: Cue, second: Cue) -> str:
    pause = seconds(second.start or "0") - seconds(first.end or "0")
    return "\n\n" if pause > _LONGEST_PAUSE_SECONDS else "\n"


def _subtitles(lines: Iterator[str], source: Source, *, is_webvtt: bool) -> Iterator[Record]:
    before = ""
    for cue, following in pairwise(chain(read_cues(lines, is_webvtt=is_webvtt), [None])):
        if cue:
            gap = _gap(cue, following) if following else ""
            yield Record(
                f"line {cue.line}",
                source.default_id(cue.line),
                cue.text,
                fields={"cue": cue.identifier, "start_time": cue.start, "end_time": cue.end},
                context=(before, gap + following.text if following else ""),
            )
            before = cue.text + gap


def _json(lines: Iterator[str], source: Source) -> Iterator[Record]:
    for place, number, value, fault in read_json_records(lines, source.name):
        yield make_record(
            place, source.default_id(number), {"text": value} if fault else value, fault
        )


def _csv(lines: Iterator[str], source: Source) -> Iterator[Record]:
    for row in read_table(lines, source.name, RECORD_COLUMNS):
        fault = row.fault and f"{row.fault}."
        record = make_record(f"line {row.line}", source.default_id(row.line), row.cells, fault)
        # A cell cannot hold a list of targets, so such a column is one more field.
        kept = {} if record.targets is None else {"targets": record.targets}
        yield replace(record, targets=None, fields=record.fields | kept)


def _conllu(lines: Iterator[str], source: Source) -> Iterator[Record]:
    return treebanks.read_sentences(lines, source.default_id)


def parquet_rows(source: Source, required: str) -> Iterator[dict[str, Any]]:
    require_extra("parquet", "Parquet", "pyarrow")
    from metasense.app.batch.parquet_files import read_parquet

    if source.path is None:
        raise ResourceError("Parquet cannot be read from standard input. Give the file's path.")
    return read_parquet(source.path, required)


def _xml(stream: IO[bytes], source: Source) -> Iterator[Record]:
    for document in read_documents(stream, source.name):
        instances = [token for token in document.tokens if token.id]
        targets = [
            {"start": t.start, "end": t.end, "lemma": t.lemma or None, "pos": t.tag or None}
            for t in instances
        ]
        ids = tuple(token.id for token in instances)
        yield Record(f"text {document.id}", document.id, document.text, targets or None, ids)


_LINE_READERS: dict[str, Callable[[Iterator[str], Source], Iterable[Record]]] = {
    "text": _text,
    "html": partial(_document, html_blocks),
    "markdown": partial(_document, markdown_blocks),
    "srt": partial(_subtitles, is_webvtt=False),
    "vtt": partial(_subtitles, is_webvtt=True),
    "jsonl": _json,
    "csv": _csv,
    "conllu": _conllu,
}


def read_file(source: Source) -> Iterator[Record]:
    if source.stated_format == "parquet":
        for number, row in enumerate(parquet_rows(source, "text"), 1):
            yield make_record(f"row {number}", source.default_id(number), row)
    elif source.stated_format == "xml":
        with open_bytes(source.file) as stream:
            yield from _xml(stream, source)
    else:
        with open_lines(source) as (kind, lines):
            yield from _LINE_READERS[kind](lines, source)
