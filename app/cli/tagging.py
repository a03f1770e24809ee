"""`metasense tag`."""

import argparse
import logging
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from metasense.app.cli.arguments import (
    NewCommand,
    add_encoding_flag,
    add_model_flags,
    add_ranking_flags,
    add_sense_flags,
    count,
    keywords,
    model_options,
)
from metasense.store.errors import require_extra
from metasense.store.io.files import check_apart, files_in
from metasense.store.io.text_files import EncodingError

logger = logging.getLogger("metasense")


def _tag(flags: argparse.Namespace) -> None:
    from metasense.app.batch.corpus import find_sources, read_records
    from metasense.app.batch.job import Job, JobEngine, tag
    from metasense.app.batch.journal import side_files
    from metasense.app.batch.local_engine import local_engine
    from metasense.store.pipeline.request import Question

    options = model_options(flags)
    engine: JobEngine = local_engine
    if flags.engine == "ray" and os.environ.get("RAY_ADDRESS", "") in ("", "local"):
        # A new cluster asks the cloud providers' metadata addresses, and Ray has no switch for it.
        logger.info("RAY_ADDRESS names no cluster, so the job runs on this machine's cores.")
    elif flags.engine == "ray":
        require_extra("ray", "--engine ray", "ray")
        from metasense.app.batch.ray_engine import ray_engine

        # This process only checks the job, and the workers use GPUs only when they are asked to.
        engine = partial(ray_engine, on_gpus=options.device == "cuda")
        options = replace(options, device="cpu")
    out = None if flags.out == "-" else Path(flags.out)
    sources = find_sources(flags.input, flags.format, flags.unit, flags.encoding)
    inputs = [*(source.file for source in sources), options.store, *files_in(options.encoder)]
    for written in [out, *side_files(out)] if out else [None]:
        check_apart(written, inputs)
    question = Question(strict=False, **keywords(flags, "top_k", "min_confidence", "prior"))
    undecoded: list[EncodingError] = []
    tag(Job(options, question), engine, read_records(sources, undecoded), out)
    if undecoded:
        raise EncodingError(f"{undecoded[0]} The folder's other files are tagged.")


def add_commands(command: NewCommand) -> None:
    tag = command("tag", "Tag a corpus. After a kill, the same command goes on where it was.")
    tag.set_defaults(run=_tag)
    tag.add_argument(
        "input",
        help="text, HTML, Markdown, subtitles, JSON, CSV, Parquet, CoNLL-U or Raganato XML; "
        "a folder of them; or - for standard input",
    )
    tag.flag(
        "out",
        "a .jsonl, .parquet, .csv, .conllu or .key.txt file, or - for standard output",
        default="-",
        metavar="FILE",
    )
    formats = ["text", "html", "markdown", "srt", "vtt", "jsonl", "csv", "parquet", "conllu", "xml"]
    tag.flag("format", "of the input (default: by its suffix)", choices=formats)
    units = ["line", "paragraph", "file"]
    explanation = "what a record of text is (default: a line, or a paragraph if it is hard-wrapped)"
    tag.flag("unit", explanation, choices=units)
    add_encoding_flag(tag, "the input")
    tag.flag("engine", "where the work runs", choices=["local", "ray"], default="local")
    tag.flag("top-k", "senses for each word", type=count, default=3, metavar="N")
    add_ranking_flags(tag)
    add_sense_flags(tag)
    add_model_flags(tag)
