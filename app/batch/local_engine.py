"""Run a tagging job on this machine's cores."""

import gc
import multiprocessing
import signal
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, islice

from metasense.app.batch.job import Job, tasks
from metasense.app.batch.journal import Line
from metasense.app.batch.records import Record
from metasense.app.engine.forking import end_with_parent, may_fork
from metasense.app.engine.model import Model, engine_of
from metasense.app.engine.scheduler import in_order, map_in_threads
from metasense.store.errors import ResourceError

#: A short job is done before processes would have paid for themselves.
_TASKS_BEFORE_FORKING = 1
#: In a worker: the job and the model that it was forked with.
_inherited: list[tuple[Job, Model]] = []


def _begin(job: Job, model: Model) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    engine_of(model).keep_to_one_thread(job.question.lang)
    _inherited.append((job, model))


def _answers(records: list[Record]) -> list[Line]:
    job, model = _inherited[0]
    return job.answer(model, records)


def local_engine(job: Job, model: Model, records: Iterator[Record]) -> Iterator[Line]:
    workers, batches = engine_of(model).threads, tasks(records)
    in_threads = _TASKS_BEFORE_FORKING if workers > 1 and may_fork(job.options) else None
    answered = map_in_threads(partial(job.answer, model), islice(batches, in_threads), workers)
    yield from chain.from_iterable(answered)
    if (following := next(batches, None)) is None:
        return
    gc.freeze()  # A collection in a worker would copy every page that it visits.
    forks = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, forks, _begin, (job, model)) as pool:
        remaining = chain([following], batches)
        try:
            yield from chain.from_iterable(
                in_order(lambda task: pool.submit(_answers, task), remaining, 2 * workers)
            )
        except BrokenProcessPool as error:
            raise ResourceError(
                "A worker was killed, perhaps for lack of memory. Run the same command again to "
                "go on; a lower --threads needs less."
            ) from error
