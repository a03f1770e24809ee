"""The commands that measure accuracy and speed. They load the trainer when they run."""

import argparse
import json
from typing import TYPE_CHECKING

from metasense.app.cli.arguments import (
    NewCommand,
    add_data_flag,
    add_model_flags,
    count,
    model_options,
    store_path,
)
from metasense.store.errors import require_training_extra

if TYPE_CHECKING:
    from metasense.trainer.evaluation.tables import Table

_SERVING_FLAGS = ("store", "wordnet", "device", "encoder", "precision", "threads")


def _print(tables: "dict[str, Table]", flags: argparse.Namespace) -> None:
    from metasense.trainer.evaluation.tables import report

    print(json.dumps(tables) if flags.json else report(tables))


def _evaluate(flags: argparse.Namespace) -> None:
    from metasense.app.cli.local_client import LocalClient
    from metasense.app.engine.model import Model
    from metasense.trainer.data.datasets import Datasets
    from metasense.trainer.evaluation.client import Client, HttpClient
    from metasense.trainer.evaluation.suite import evaluate

    client: Client
    if flags.url:
        client = HttpClient(flags.url, flags.api_key)
    else:
        client = LocalClient(Model(model_options(flags)))
    _print(evaluate(client, Datasets(flags.data), flags.wordnet, development=flags.dev), flags)


def _bench(flags: argparse.Namespace) -> None:
    require_training_extra("Running the baselines")
    from metasense.store.encoder.machine import choose_device
    from metasense.store.senses.wordnet_finder import find_wordnet
    from metasense.trainer.data.datasets import Datasets

    device, datasets, store = choose_device(flags.device), Datasets(flags.data), store_path(flags)
    if flags.suite == "merging":
        from metasense.trainer.benchmarks.merging import bench_merging

        return _print(bench_merging(device), flags)
    wordnet = find_wordnet(flags.wordnet, princeton_offsets=True)
    if flags.suite == "glossary":
        from metasense.trainer.benchmarks.definitions_only import bench_definitions_only

        return _print(bench_definitions_only(datasets, store, wordnet, device), flags)
    from metasense.trainer.benchmarks.serving import bench_serving

    passed_on = [f"--{name}={value}" for name in _SERVING_FLAGS if (value := getattr(flags, name))]
    return _print(
        bench_serving(datasets, store, wordnet, device, passed_on, flags.sentences), flags
    )


def add_commands(command: NewCommand) -> None:
    evaluate = command("evaluate", "Score a store on the five WSD test sets, ALL and WiC.")
    evaluate.set_defaults(run=_evaluate)
    evaluate.flag("url", "score the service that runs here instead")
    evaluate.flag("api-key", "that service's bearer key", metavar="KEY")
    evaluate.flag("dev", "use SemEval-2007 and WiC dev only", action="store_true")

    bench = command("bench", "Measure speed and memory beside the baselines.")
    bench.set_defaults(run=_bench)
    bench.flag(
        "suite", "what to measure", choices=["serving", "merging", "glossary"], default="serving"
    )
    bench.flag("sentences", "how many of ALL's to time", type=count, default=200, metavar="N")

    for parser in (evaluate, bench):
        parser.flag("json", "print JSON", action="store_true")
        add_data_flag(parser)
        add_model_flags(parser)
