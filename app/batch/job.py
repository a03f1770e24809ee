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
from metasense.app.engine.model import Model, check_ranking
from metasense.app.engine.options import Options
from metasense.store.errors import InputError, ResourceError, first_line
from metasense.store.io.files import check_writable, replacing

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Job:
    options: Options
    top_k: int
    min_confidence: float

    def __post_init__(self) -> None:
        check_ranking(self.top_k, self.min_confidence)

    def open_model(self) -> Model:
        """A bad store or encoder is refused here, not at the first record or in every worker."""
        model = Model(self.options)
        model.disambiguate("")
        return model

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


Engine = Callable[[Job, Model, Iterator[Record]], Iterator[bytes]]


def local_engine(job: Job, model: Model, records: Iterator[Record]) -> Iterator[bytes]:
    return model.map(lambda record: job.answer(model, record), records)


def _reported(answers: Iterator[bytes], done: int) -> Iterator[bytes]:
    for answer in tqdm(answers, "Tagging", unit=" records", initial=done, mininterval=1):
        if answer.startswith(b'{"error"'):
            logger.warning("Not tagged, %s", json.loads(answer)["error"]["message"])
        yield answer


def tag(job: Job, engine: Engine, records: Iterator[Record], out: Path | None) -> None:
    """With no `out`, answers go to standard output as they come, and nothing resumes."""
    if out is None:
        model = job.open_model()
        sys.stdout.buffer.writelines(
            answer + b"\n" for answer in _reported(engine(job, model, records), 0)
        )
        return
    write, path = writer_for(out), Journal.path_for(out)
    check_writable(out)
    model = job.open_model()
    store = model.describe().sha256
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
            for answer in _reported(engine(job, model, remaining), journal.count):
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
