"""Tag a corpus."""

import json
import logging
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from metasense.app.batch.journal import Journal
from metasense.app.batch.records import Record
from metasense.app.batch.writers import writer_for
from metasense.app.model import Model, check_ranking
from metasense.app.parts import Options, Parts
from metasense.app.scheduler import map_in_threads
from metasense.store.downloads import sha256
from metasense.store.errors import InputError, ResourceError, first_line
from metasense.store.files import check_writable, replacing

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Job:
    options: Options
    top_k: int
    min_confidence: float

    def __post_init__(self) -> None:
        check_ranking(self.top_k, self.min_confidence)

    def answer(self, model: Model, record: Record) -> bytes:
        """One line of JSON, with the record's words or with what is wrong with it."""
        try:
            if record.fault:
                raise InputError(record.fault)
            found = model.disambiguate(
                record.text, record.targets, top_k=self.top_k, min_confidence=self.min_confidence
            )
        except InputError as error:
            problem = {"code": "invalid_record", "message": f"{record.place}: {error}"}
            return json.dumps({"error": problem, "id": record.id}).encode()
        words = [word.model_dump() for word in found]
        for word, instance in zip(words, record.instances, strict=False):
            word["instance"] = instance
        return json.dumps({"id": record.id, "words": words}).encode()


Engine = Callable[[Job, Iterator[Record]], Iterator[bytes]]


def local_engine(job: Job, records: Iterator[Record]) -> Iterator[bytes]:
    parts = Parts(job.options)
    parts.tagger()
    model = Model(parts)
    return map_in_threads(lambda record: job.answer(model, record), records, parts.threads + 1)


def _reported(answers: Iterator[bytes], done: int) -> Iterator[bytes]:
    for answer in tqdm(answers, "Tagging", unit=" records", initial=done, mininterval=1):
        if answer.startswith(b'{"error"'):
            logger.warning("Not tagged, %s", json.loads(answer)["error"]["message"])
        yield answer


def tag(job: Job, engine: Engine, records: Iterator[Record], out: Path | None) -> None:
    """With no `out`, answers go to standard output as they come, and nothing resumes."""
    if out is None:
        sys.stdout.buffer.writelines(
            answer + b"\n" for answer in _reported(engine(job, records), 0)
        )
        return
    write, path = writer_for(out), Journal.path_for(out)
    check_writable(out)
    store = sha256(job.options.store) if job.options.store.is_file() else ""
    identity = f"{store} {job.options.precision} {job.top_k} {job.min_confidence}"
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            journal = Journal(file, identity)
            stamps: deque[bytes] = deque()

            def stamped(record: Record) -> Record:
                stamps.append(journal.stamp(record))
                return record

            remaining = map(stamped, journal.unanswered(records))
            if journal.count:
                logger.info("Going on after %d records", journal.count)
            for answer in _reported(engine(job, remaining), journal.count):
                journal.add(stamps.popleft(), answer)
            with replacing(out) as partial:
                write(journal.answers(), partial)
    except OSError as error:
        raise ResourceError(
            f"Cannot write {path} ({first_line(error)}). Make room, and run again to go on."
        ) from error
    finally:
        if path.is_file() and not path.stat().st_size:
            path.unlink()
    path.unlink(missing_ok=True)
    logger.info("Wrote %d records to %s", journal.count, out)
