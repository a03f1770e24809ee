"""Run a tagging job with Ray Data, on the cluster that RAY_ADDRESS names."""

import json
import logging
import os
import pickle
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from metasense.app.batch.job import Job
from metasense.app.batch.journal import Line
from metasense.app.batch.records import Record
from metasense.app.engine.model import Model
from metasense.app.engine.options import Options
from metasense.store.errors import InputError, ResourceError, first_line

#: The driver holds one wave at a time, which keeps its memory flat.
_RECORDS_IN_A_WAVE_FOR_A_CORE = 1024
_BYTES_IN_A_WAVE_FOR_A_CORE = 500_000
_TASKS_IN_A_WAVE_FOR_A_CORE = 16


@cache
def _model_of_this_worker(options: Options) -> Model:
    return Model(replace(options, threads=1))


def _tag_block(block: dict[str, Any], job: Job) -> dict[str, Any]:
    model = _model_of_this_worker(job.options)
    records = [Record(**json.loads(line)) for line in block["item"]]
    return {"answer": list(map(pickle.dumps, job.answer(model, records)))}


def _connect() -> Any:
    cluster = os.environ["RAY_ADDRESS"]
    if cluster.lower().startswith("ray://"):
        raise InputError(
            "Ray Data cannot run through a ray:// address. Run the job on a node of the cluster "
            "with RAY_ADDRESS=auto, or send it there with `ray job submit`."
        )
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    try:
        return ray.init(cluster, logging_level=logging.ERROR, log_to_driver=False)
    except ConnectionError as error:
        raise ResourceError(
            f"No Ray cluster answers at {cluster} ({first_line(error)}). Check RAY_ADDRESS, or "
            "unset it to run on this machine."
        ) from error


def _wave(records: Iterator[Record], cores: int) -> list[str]:
    """Whole books make a short wave, but never one that leaves a core idle."""
    wave, size = [], 0
    for record in records:
        wave.append(json.dumps(asdict(record), default=str))
        size += len(wave[-1])
        heavy = size >= cores * _BYTES_IN_A_WAVE_FOR_A_CORE and len(wave) >= cores
        if heavy or len(wave) >= cores * _RECORDS_IN_A_WAVE_FOR_A_CORE:
            break
    return wave


def ray_engine(
    job: Job, _: Model, records: Iterator[Record], *, on_gpus: bool = False
) -> Iterator[Line]:
    """Ray runs a dead worker's block again, and the order of the answers is kept."""
    with _connect():
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        if on_gpus:
            if not ray.cluster_resources().get("GPU"):
                raise InputError("The Ray cluster has no GPU. Drop --device cuda.")
            job = replace(job, options=replace(job.options, device="cuda"))
        cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
        while wave := _wave(records, cores):
            tasks = min(len(wave), cores * _TASKS_IN_A_WAVE_FOR_A_CORE)
            blocks = ray.data.from_items(wave, override_num_blocks=tasks)
            answers = blocks.map_batches(
                _tag_block, batch_size=None, fn_args=[job], num_cpus=1, num_gpus=int(on_gpus)
            )
            for row in answers.iter_rows():
                yield pickle.loads(row["answer"])
