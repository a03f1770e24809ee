"""A user's own labelled sentences: how many get their sense, and which do not."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from metasense.store.errors import InputError, ResourceError, UnknownSenseError
from metasense.store.io.tables import Columns
from metasense.store.lang.prose import Offsets
from metasense.trainer.data.rows import read_rows, unmarked
from metasense.trainer.evaluation.client import Client, Json
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table

#: In place of a key: any of WordNet's senses is right, and none of a glossary's or a modern one.
ANY_OLD_SENSE = "wordnet"
_COLUMNS = Columns(
    ("text", "sense"),
    ("word", "start", "end"),
    {"sentence": "text", "example": "text", "examples": "text", "term": "word", "lemma": "word"}
    | {"key": "sense", "sensekey": "sense", "id": "sense", "label": "sense"},
    last_resorts=("id",),
)
_CONFIDENT = 0.5


@dataclass(frozen=True)
class _Outcome:
    place: str
    text: str
    #: None for any of WordNet's.
    wanted: Json | None
    word: Json

    @property
    def is_right(self) -> bool:
        if (sense := self.word["sense"]) is None:
            return False
        return sense["synset"] == self.wanted["synset"] if self.wanted else "%" in sense["key"]

    @property
    def group(self) -> str:
        in_wordnet = self.wanted is None or self.wanted["synset"] != self.wanted["key"]
        return "WordNet's senses" if in_wordnet else "other senses"


def _target(cells: Mapping[str, str], marked: Offsets | None, wanted: Json | None) -> Json:
    if marked:
        return {"start": marked[0], "end": marked[1]}
    if cells.get("start", "").isdecimal() and cells.get("end", "").isdecimal():
        return {"start": int(cells["start"]), "end": int(cells["end"])}
    if not (word := cells.get("word") or (wanted and wanted["lemma"].replace("_", " "))):
        raise InputError("it does not say which word is meant. Add `word`, or put [[ ]] around it.")
    return {"word": word}


def _outcomes(
    place: str, row: Mapping[str, Any], client: Client, ask: Callable[[Json], list[Json]]
) -> list[_Outcome]:
    names = _COLUMNS.match(row)
    cells = {c: str(row[name]).strip() for c, name in names.items() if row[name] is not None}
    if missing := [column for column in _COLUMNS.required if not cells.get(column)]:
        raise InputError(f"`{missing[0]}` is missing. Fill it in.")
    wanted = None if cells["sense"].lower() == ANY_OLD_SENSE else client.sense(cells["sense"])
    # A glossary's cell of examples may hold several.
    texts = row[names["text"]]
    if not isinstance(texts, list):
        texts = texts.split("|") if names["text"].lower() == "examples" else [texts]
    found: list[_Outcome] = []
    for written in map(str, texts):
        text, marked = unmarked(written)
        word = ask({"text": text, "targets": [_target(cells, marked, wanted)]})[0]
        found.append(_Outcome(place + f" ({len(found) + 1})" * bool(found), text, wanted, word))
    return found


def labelled_scores(
    client: Client, path: Path, asked: Json, encoding: str = "utf-8"
) -> dict[str, Table]:
    outcomes: list[_Outcome] = []
    for place, row in tqdm(list(read_rows(path, encoding, _COLUMNS)), path.name, mininterval=1):
        try:
            outcomes += _outcomes(
                place, row, client, lambda body: client.disambiguate(body | asked)
            )
        except (InputError, UnknownSenseError) as error:
            raise ResourceError(f"{path}, {place}: {error}") from error
    if not outcomes:
        raise ResourceError(f"{path} holds no sentences. Add a line for each.")
    groups = defaultdict(list, all=outcomes)
    for outcome in outcomes:
        groups[outcome.group].append(outcome)
    return {
        "Labelled sentences": {name: _summary(some) for name, some in groups.items()},
        "Misses": {miss.place: _described(miss) for miss in outcomes if not miss.is_right},
    }


def _summary(outcomes: list[_Outcome]) -> dict[str, object]:
    right = np.array([outcome.is_right for outcome in outcomes])
    confidence = np.array([(one.word["sense"] or {}).get("confidence", -1) for one in outcomes])
    return {
        "sentences": len(outcomes),
        "% right": percent(right),
        "% with no sense": percent(confidence < 0),
        f"% wrong at {_CONFIDENT} or more": percent(~right & (confidence >= _CONFIDENT)),
    }


def _described(miss: _Outcome) -> dict[str, object]:
    sense = miss.word["sense"] or {}
    return {
        "text": miss.text,
        "wanted": miss.wanted["key"] if miss.wanted else ANY_OLD_SENSE,
        "answer": sense.get("key") or miss.word.get("reason_code"),
        "confidence": sense.get("confidence"),
    }
