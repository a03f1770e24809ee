"""The commands that ask one question. With --json they print what the route would answer."""

import argparse
import atexit
import gc
import json
import re
import sys
from typing import TYPE_CHECKING

from metasense.app.cli.arguments import (
    NewCommand,
    add_encoding_flag,
    add_model_flag,
    add_model_flags,
    add_ranking_flags,
    add_sense_flags,
    add_store_flag,
    count,
    keywords,
    model_options,
    printable,
    store_path,
)
from metasense.store.io.text_files import BYTE_ORDER_MARK, decoded_lines

if TYPE_CHECKING:
    from metasense.app.engine.model import Model
    from metasense.app.engine.results import Notice, ScoredSense, Sense, Word

#: Anything less would be printed as 0.00.
_LEAST_SHOWN = 0.005


def _model(flags: argparse.Namespace) -> "Model":
    # Loading makes a million objects, and the process ends before any garbage could matter.
    gc.disable()
    atexit.register(gc.freeze)
    from metasense.app.engine.model import Model

    return Model(model_options(flags))


def _span(value: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+):(\d+)", value)):
        raise argparse.ArgumentTypeError(f"{value!r} is not START:END, such as 16:20")
    return int(match[1]), int(match[2])


def _print_columns(rows: list[list[str]]) -> None:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _gloss(sense: "Sense") -> str:
    gloss = sense.definition or sense.name
    gloss = f"[{', '.join(sense.usage)}] {gloss}" if sense.usage else gloss
    return f"{', '.join(sense.translations)}: {gloss}" if sense.translations else gloss


def _describe(sense: "Sense", score: float) -> list[str]:
    return [sense.key, f"{score:.2f}", _gloss(sense)]


def _word_rows(word: "Word", *, alternatives: bool) -> list[list[str]]:
    """Give a row to each meaning, defined by its likeliest sense."""
    by_meaning: dict[str, ScoredSense] = {}
    for sense in filter(None, [word.sense, *word.alternatives]):
        if sense is word.sense or sense.meaning_confidence >= _LEAST_SHOWN:
            by_meaning.setdefault(sense.meaning, sense)
    rows = [[key, f"{one.meaning_confidence:.2f}", _gloss(one)] for key, one in by_meaning.items()]
    best = rows.pop(0) if word.sense else ["-", "", word.reason or ""]
    others = [["", *row] for row in rows]
    split = len(word.spans) > 1 and word.lemma
    shown = f"{word.text} … {split.rpartition('_')[2]}" if split else word.text
    return [[shown, *best], *(others if alternatives else ())]


def _warn(notices: "list[Notice]") -> None:
    for notice in notices:
        print(f"warning: {printable(notice.message)}", file=sys.stderr)


def _standard_input(encoding: str) -> str:
    """Line ends stay as they are, since offsets count them."""
    lines = decoded_lines(sys.stdin.buffer, "Standard input", encoding, newline="")
    return "".join(lines).removeprefix(BYTE_ORDER_MARK)


def _disambiguate(flags: argparse.Namespace) -> None:
    from metasense.store.pipeline.request import DEFAULT_TOP_K

    words = _model(flags).disambiguate(
        _standard_input(flags.encoding) if flags.text == "-" else flags.text,
        flags.word and [{"word": word, "pos": flags.pos} for word in flags.word],
        top_k=flags.top_k or DEFAULT_TOP_K,
        **keywords(flags, "min_confidence", "prior"),
    )
    _warn(words.warnings)
    if flags.json:
        warnings = [notice.model_dump() for notice in words.warnings]
        print(json.dumps({"words": [word.model_dump() for word in words], "warnings": warnings}))
    else:
        _print_columns(
            [row for word in words for row in _word_rows(word, alternatives=bool(flags.top_k))]
        )


def _wic(flags: argparse.Namespace) -> None:
    asked = keywords(flags, "span1", "span2", "lemma", "pos", "lang2", "word2")
    answer = _model(flags).wic(flags.word, flags.sentence1, flags.sentence2, **asked)
    _warn(answer.warnings)
    if flags.json:
        print(json.dumps(answer.model_dump()))
    else:
        verdict = "same meaning" if answer.same_sense else "different meanings"
        print(f"{verdict} (probability of the same: {answer.probability:.2f})")
        _print_columns(
            [_word_rows(use, alternatives=False)[0] for use in (answer.first, answer.second)]
        )


