"""`metasense find` and `metasense count`."""

import argparse
import csv
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from metasense.app.cli.arguments import (
    NewCommand,
    add_encoding_flag,
    add_store_flag,
    printable,
    store_path,
)
from metasense.store.errors import InputError, UnknownSenseError
from metasense.store.io.files import check_apart

if TYPE_CHECKING:
    from metasense.app.batch.tagged import Occurrence
    from metasense.app.engine.model import Model

logger = logging.getLogger("metasense")
_REASONS = "not_in_inventory wrong_pos name function_word low_confidence no_sense_fits".split()


def _occurrences(flags: argparse.Namespace) -> Iterator["Occurrence"]:
    from metasense.app.batch.corpus import find_sources
    from metasense.app.batch.tagged import read_occurrences

    least, most = flags.min_confidence, flags.max_confidence
    for name, share in (("min", least), ("max", most)):
        if share is not None and not 0 <= share <= 1:
            raise InputError(f"--{name}-confidence must be from 0 to 1, not {share}.")
    sources = find_sources(flags.tagged, flags.format, encoding=flags.encoding)
    check_apart(None, (source.file for source in sources))
    by_reason = "reason_code" in getattr(flags, "by", ())

    def is_wanted(use: "Occurrence") -> bool:
        if not use.key:
            return use.reason_code == flags.reason if flags.reason else by_reason
        if most is None:
            return not flags.reason and least <= use.confidence
        return bool(least <= use.confidence <= most)

    return filter(is_wanted, read_occurrences(sources))


def _print_row(*cells: str) -> None:
    from metasense.app.batch.word_rows import as_text_cell

    print(*(as_text_cell(printable(cell)) for cell in cells), sep="\t")


def _wanted_keys(flags: argparse.Namespace) -> set[str] | None:
    """Return the keys that `find` looks for, or None if it was given a lemma or nothing."""
    from metasense.app.batch.questions import synonym_keys
    from metasense.app.engine.catalogue import Catalogue
    from metasense.store.format.modern import with_modern_senses
    from metasense.store.format.storage import read_store
    from metasense.store.senses.inventory import as_lemma

    takes_any = flags.meaning or flags.reason or flags.max_confidence is not None
    if flags.key is None:
        if takes_any:
            return None
        raise InputError(
            "Name a sense before the tagged file, or give --meaning, --reason or --max-confidence."
        )
    space = with_modern_senses(read_store(store_path(flags))).space
    inventory = space.inventory
    if takes_any and (flags.reason or as_lemma(flags.key) in inventory.lemma_to_rows):
        return None
    try:
        row = inventory.resolve(flags.key)
    except UnknownSenseError:
        if takes_any and not re.search(r"[%:]|\.[nvasr]\.\d", flags.key):
            return None
        raise
    keys = synonym_keys(inventory, row) if flags.synonyms else {inventory.keys[row]}
    keys |= Catalogue(space, flags.wordnet).hyponym_keys(row) if flags.hyponyms else set()
    meanings = inventory.meaning_rows[[inventory.key_to_row[key] for key in keys]].tolist()
    return keys | {inventory.keys[row] for row in meanings if flags.meaning}


def _find(flags: argparse.Namespace) -> None:
    from metasense.store.senses.inventory import as_lemma

    if flags.tagged is None:
        flags.key, flags.tagged = None, flags.key
    uses, keys, last = _occurrences(flags), _wanted_keys(flags), None
    if keys is None:
        lemma = flags.key and as_lemma(flags.key)
        uses = (use for use in uses if lemma in (None, as_lemma(use.lemma)))
        if flags.meaning:
            return _print_counts(flags, uses, [], details=True)
    for use in uses:
        if keys is None or use.key in keys or (flags.meaning and use.meaning in keys):
            left, word, right = use.in_context()
            passage = use.source, use.id, left + word + right
            if flags.json:
                found: dict[str, object] = {
                    "source": use.source,
                    "id": use.id,
                    "fields": use.fields,
                }
                found |= {"left": left, "word": word, "right": right, "key": use.key or None}
                found |= {"reason_code": use.reason_code} if use.reason_code else {}
                print(json.dumps(found | {"confidence": use.confidence}))
            elif passage != last:
                _print_row(*passage)
            last = passage
    if last is None:
        logger.info("No passage has such a word.")
    return None


