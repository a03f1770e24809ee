"""The commands that measure accuracy and speed. They load the trainer when they run."""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from metasense.app.cli.arguments import (
    NewCommand,
    add_data_flag,
    add_encoding_flag,
    add_model_flags,
    add_modern_flag,
    count,
    keywords,
    model_options,
    store_path,
)
from metasense.store.errors import require_training_extra

if TYPE_CHECKING:
    from metasense.trainer.data.datasets import Datasets
    from metasense.trainer.evaluation.tables import Table

_SERVING_FLAGS = ("store", "model", "wordnet", "device", "encoder", "precision", "threads")


def _print(tables: "dict[str, Table]", flags: argparse.Namespace) -> None:
    from metasense.trainer.evaluation.tables import report

    print(json.dumps(tables) if flags.json else report(tables))


def _evaluate(flags: argparse.Namespace) -> None:
    from metasense.app.cli.local_client import LocalClient
    from metasense.app.engine.model import Model
    from metasense.trainer.data.datasets import Datasets
    from metasense.trainer.evaluation.client import Client, HttpClient, WithoutModernSenses
    from metasense.trainer.evaluation.labelled import labelled_scores
    from metasense.trainer.evaluation.suite import evaluate, evaluate_language, evaluate_treebank

    client: Client
    if flags.url:
        client = HttpClient(flags.url, flags.api_key)
    else:
        client = LocalClient(Model(model_options(flags)))
    if flags.examples:
        asked = {name: value for name, value in keywords(flags).items() if value is not None}
        tables = labelled_scores(client, flags.examples, asked, flags.encoding)
    elif flags.treebank:
        tables = evaluate_treebank(client, flags.treebank, flags.wordnet)
    elif flags.lang and flags.lang.lower() not in ("en", "eng"):
        tables = evaluate_language(client, flags.lang, Datasets(flags.data))
    else:
        client = client if flags.modern else WithoutModernSenses(client)
        tables = evaluate(client, Datasets(flags.data), flags.wordnet, development=flags.dev)
    _print(tables, flags)


def _bench_teaching(
    flags: argparse.Namespace, datasets: "Datasets", wordnet: Path, device: str
) -> "dict[str, Table]":
    from metasense.app.cli.local_client import LocalClient
    from metasense.app.engine.model import Model
    from metasense.app.engine.options import store_of
    from metasense.trainer.benchmarks.teaching import bench_teaching

    def client_of(store: Path) -> LocalClient:
        return LocalClient(Model(replace(model_options(flags), store=store)))

    return bench_teaching(datasets, store_of(flags.store, None), wordnet, device, client_of)


def _bench_cuda(flags: argparse.Namespace, datasets: "Datasets", card: str) -> "dict[str, Table]":
    from metasense.app.cli.local_client import LocalClient
    from metasense.app.engine.model import Model
    from metasense.app.engine.options import store_of
    from metasense.trainer.benchmarks.cuda import bench_cuda

    def client_of(name: str, device: str) -> LocalClient:
        options = replace(model_options(flags), store=store_of(None, name), model=name)
        return LocalClient(Model(replace(options, device=device)))

    return bench_cuda(datasets, client_of, card, [flags.model] if flags.model else [])


def _bench(flags: argparse.Namespace) -> None:
    passed_on = [f"--{name}={value}" for name in _SERVING_FLAGS if (value := getattr(flags, name))]
    require_training_extra("Running the baselines")
    from metasense.store.encoder.machine import choose_device
    from metasense.store.senses.wordnet_finder import find_wordnet
    from metasense.trainer.data.datasets import Datasets

    device, datasets, store = choose_device(flags.device), Datasets(flags.data), store_path(flags)
    if flags.suite == "merging":
        from metasense.trainer.benchmarks.merging import bench_merging

        return _print(bench_merging(device), flags)
    if flags.suite == "cuda":
        return _print(_bench_cuda(flags, datasets, choose_device("cuda")), flags)
    if flags.suite == "awkward":
        from metasense.trainer.benchmarks.awkward_texts import bench_awkward_texts

        return _print(bench_awkward_texts(datasets, passed_on), flags)
    wordnet = find_wordnet(flags.wordnet, princeton_offsets=True)
    if flags.suite == "glossary":
        from metasense.trainer.benchmarks.definitions_only import bench_definitions_only

        return _print(bench_definitions_only(datasets, store, wordnet, device), flags)
    if flags.suite == "teaching":
        return _print(_bench_teaching(flags, datasets, wordnet, device), flags)
    from metasense.trainer.benchmarks.serving import bench_serving

    tables = bench_serving(
        datasets, store, wordnet, device, passed_on, flags.sentences, flags.pywsd
    )
    return _print(tables, flags)


def add_commands(command: NewCommand) -> None:
    evaluate = command("evaluate", "Score a store on the five WSD test sets, ALL and WiC.")
    evaluate.set_defaults(run=_evaluate)
    evaluate.flag("url", "score the service that runs here instead")
    evaluate.flag("api-key", "that service's bearer key", metavar="KEY")
    evaluate.flag("dev", "use SemEval-2007 and WiC dev only", action="store_true")
    evaluate.flag(
        "examples", "score your own labelled sentences instead", type=Path, metavar="FILE"
    )
    evaluate.flag(
        "treebank", "score raw text against a CoNLL-U file instead", type=Path, metavar="FILE"
    )
    add_encoding_flag(evaluate, "--examples")
    evaluate.flag("lang", "score this language instead", metavar="CODE")
    add_modern_flag(evaluate)

    bench = command("bench", "Measure speed and memory beside the baselines.")
    bench.set_defaults(run=_bench)
    bench.flag(
        "suite",
        "what to measure",
        choices=["serving", "awkward", "merging", "glossary", "teaching", "cuda"],
        default="serving",
    )
    bench.flag("sentences", "how many of ALL's to time", type=count, default=200, metavar="N")
    bench.flag("pywsd", "the Python of an environment that has pywsd", type=Path, metavar="FILE")

    for parser in (evaluate, bench):
        parser.flag("json", "print JSON", action="store_true")
        add_data_flag(parser)
        add_model_flags(parser)
