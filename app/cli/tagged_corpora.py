"""`metasense find` and `metasense count`."""

import argparse
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from metasense.app.cli.arguments import (
    NewCommand,
    add_encoding_flag,
    add_store_flag,
    printable,
    store_path,
)
from metasense.store.errors import InputError
from metasense.store.io.files import check_apart

if TYPE_CHECKING:
    from metasense.app.batch.tagged import Occurrence

logger = logging.getLogger("metasense")


def _occurrences(flags: argparse.Namespace) -> Iterator["Occurrence"]:
    from metasense.app.batch.corpus import find_sources
    from metasense.app.batch.tagged import read_occurrences

    if not 0 <= flags.min_confidence <= 1:
        raise InputError(f"--min-confidence must be from 0 to 1, not {flags.min_confidence}.")
    sources = find_sources(flags.tagged, flags.format, encoding=flags.encoding)
    check_apart(None, (source.file for source in sources))
    return (use for use in read_occurrences(sources) if use.confidence >= flags.min_confidence)


def _print_row(*cells: str) -> None:
    from metasense.app.batch.word_rows import as_text_cell

    print(*(as_text_cell(printable(cell)) for cell in cells), sep="\t")


def _wanted_keys(flags: argparse.Namespace) -> set[str]:
    from metasense.app.batch.questions import hyponym_keys, synonym_keys
    from metasense.store.format.storage import read_store

    inventory = read_store(store_path(flags)).space.inventory
    row = inventory.resolve(flags.key)
    keys = synonym_keys(inventory, row) if flags.synonyms else {inventory.keys[row]}
    return keys | hyponym_keys(inventory.keys[row], flags.wordnet) if flags.hyponyms else keys


def _find(flags: argparse.Namespace) -> None:
    uses, keys, last = _occurrences(flags), _wanted_keys(flags), None
    for use in uses:
        if use.key in keys:
            left, word, right = use.in_context()
            passage = use.source, use.id, left + word + right
            if flags.json:
                found = {"source": use.source, "id": use.id, "fields": use.fields}
                found |= {"left": left, "word": word, "right": right, "key": use.key}
                print(json.dumps(found | {"confidence": use.confidence}))
            elif passage != last:
                _print_row(*passage)
            last = passage
    if last is None:
        logger.info("No passage uses that sense.")


def _count(flags: argparse.Namespace) -> None:
    from metasense.app.batch.questions import count_by, count_headings

    headings = count_headings(flags.by)
    counts = count_by(_occurrences(flags), headings)
    if not flags.json:
        _print_row(*headings, "count")
    for values, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])):
        if flags.json:
            print(json.dumps({**dict(zip(headings, values, strict=True)), "count": count}))
        else:
            _print_row(*values, str(count))


def add_commands(command: NewCommand) -> None:
    find = command("find", "Print the passages of a tagged corpus that use a sense.")
    find.set_defaults(run=_find)
    find.add_argument("key", help="a sense key, or a name such as bank.n.01")
    find.flag("synonyms", "also the other senses of its synset", action="store_true")
    find.flag("hyponyms", "also every kind and instance of it", action="store_true")
    find.flag("wordnet", "a WordNet 3.0 folder", type=Path, metavar="FOLDER")
    add_store_flag(find)

    count = command("count", "Count the senses of a tagged corpus.")
    count.set_defaults(run=_count)
    count.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="WHAT",
        help="sense (the default), lemma, supersense, source, id or a field; may be repeated",
    )

    for parser in (find, count):
        parser.add_argument(
            "tagged", help="what `tag` wrote: a file, a folder, or - for standard input"
        )
        formats = ["jsonl", "parquet", "csv", "conllu"]
        parser.flag("format", "of that file (default: by its suffix)", choices=formats)
        parser.flag(
            "min-confidence", "leave out senses below this", type=float, default=0.0, metavar="P"
        )
        add_encoding_flag(parser, "that file")
        parser.flag("json", "print JSON lines", action="store_true")