def _details(use: "Occurrence", model: Callable[[], "Model"]) -> dict[str, object]:
    """The store is opened only for a file that holds no definitions, as CoNLL-U does not."""
    definition = use.details.get("definition")
    if use.key and not definition:
        with suppress(UnknownSenseError):
            definition = model().sense(use.key).definition
    translations = use.details.get("translations") or []
    return {"definition": definition, "translations": translations, "sentence": use.text}


def _print_counts(
    flags: argparse.Namespace, uses: Iterator["Occurrence"], by: list[str], *, details: bool
) -> None:
    from metasense.app.batch.questions import count_by, count_headings
    from metasense.app.batch.word_rows import as_text_cell

    @cache
    def model() -> "Model":
        from metasense.app.engine.model import Model
        from metasense.app.engine.options import Options

        return Model(Options(store_path(flags), flags.wordnet))

    headings = count_headings(by, details=details)
    tallies = count_by(uses, headings, details=details)
    if not flags.json:
        _print_row(*headings, "count", *(["definition", "translations", "sentence"] * details))
    # A sentence may open with a quotation mark, which spreadsheets read rightly only when quoted.
    table = csv.writer(sys.stdout, "excel-tab", lineterminator="\n")
    for values, count, surest in tallies:
        row = {**dict(zip(headings, values, strict=True)), "count": count}
        more = _details(surest, model) if surest else {}
        if flags.json:
            print(json.dumps(row | more))
        elif details:
            cells = (
                *values,
                count,
                *(", ".join(v) if isinstance(v, list) else v for v in more.values()),
            )
            table.writerow(as_text_cell(printable(str(cell or ""))) for cell in cells)
        else:
            _print_row(*values, str(count))


def _count(flags: argparse.Namespace) -> None:
    _print_counts(flags, _occurrences(flags), flags.by, details=flags.details)


def add_commands(command: NewCommand) -> None:
    find = command("find", "Print the passages of a tagged corpus that use a sense.")
    find.set_defaults(run=_find)
    find.add_argument(
        "key",
        metavar="[key]",
        help="a sense key or a name such as bank.n.01; or a lemma, with the flags below",
    )
    explanation = "the sense's whole meaning; with a lemma or no key, a row for each meaning"
    find.flag("meaning", explanation, action="store_true")
    find.flag("synonyms", "also the other senses of its synset", action="store_true")
    find.flag("hyponyms", "also every kind and instance of it", action="store_true")

    count = command("count", "Count the senses of a tagged corpus.")
    count.set_defaults(run=_count)
    count.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="WHAT",
        help="sense (default), meaning, lemma, supersense, reason_code, source, id or a field; "
        "may be repeated",
    )
    explanation = "add each row's lemma, definition, translations and surest sentence"
    count.flag("details", explanation, action="store_true")

    for parser in (find, count):
        tagged = parser.add_argument(
            "tagged", help="what `tag` wrote: a file, a folder, or - for standard input"
        )
        # With nargs="?" for the key, argparse would allow no flag between the two.
        tagged.required = parser is count
        formats = ["jsonl", "parquet", "csv", "conllu"]
        parser.flag("format", "of that file (default: by its suffix)", choices=formats)
        parser.flag(
            "min-confidence", "leave out senses below this", type=float, default=0.0, metavar="P"
        )
        parser.flag("max-confidence", "leave out senses above this", type=float, metavar="P")
        parser.flag("reason", "the words that have no sense for this reason", choices=_REASONS)
        parser.flag("wordnet", "a WordNet 3.0 folder", type=Path, metavar="FOLDER")
        add_store_flag(parser)
        add_encoding_flag(parser, "that file")
        parser.flag("json", "print JSON lines", action="store_true")
