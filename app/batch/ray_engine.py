"""Run a tagging job on Ray Data: on the cluster that RAY_ADDRESS names, or else on this machine."""

import json
import logging
import os
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cache, partial
from itertools import islice
from typing import Any
from unittest import mock

from metasense.app.batch.job import Job
from metasense.app.batch.records import Record
from metasense.app.engine.model import Model
from metasense.app.engine.options import Options

#: The driver holds one wave at a time, which keeps its memory flat.
_RECORDS_IN_A_WAVE_FOR_A_CORE = 1024
_RECORDS_IN_A_TASK = 32


@cache
def _model_of_this_worker(options: Options) -> Model:
    return Model(replace(options, threads=1))


def _tag_block(block: dict[str, Any], job: Job) -> dict[str, Any]:
    model = _model_of_this_worker(job.options)
    records = (Record(**json.loads(line)) for line in block["item"])
    return {"answer": [job.answer(model, record).decode() for record in records]}


def _connect() -> Any:
    cluster = os.environ.get("RAY_ADDRESS")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if not cluster:
        # Despite its name, this keeps a cluster on the loopback address on any system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    start = partial(ray.init, logging_level=logging.ERROR, log_to_driver=False)
    if cluster:
        return start(cluster)
    # With no dashboard, this server only gathers usage statistics, and it asks the cloud
    # providers' metadata addresses even when those are turned off. Ray has no switch for it.
    with mock.patch("ray._private.node.Node.start_api_server"):
        return start("local", include_dashboard=False)


def ray_engine(job: Job, _: Model, records: Iterator[Record]) -> Iterator[bytes]:
    """Ray runs a dead worker's block again, and the order of the answers is kept."""
    with _connect():
        import ray.data

        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        size = _RECORDS_IN_A_WAVE_FOR_A_CORE * max(1, int(ray.cluster_resources().get("CPU", 1)))
        while wave := [json.dumps(asdict(record), default=str) for record in islice(records, size)]:
            blocks = ray.data.from_items(
                wave, override_num_blocks=1 + len(wave) // _RECORDS_IN_A_TASK
            )
            for row in blocks.map_batches(_tag_block, batch_size=None, fn_args=[job]).iter_rows():
                yield row["answer"].encode()
