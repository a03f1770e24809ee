"""The commands that make and export stores. They load the trainer when they run."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metasense.app.cli.arguments import (
    NewCommand,
    Parser,
    add_data_flag,
    add_encoding_flag,
    add_machine_flags,
    add_model_flag,
    add_modern_flag,
    add_store_flag,
    add_threads_flag,
    count,
    store_path,
)
from metasense.store.encoder.machine import choose_device, keep_to_cores
from metasense.store.errors import InputError, require_training_extra
from metasense.store.io.files import check_apart, check_writable, files_in

if TYPE_CHECKING:
    from metasense.store.format.contents import Store
    from metasense.trainer.recipe import ReaderRecipe, Recipe

logger = logging.getLogger("metasense")
_SOURCE_FLAGS = ("source", "key_map", "method", "width", "steps", "corpus", "encoder")


def _source(written: str, flags: argparse.Namespace, number: int) -> dict[str, Any]:
    path, _, member = written.partition("::")
    name = Path(member or path).name
    repeated = sum(Path(other.split("::")[-1]).name == name for other in flags.source) > 1
    table = {
        "path": path,
        "name": f"{name}-{number}" if repeated else name,
        "member": member or None,
    }
    return table | ({"key_map": flags.key_map} if flags.key_map else {})


def _recipe(flags: argparse.Namespace) -> "Recipe | ReaderRecipe":
    from metasense.trainer.recipe import PAPER_READING, checked_recipe, read_recipe

    if flags.recipe:
        if extra := [name for name in _SOURCE_FLAGS if getattr(flags, name)]:
            raise InputError(
                f"--{extra[0].replace('_', '-')} does not go with a recipe. Set it in the recipe."
            )
        return read_recipe(flags.recipe)
    if not flags.source:
        raise InputError(
            "Nothing to train from. Give a recipe, such as `default`, or --source FILE."
        )
    if flags.encoder and not flags.corpus:
        raise InputError(
            "An encoder is fitted on a corpus. Add --corpus semcor, or drop --encoder."
        )
    method = {"name": flags.method or "npms", "width": flags.width, "steps": flags.steps}
    values = {
        "sources": [
            _source(written, flags, number) for number, written in enumerate(flags.source, 1)
        ],
        "method": method | {"context_loss": "cosine", "alpha": 0.5},
        "encoder": PAPER_READING | ({"name": flags.encoder} if flags.encoder else {}),
        "corpus": {"name": flags.corpus} if flags.corpus else None,
    }
    return checked_recipe(values, "The command line")


def _teach(flags: argparse.Namespace) -> "Store":
    from metasense.store.format.storage import open_store, read_store, write_store
    from metasense.store.io.lmf import is_lmf
    from metasense.store.senses.bundled import BUNDLED
    from metasense.trainer.glossary.dictionary_store import dictionary_store
    from metasense.trainer.glossary.teaching import glossary_store

    if extra := [name for name in ("recipe", *_SOURCE_FLAGS) if getattr(flags, name)]:
        given = "a recipe" if extra[0] == "recipe" else f"--{extra[0].replace('_', '-')}"
        raise InputError(f"--glossary does not go with {given}. Drop one of them.")
    check_apart(flags.out, [flags.glossary, *files_in(flags.wordnet), *BUNDLED.iterdir()])
    check_writable(flags.out)
    path = store_path(flags)
    base = open_store(path, flags.model)
    if is_lmf(flags.glossary):
        if flags.with_wordnet:
            raise InputError("A WN-LMF file takes the place of WordNet 3.0. Drop --with-wordnet.")
        check_apart(flags.out, [path])
        store = dictionary_store(flags.glossary, base, choose_device(flags.device))
        write_store(store, flags.out)
        return store
    # A store that was taught before, or that is about to be replaced, keeps all that it has.
    adds = "glossary" in base.space.about or (flags.out.exists() and flags.out.samefile(path))
    if adds and flags.model:
        base = replace(base, readers={**read_store(path).readers, **base.readers})
    device, with_base = choose_device(flags.device), adds or flags.with_wordnet
    store = glossary_store(
        flags.glossary, base, device, with_base=with_base, encoding=flags.encoding
    )
    write_store(store, flags.out)
    return store


def _by_recipe(flags: argparse.Namespace) -> "Store":
    require_training_extra("Training")
    from metasense.trainer.recipe import Recipe

    recipe = _recipe(flags)
    if flags.reader_only and isinstance(recipe, Recipe):
        raise InputError("--reader-only needs a recipe with a [reader] table. Drop the flag.")
    from metasense.trainer.data.loading import Places
    from metasense.trainer.training.by_recipe import train, train_reader

    places, device = Places(flags.data, flags.wordnet, flags.docs), choose_device(flags.device)
    if isinstance(recipe, Recipe):
        return train(recipe, places, device, flags.out)
    return train_reader(recipe, places, device, flags.out, with_space=not flags.reader_only)


def _train(flags: argparse.Namespace) -> None:
    keep_to_cores(flags.threads)
    space = (_teach if flags.glossary else _by_recipe)(flags).space
    logger.info("Wrote %s: %d senses, %d wide", flags.out, space.covered.sum(), space.vectors.width)


def _export(flags: argparse.Namespace) -> None:
    from metasense.store.format.modern import with_modern_senses
    from metasense.store.format.storage import read_store
    from metasense.trainer.vector_files.export import export

    check_apart(flags.out, [flags.store])
    check_writable(flags.out)
    store = read_store(store_path(flags))
    space = (with_modern_senses(store) if flags.modern else store).space
    logger.info("Wrote %d vectors to %s", export(space, flags.out), flags.out)


def _compare(flags: argparse.Namespace) -> None:
    keep_to_cores(flags.threads)
    require_training_extra("Comparing")
    recipe = _recipe(flags)
    from metasense.trainer.comparison.report import compare
    from metasense.trainer.data.loading import Places
    from metasense.trainer.recipe import Recipe

    recipe = recipe if isinstance(recipe, Recipe) else recipe.for_merging()
    print(
        compare(recipe, Places(flags.data, flags.wordnet), choose_device(flags.device), flags.out)
    )


def _add_recipe_flags(parser: Parser) -> None:
    parser.add_argument(
        "recipe", nargs="?", help="a TOML file, or a packaged recipe such as `default`"
    )
    # These describe one run, so a variable that is set for serving must not reach them.
    add = parser.add_argument
    add(
        "--source", action="append", metavar="FILE[::MEMBER]", help="sense vectors; may be repeated"
    )
    add("--key-map", metavar="FILE", help="lines of id and sense key, as DeConf has")
    add("--method", metavar="NAME", help="npms (default), avg, conc, svd or aeme")
    add("--width", type=count, metavar="N", help="of the result (default: the widest source's)")
    add("--steps", type=count, metavar="N", help="of training (default: until the loss settles)")
    add("--corpus", metavar="NAME", help="semcor, or a NAME.data.xml; without it, neighbours only")
    add("--encoder", metavar="NAME", help="the one that the sources were made with")
    add_machine_flags(parser)
    add_threads_flag(parser)
    add_data_flag(parser)


def add_commands(command: NewCommand) -> None:
    train = command("train", "Make a store from a recipe, from vector files or from a glossary.")
    train.set_defaults(run=_train)
    _add_recipe_flags(train)
    train.flag("out", "the store to write", type=Path, default="metasense.h5", metavar="FILE")
    train.flag(
        "glossary",
        "your own senses as CSV or JSON, or a wordnet as WN-LMF",
        type=Path,
        metavar="FILE",
    )
    explanation = "where Debian's packages put the manuals that the labelled uses stand in"
    train.flag("docs", explanation, type=Path, default="/usr/share/doc", metavar="FOLDER")
    add_encoding_flag(train, "the glossary")
    train.flag("with-wordnet", "add the glossary to WordNet's senses", action="store_true")
    train.flag("reader-only", "leave the bundled sense space out of the file", action="store_true")
    add_store_flag(train)
    add_model_flag(train)

    export = command("export", "Write a store's vectors as .npz, or word2vec .txt or .bin.")
    export.set_defaults(run=_export)
    add_store_flag(export)
    add_modern_flag(export)
    export.flag("out", "the file to write", type=Path, required=True, metavar="FILE")


def add_comparing(command: NewCommand) -> None:
    compare = command("compare", "Make the paper's tables and a bias report for some sources.")
    compare.set_defaults(run=_compare)
    _add_recipe_flags(compare)
    compare.flag("out", "the folder to write", type=Path, default="comparison", metavar="FOLDER")
