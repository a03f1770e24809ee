"""Run a tagging job on this machine's cores."""

import gc
import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, islice

from metasense.app.batch.job import Job
from metasense.app.batch.records import Record
from metasense.app.engine.forking import end_with_parent, may_fork
from metasense.app.engine.model import Model
from metasense.app.engine.scheduler import in_order
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import ResourceError

#: A short job is done before processes would have paid for themselves.
_RECORDS_BEFORE_FORKING = 64
_CHARACTERS_IN_A_TASK = 2000
_RECORDS_IN_A_TASK = 32
#: In a worker: the job and the model that it was forked with.
_inherited: list[tuple[Job, Model]] = []


def _begin(job: Job, model: Model) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _inherited.append((job, model))


def _answers(records: list[Record]) -> list[bytes]:
    job, model = _inherited[0]
    return [job.answer(model, record) for record in records]


def _tasks(records: Iterator[Record]) -> Iterator[list[Record]]:
    task, size = [], 0
    for record in records:
        task.append(record)
        size += len(record.text or "")
        if size >= _CHARACTERS_IN_A_TASK or len(task) >= _RECORDS_IN_A_TASK:
            yield task
            task, size = [], 0
    yield task


def local_engine(job: Job, model: Model, records: Iterator[Record]) -> Iterator[bytes]:
    workers = job.options.threads or usable_cores()
    in_threads = _RECORDS_BEFORE_FORKING if workers > 1 and may_fork(job.options) else None
    yield from model.map(partial(job.answer, model), islice(records, in_threads))
    if (following := next(records, None)) is None:
        return
    gc.freeze()  # A collection in a worker would copy every page that it visits.
    forks = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, forks, _begin, (job, model)) as pool:
        tasks = _tasks(chain([following], records))
        try:
            yield from chain.from_iterable(
                in_order(lambda task: pool.submit(_answers, task), tasks, 2 * workers)
            )
        except BrokenProcessPool as error:
            raise ResourceError(
                "A worker was killed, perhaps for lack of memory. Run the same command again to "
                "go on; a lower --threads needs less."
            ) from error
