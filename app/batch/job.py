"""Tag a corpus."""

import json
import logging
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from metasense.app.batch.journal import Line, open_journal
from metasense.app.batch.records import Record, as_json
from metasense.app.batch.writers import CONLLU_SUFFIXES, writer_for
from metasense.app.engine.answer import Answer
from metasense.app.engine.model import Model, engine_of
from metasense.app.engine.options import Options
from metasense.app.engine.scheduler import in_batches
from metasense.store.errors import InputError, MetaSenseError
from metasense.store.io.files import check_writable, replacing
from metasense.store.lang.prose import Offsets, PlainText
from metasense.store.pipeline.decide import Decision
from metasense.store.pipeline.request import Question, Request

logger = logging.getLogger("metasense")
_WARNINGS_LOGGED_OF_A_KIND = 10
_CHARACTERS_IN_A_TASK, _RECORDS_IN_A_TASK = 16_000, 128
#: An answer's first key says whether it needs a look, so most are never parsed again.
_FAILED, _WARNED = b'{"error"', b'{"warnings"'


def _request(record: Record, question: Question) -> Request:
    if record.excerpts is not None:
        return Request(PlainText.of_excerpts(record.text, record.excerpts), None, question)
    before, after = record.context
    return Request(before + record.text + after, record.targets, question)


def _without_context(decisions: list[Decision], record: Record) -> list[Decision]:
    """Keep the words that start in the record. A phrase that runs on past it is cut short."""
    shift, size = len(record.context[0]), len(record.text)

    def inside(span: Offsets) -> Offsets:
        return max(span[0] - shift, 0), min(span[1] - shift, size)

    return [
        word._replace(
            spans=tuple(inside(span) for span in word.spans if span[0] - shift < size),
            sentence=inside(word.sentence),
        )
        for word in decisions
        if 0 <= word.spans[0][0] - shift < size
    ]


@dataclass(frozen=True)
class Job:
    options: Options
    question: Question = field(default_factory=lambda: Question(strict=False))
    #: Whether answers carry their CoNLL-U lines, for an output that gives them back.
    keeps_conllu: bool = False

    def open_model(self) -> Model:
        """A bad store, encoder or option is refused here, not at each record or in every worker."""
        model = Model(self.options)
        if isinstance(
            error := engine_of(model).answer([Request("", None, self.question)])[0], Exception
        ):
            raise error
        return model

    def identity(self, model: Model) -> str:
        """Name all that the answers depend on."""
        options = replace(self.options, store=Path(), threads=None, languages=None)
        return f"{version('metasense')} {model.describe().sha256} {replace(self, options=options)}"

    def answer(self, model: Model, records: Sequence[Record]) -> list[Line]:
        """Tag a batch of records. Each line has its record's words, or what is wrong with it."""
        faults = list(map(self._fault, records))
        sound = (record for record, fault in zip(records, faults, strict=True) if not fault)
        answers = iter(engine_of(model).answer(_request(record, self.question) for record in sound))
        return [
            self._line(record, InputError(fault) if fault else next(answers))
            for record, fault in zip(records, faults, strict=True)
        ]

    def _fault(self, record: Record) -> str | None:
        if self.keeps_conllu and record.columns and "misc" not in record.columns:
            return "It has no MISC column for senses. Add one, or write .jsonl."
        return record.fault

    def _line(self, record: Record, answer: Answer | MetaSenseError) -> Line:
        kept = {name: getattr(record, name) for name in ("id", "source", "text", "fields")}
        if self.keeps_conllu:
            kept |= {"conllu": record.conllu, "columns": record.columns}
        if isinstance(answer, MetaSenseError):
            problem = {"code": "invalid_record", "message": as_json(f"{record.place}: {answer}")}
            return Line(json.dumps({"error": problem} | kept).encode())
        if any(record.context):
            answer.text = record.text
            answer.parts = [_without_context(part, record) for part in answer.parts]
        if record.instances:
            # By place, since a target that is passed over has no word.
            starts = (target["start"] for target in record.targets)
            answer.instances = dict(zip(starts, record.instances, strict=True))
        if answer.warnings:
            kept = {"warnings": [notice.model_dump() for notice in answer.warnings]} | kept
        return Line.of(json.dumps(kept).encode(), answer.words_json())


def tasks(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group records into the batches that an engine hands to its workers."""
    return in_batches(
        records, lambda record: len(record.text), _CHARACTERS_IN_A_TASK, _RECORDS_IN_A_TASK
    )


JobEngine = Callable[[Job, Model, Iterator[Record]], Iterator[Line]]


def _reported(answers: Iterator[Line], done: int) -> Iterator[Line]:
    warned: Counter[str] = Counter()
    for line in tqdm(answers, "Tagging", unit=" records", initial=done, mininterval=1):
        if line.record.startswith(_FAILED):
            answer = json.loads(line.record)
            logger.warning("Not tagged, %r, %s", answer["source"], answer["error"]["message"])
        elif line.record.startswith(_WARNED):
            answer = json.loads(line.record)
            for warning in answer["warnings"]:
                warned[warning["code"]] += 1
                if warned[warning["code"]] <= _WARNINGS_LOGGED_OF_A_KIND:
                    logger.warning("Record %r: %s", answer["id"], warning["message"])
        yield line
    for code, count in warned.items():
        if count > _WARNINGS_LOGGED_OF_A_KIND:
            logger.warning("%d warnings in all had the code %s.", count, code)


def _check_any_tagged(answers: Iterable[bytes], out: Path | None) -> int:
    """Count the bad records, by how their answers open. A job that tags nothing has failed."""
    total, bad, first = 0, 0, b""
    for answer in answers:
        total, bad, first = total + 1, bad + answer.startswith(_FAILED), first or answer
    if bad < total:
        return bad
    cause = "The input holds no records. Check that it is the right one."
    if total:
        problem = json.JSONDecoder().raw_decode(first.decode(), len(_FAILED) + 2)[0]
        cause = f"Every record is bad. The first is at {problem['message']}"
    raise InputError(f"{cause} Nothing was written to {out}." if out else cause)


def _printed(answers: Iterator[Line]) -> Iterator[Line]:
    for answer in answers:
        sys.stdout.buffer.writelines(answer)
        yield answer


def tag(job: Job, engine: JobEngine, records: Iterator[Record], out: Path | None) -> None:
    """With no `out`, answers go to standard output as they come, and nothing resumes."""
    if out is None:
        lines = _reported(_printed(engine(job, job.open_model(), records)), 0)
        _check_any_tagged((line.record for line in lines), None)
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
            bad = _check_any_tagged(journal.openings(), out)
        except InputError:
            if journal.count:
                journal.clear()
            raise
        with replacing(out) as partial:
            write(journal, partial)
        journal.clear()
    logger.info("Wrote %d records to %s, of which %d are not tagged", journal.count, out, bad)
