"""`metasense tag`."""

import argparse
from pathlib import Path

from metasense.app.cli.arguments import (
    NewCommand,
    add_model_flags,
    add_ranking_flags,
    add_sense_flags,
    count,
    keywords,
    model_options,
)
from metasense.store.errors import require_extra


def _tag(flags: argparse.Namespace) -> None:
    from metasense.app.batch.corpus import check_apart, find_sources, read_records
    from metasense.app.batch.job import Engine, Job, tag
    from metasense.app.batch.local_engine import local_engine

    engine: Engine = local_engine
    if flags.engine == "ray":
        require_extra("ray", "--engine ray", "ray")
        from metasense.app.batch.ray_engine import ray_engine

        engine = ray_engine
    out = None if flags.out == "-" else Path(flags.out)
    sources = find_sources(flags.input, flags.format, flags.unit)
    check_apart(sources, out)
    request = keywords(flags, "top_k", "min_confidence", "prior") | {"strict": False}
    tag(Job(model_options(flags), request), engine, read_records(sources), out)


def add_commands(command: NewCommand) -> None:
    tag = command("tag", "Tag a corpus. After a kill, the same command goes on where it was.")
    tag.set_defaults(run=_tag)
    tag.add_argument(
        "input",
        help="text, JSON lines, CSV, Parquet, CoNLL-U or Raganato XML; a folder of them; "
        "or - for standard input",
    )
    tag.flag(
        "out",
        "a .jsonl, .parquet, .csv, .conllu or .key.txt file, or - for standard output",
        default="-",
        metavar="FILE",
    )
    formats = ["text", "jsonl", "csv", "parquet", "conllu", "xml"]
    tag.flag("format", "of the input (default: by its suffix)", choices=formats)
    units = ["line", "paragraph", "file"]
    tag.flag("unit", "what a record of plain text is (default: line)", choices=units)
    tag.flag("engine", "where the work runs", choices=["local", "ray"], default="local")
    tag.flag("top-k", "senses for each word", type=count, default=3, metavar="N")
    add_ranking_flags(tag)
    add_sense_flags(tag)
    add_model_flags(tag)
