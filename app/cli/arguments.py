"""Flags that several commands share, and their environment variables."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metasense.app.engine.options import Options


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviated flag would break on the day that a second flag starts the same way.
        super().__init__(allow_abbrev=False, **settings)

    def flag(self, name: str, explanation: str, **settings: Any) -> None:
        """Add `--name`, which the variable METASENSE_NAME can also set."""
        variable = "METASENSE_" + name.upper().replace("-", "_")
        if settings.get("default") is not None:
            explanation += f" (default: {settings['default']})"
        if choices := settings.pop("choices", None):
            settings |= {"type": _one_of(choices), "metavar": "|".join(choices)}
        if value := os.environ.get(variable):
            switch = settings.get("action") in ("store_true", argparse.BooleanOptionalAction)
            settings |= {"default": value.lower() in {"1", "true", "yes"} if switch else value}
            settings.pop("required", None)
        self.add_argument(f"--{name}", help=explanation, **settings)


NewCommand = Callable[[str, str], Parser]


def _one_of(choices: list[str]) -> Callable[[str], str]:
    def check(value: str) -> str:
        if value.lower() not in choices:
            raise argparse.ArgumentTypeError(f"{value!r} is not one of {', '.join(choices)}")
        return value.lower()

    return check


def count(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number from 1 up")
    return int(value)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(
            f"{name!r} is not a text encoding, such as utf-8, cp1252 or utf-16"
        ) from None
    return name


def printable(text: str) -> str:
    """Keep a text on one line, and its control characters away from the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def add_encoding_flag(parser: Parser, subject: str) -> None:
    explanation = f"of {subject}, such as cp1252 or utf-16"
    parser.flag("encoding", explanation, type=_encoding, default="utf-8", metavar="NAME")


def add_store_flag(parser: Parser) -> None:
    parser.flag("store", "an .h5 store (default: the bundled model)", type=Path, metavar="FILE")


def add_model_flag(parser: Parser) -> None:
    explanation = "fast needs no download, and large is the most accurate (default: base)"
    parser.flag("model", explanation, type=str.lower, metavar="NAME")


def add_data_flag(parser: Parser) -> None:
    explanation = "holds SemCor, the WSD sets and WiC (default: download them)"
    parser.flag("data", explanation, type=Path, metavar="FOLDER")


def add_machine_flags(parser: Parser) -> None:
    parser.flag("wordnet", "a WordNet 3.0 folder", type=Path, metavar="FOLDER")
    parser.flag("device", "where the encoder runs", choices=["auto", "cpu", "cuda"], default="auto")


def add_model_flags(parser: Parser) -> None:
    add_store_flag(parser)
    add_model_flag(parser)
    add_machine_flags(parser)
    parser.flag("languages", "holds other languages' wordnets", type=Path, metavar="FOLDER")
    parser.flag("encoder", "a folder that holds the store's encoder", metavar="FOLDER")
    parser.flag(
        "precision",
        "of the encoder; int8 means float16 on CUDA",
        choices=["int8", "float32"],
        default="int8",
    )
    add_threads_flag(parser)


def add_threads_flag(parser: Parser) -> None:
    parser.flag("threads", "cores to use (default: all)", type=count, metavar="N")


def add_modern_flag(parser: Parser) -> None:
    explanation = "include the senses that are newer than WordNet 3.0"
    parser.flag("modern", explanation, action=argparse.BooleanOptionalAction, default=True)


def add_sense_flags(parser: Parser, *, lang: bool = True) -> None:
    add_modern_flag(parser)
    parser.flag("translate", "give each sense's words in this language", metavar="CODE")
    if lang:
        parser.flag("lang", "the text's language, such as it (default: English)", metavar="CODE")
        explanation = "a field's name or a title, read with the text and not answered"
        parser.flag("context", explanation, metavar="TEXT")


def add_ranking_flags(parser: Parser) -> None:
    parser.flag("min-confidence", "give no sense below this", type=float, default=0.0, metavar="P")
    explanation = "below 1, common senses are favoured less"
    parser.flag("prior", explanation, type=float, default=1.0, metavar="0..1")


def keywords(flags: argparse.Namespace, *names: str) -> dict[str, Any]:
    """These flags, and the command's sense flags, as the library's arguments."""
    shared = (name for name in ("modern", "lang", "translate", "context") if hasattr(flags, name))
    return {name: getattr(flags, name) for name in (*names, *shared)}


def store_path(flags: argparse.Namespace) -> Path:
    from metasense.app.engine.options import store_of

    return store_of(flags.store, getattr(flags, "model", None))


def model_options(flags: argparse.Namespace) -> "Options":
    from metasense.app.engine.options import Options

    return Options(
        store_path(flags),
        flags.wordnet,
        flags.encoder,
        flags.precision,
        flags.device,
        flags.threads,
        flags.model,
        flags.languages,
    )