def _neighbours(flags: argparse.Namespace) -> None:
    model = _model(flags)
    sense = model.sense(flags.key, translate=flags.translate)
    nearest = model.neighbours(
        flags.key, **keywords(flags, "k", "pos", "exclude", "one_per_synset")
    )
    if flags.json:
        print(
            json.dumps(
                {"sense": sense.model_dump(), "neighbours": [n.model_dump() for n in nearest]}
            )
        )
    else:
        _print_columns(
            [_describe(sense, 1), *(_describe(other, other.similarity) for other in nearest)]
        )


def _sense(flags: argparse.Namespace) -> None:
    model = _model(flags)
    sense = model.sense(flags.key, translate=flags.translate)
    related = model.related(flags.key, flags.kind, translate=flags.translate)
    if flags.json:
        print(
            json.dumps({"sense": sense.model_dump(), "related": [r.model_dump() for r in related]})
        )
    else:
        rows = [[sense.supersense or "", sense.key, _gloss(sense)]]
        rows += [["example", "", example] for example in sense.examples]
        _print_columns(rows + [[other.kind, other.key, _gloss(other)] for other in related])


def _inspect(flags: argparse.Namespace) -> None:
    from metasense.app.engine.model import Model
    from metasense.app.engine.options import Options

    print(
        json.dumps(
            Model(Options(store_path(flags), model=flags.model)).describe().model_dump(), indent=2
        )
    )


def add_commands(command: NewCommand) -> None:
    disambiguate = command("disambiguate", "Give the senses of a text's words.")
    disambiguate.add_argument("text", help="the text, or - for standard input")
    disambiguate.add_argument("--word", action="append", help="only this word; may be repeated")
    disambiguate.flag(
        "top-k", "show the meanings of this many senses for each word", type=count, metavar="N"
    )
    add_ranking_flags(disambiguate)
    add_encoding_flag(disambiguate, "standard input")

    wic = command("wic", "Say whether a word means the same in two sentences.")
    for name in ("word", "sentence1", "sentence2"):
        wic.add_argument(name)
    for name in ("span1", "span2"):
        wic.flag(name, "which use, if the word occurs twice", type=_span, metavar="START:END")
    wic.flag("lemma", "the word's lemma, trusted whatever the spans read")
    wic.flag("lang2", "the second sentence's language, if it is another", metavar="CODE")
    wic.flag("word2", "the second sentence's word, if it is another", metavar="WORD")

    neighbours = command("neighbours", "List the senses nearest to one.")
    neighbours.add_argument("key", help="a sense key or a name, such as bank.n.01")
    neighbours.flag("k", "how many", type=count, default=10, metavar="N")
    neighbours.flag("exclude", "leave out the sense's own", choices=["synset", "lemma"])
    neighbours.flag("one-per-synset", "give no two synonyms", action="store_true")

    sense = command("sense", "Show a sense with its examples and the senses related to it.")
    sense.set_defaults(run=_sense)
    sense.add_argument("key", help="a sense key, a name such as bank.n.01, or a synset's id")
    sense.flag("kind", "only this relation, such as hypernym")
    sense.flag("translate", "give each sense's words in this language", metavar="CODE")
    sense.flag("json", "print JSON", action="store_true")
    add_model_flags(sense)

    for parser, run in ((disambiguate, _disambiguate), (wic, _wic), (neighbours, _neighbours)):
        parser.set_defaults(run=run)
        parser.flag("pos", "the part of speech of the word or the neighbours")
        parser.flag("json", "print JSON", action="store_true")
        add_sense_flags(parser, lang=parser is not neighbours)
        add_model_flags(parser)

    inspect = command("inspect", "Check a store, and print as JSON how it was made.")
    inspect.set_defaults(run=_inspect)
    add_store_flag(inspect)
    add_model_flag(inspect)
