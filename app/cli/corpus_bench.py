"""`metasense bench-corpus`. It loads the trainer when it runs."""

import argparse
import json
from pathlib import Path

from metasense.app.cli.arguments import NewCommand, add_data_flag, add_model_flags, count
from metasense.store.errors import InputError

#: Every other flag is passed on to `tag`.
_OWN_FLAGS = ("run", "words", "text", "data", "json")


def _passages(flags: argparse.Namespace) -> list[str]:
    from metasense.store.io.text_files import read_lines
    from metasense.trainer.data.datasets import Datasets

    if flags.text:
        return [line for _, line in read_lines(flags.text)]
    documents = Datasets(flags.data).corpus("semcor").read()
    return [sentence.text for document in documents for sentence in document.sentences()]


def _bench(flags: argparse.Namespace) -> None:
    from metasense.trainer.benchmarks.corpus_job import bench_corpus
    from metasense.trainer.evaluation.tables import report

    if not (passages := _passages(flags)):
        raise InputError(f"{flags.text} holds no text. Give a file with a passage on each line.")
    given = {name: value for name, value in vars(flags).items() if name not in _OWN_FLAGS and value}
    passed_on = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    tables = bench_corpus(passages, flags.words, passed_on)
    print(json.dumps(tables) if flags.json else report(tables))


def add_commands(command: NewCommand) -> None:
    bench = command("bench-corpus", "Measure tag, find and count on a large corpus.")
    bench.set_defaults(run=_bench)
    bench.flag("words", "in the corpus", type=count, default=3_000_000, metavar="N")
    bench.flag("text", "its lines make the corpus (default: SemCor)", type=Path, metavar="FILE")
    bench.flag("json", "print JSON", action="store_true")
    add_data_flag(bench)
    add_model_flags(bench)
