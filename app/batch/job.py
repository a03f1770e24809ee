"""Tag a corpus."""

import json
import logging
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from tqdm import tqdm

from metasense.app.batch.journal import open_journal
from metasense.app.batch.records import Record, as_json
from metasense.app.batch.writers import CONLLU_SUFFIXES, writer_for
from metasense.app.engine.model import Model
from metasense.app.engine.options import Options
from metasense.store.errors import InputError
from metasense.store.io.files import check_writable, replacing
from metasense.store.text.prose import PlainText, Text

logger = logging.getLogger("metasense")
_WARNINGS_LOGGED_OF_A_KIND = 10
#: An answer's first key says whether it needs a look, so most are never parsed again.
_FAILED, _WARNED = b'{"error"', b'{"warnings"'


def _text_of(record: Record) -> Text:
    if record.excerpts is not None:
        return PlainText.of_excerpts(record.text, record.excerpts)
    before, after = record.context
    return before + record.text + after


def _without_context(words: list[dict[str, Any]], record: Record) -> Iterator[dict[str, Any]]:
    """Keep the words that start in the record. A phrase that runs on past it is cut short."""
    shift, size = len(record.context[0]), len(record.text)
    for word in words:
        spans = [
            {"start": span["start"] - shift, "end": min(span["end"] - shift, size)}
            for span in word["spans"]
            if span["start"] - shift < size
        ]
        if spans and (start := spans[0]["start"]) >= 0:
            yield word | spans[0] | {"text": record.text[start : spans[0]["end"]], "spans": spans}


@dataclass(frozen=True)
class Job:
    options: Options
    #: The keyword arguments of `Model.disambiguate`, the same for every record.
    request: Mapping[str, Any] = field(default_factory=dict)
    #: Whether answers carry their CoNLL-U lines, for an output that gives them back.
    keeps_conllu: bool = False

    def open_model(self) -> Model:
        """A bad store, encoder or option is refused here, not at each record or in every worker."""
        model = Model(self.options)
        model.disambiguate("", **self.request)
        return model

    def identity(self, model: Model) -> str:
        """All that the answers depend on."""
        options = replace(self.options, store=Path(), threads=None, languages=None)
        return f"{version('metasense')} {model.describe().sha256} {replace(self, options=options)}"

    def answer(self, model: Model, record: Record) -> bytes:
        """One line of JSON: the record, with its words or with what is wrong with it."""
        kept = {name: getattr(record, name) for name in ("id", "source", "text", "fields")}
        if self.keeps_conllu:
            kept |= {"conllu": record.conllu, "columns": record.columns}
        try:
            if record.fault:
                raise InputError(record.fault)
            if self.keeps_conllu and record.columns and "misc" not in record.columns:
                raise InputError("It has no MISC column for senses. Add one, or write .jsonl.")
            found = model.disambiguate(_text_of(record), record.targets, **self.request)
        except InputError as error:
            problem = {"code": "invalid_record", "message": as_json(f"{record.place}: {error}")}
            return json.dumps({"error": problem} | kept).encode()
        words = [word.model_dump() for word in found]
        if any(record.context):
            words = list(_without_context(words, record))
        if record.instances:
            # By place, since a target that is passed over has no word.
            starts = (target["start"] for target in record.targets)
            instances = dict(zip(starts, record.instances, strict=True))
            for word in words:
                word["instance"] = instances.get(word["start"])
        if warnings := getattr(found, "warnings", None):
            kept = {"warnings": to_jsonable_python(warnings)} | kept
        return json.dumps(kept | {"words": words}).encode()


Engine = Callable[[Job, Model, Iterator[Record]], Iterator[bytes]]


def _reported(answers: Iterator[bytes], done: int) -> Iterator[bytes]:
    warned: Counter[str] = Counter()
    for line in tqdm(answers, "Tagging", unit=" records", initial=done, mininterval=1):
        if line.startswith(_FAILED):
            answer = json.loads(line)
            logger.warning("Not tagged, %r, %s", answer["source"], answer["error"]["message"])
        elif line.startswith(_WARNED):
            answer = json.loads(line)
            for warning in answer["warnings"]:
                warned[warning["code"]] += 1
                if warned[warning["code"]] <= _WARNINGS_LOGGED_OF_A_KIND:
                    logger.warning("Record %r: %s", answer["id"], warning["message"])
        yield line
    for code, count in warned.items():
        if count > _WARNINGS_LOGGED_OF_A_KIND:
            logger.warning("%d warnings in all had the code %s.", count, code)


def _check_any_tagged(answers: Iterable[bytes], out: Path | None) -> int:
    """A job that tags nothing has failed. Returns how many records were bad."""
    total, bad, first = 0, 0, b""
    for answer in answers:
        total, bad, first = total + 1, bad + answer.startswith(_FAILED), first or answer
    if bad < total:
        return bad
    cause = "The input holds no records. Check that it is the right one."
    if total:
        cause = f"Every record is bad. The first is at {json.loads(first)['error']['message']}"
    raise InputError(f"{cause} Nothing was written to {out}." if out else cause)


def _printed(answers: Iterator[bytes]) -> Iterator[bytes]:
    for answer in answers:
        sys.stdout.buffer.write(answer + b"\n")
        yield answer


def tag(job: Job, engine: Engine, records: Iterator[Record], out: Path | None) -> None:
    """With no `out`, answers go to standard output as they come, and nothing resumes."""
    if out is None:
        _check_any_tagged(_reported(_printed(engine(job, job.open_model(), records)), 0), None)
        return
    write, job = writer_for(out), replace(job, keeps_conllu=out.suffix.lower() in CONLLU_SUFFIXES)
    check_writable(out)
    with open_journal(out) as journal:
        model = job.open_model()
        stamps: deque[bytes] = deque()

        def stamped(record: Record) -> Record:
            stamps.append(journal.stamp(record))
            return record

        remaining = map(stamped, journal.unanswered(job.identity(model), records))
        if journal.count:
            logger.info("Going on after %d records", journal.count)
        for answer in _reported(engine(job, model, remaining), journal.count):
            journal.add(stamps.popleft(), answer)
        try:
            bad = _check_any_tagged(journal.answers(), out)
        except InputError:
            if journal.count:
                journal.clear()
            raise
        with replacing(out) as partial:
            write(journal.answers, partial)
        journal.clear()
    logger.info("Wrote %d records to %s, of which %d are not tagged", journal.count, out, bad)
