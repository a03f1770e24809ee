"""`metasense tag`."""

import argparse
from pathlib import Path

from metasense.app.cli.arguments import NewCommand, add_model_flags, count, model_options
from metasense.store.errors import InputError, require_extra


def _tag(flags: argparse.Namespace) -> None:
    from metasense.app.batch.job import Engine, Job, local_engine, tag
    from metasense.app.batch.records import read_records

    engine: Engine = local_engine
    if flags.engine == "ray":
        require_extra("ray", "--engine ray", "ray")
        from metasense.app.batch.ray_engine import ray_engine

        engine = ray_engine
    out = None if flags.out == "-" else Path(flags.out)
    if out and out.resolve() == Path(flags.input).resolve():
        raise InputError(f"{out} is the input too, which would be lost. Choose another --out.")
    job = Job(model_options(flags), flags.top_k, flags.min_confidence)
    tag(job, engine, read_records(flags.input, flags.format), out)


def add_commands(command: NewCommand) -> None:
    tag = command("tag", "Tag a corpus. After a kill, the same command goes on where it was.")
    tag.set_defaults(run=_tag)
    tag.add_argument(
        "input", help="text, JSON lines, CSV, Parquet or Raganato XML; - for standard input"
    )
    tag.flag(
        "out",
        "a .jsonl, .parquet or .key.txt file, or - for standard output",
        default="-",
        metavar="FILE",
    )
    formats = ["text", "jsonl", "csv", "parquet", "xml"]
    tag.flag("format", "of the input (default: by its suffix)", choices=formats)
    tag.flag("engine", "where the work runs", choices=["local", "ray"], default="local")
    tag.flag("top-k", "senses for each word", type=count, default=3, metavar="N")
    tag.flag("min-confidence", "give no sense below this", type=float, default=0.0, metavar="P")
    add_model_flags(tag)
