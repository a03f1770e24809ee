"""The `metasense` command. Heavy modules load only in the subcommand that needs them."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from metasense.app.cli import (
    corpus_bench,
    measuring,
    queries,
    serving,
    tagged_corpora,
    tagging,
    training,
)
from metasense.app.cli.arguments import Parser, printable
from metasense.store.errors import NO_ROOM, MetaSenseError


def _parser() -> Parser:
    parser = Parser(
        prog="metasense",
        description="WordNet senses for raw text.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="commands for measuring:",
    )
    parser.add_argument("--version", action="version", version=f"metasense {version('metasense')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def everyday(name: str, summary: str) -> Parser:
        return commands.add_parser(name, help=summary, description=summary)

    def for_measuring(name: str, summary: str) -> Parser:
        parser.epilog = f"{parser.epilog}\n    {name:14}{summary}"
        return commands.add_parser(name, description=summary)

    for group in (serving, queries, tagging, tagged_corpora, training):
        group.add_commands(everyday)
    training.add_comparing(for_measuring)
    for group in (measuring, corpus_bench):
        group.add_commands(for_measuring)
    return parser


def _drop_output() -> None:
    """Python would otherwise fail again on what is unwritten, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("metasense").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # The hub's client logs every retry; our own error says what matters, once.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():  # A progress bar would fill a log with half lines.
        os.environ.setdefault("TQDM_DISABLE", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        options = _parser().parse_args(arguments)
        if hasattr(options, "precision") and not hasattr(options, "suite"):
            # The encoder's threads fill the cores; NumPy's and FAISS's own would spin against them.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        options.run(options)
        sys.stdout.flush()
    except MetaSenseError as error:
        print(f"metasense: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _drop_output()
        return 141
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        _drop_output()
        message = f"Cannot write the output ({error.strerror}). Make room, and run again."
        print(f"metasense: {message}", file=sys.stderr)
        return 1
    finally:
        gc.enable()
    return 0
