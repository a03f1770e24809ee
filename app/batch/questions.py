"""What `find` and `count` ask of a tagged corpus."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from metasense.app.batch.tagged import Occurrence
from metasense.store.errors import InputError
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.supersenses import supersense

_FIELD_NAMES_SHOWN = 20
_OF_A_WORD: dict[str, Callable[[Occurrence], str]] = {
    "sense": lambda use: use.key,
    "meaning": lambda use: use.meaning,
    "lemma": lambda use: use.lemma,
    "supersense": lambda use: supersense(use.key) or "",
    "reason_code": lambda use: use.reason_code,
}
_OF_A_RECORD: dict[str, Callable[[Occurrence], str]] = {
    "source": lambda use: use.source,
    "id": lambda use: use.id,
}


def synonym_keys(inventory: Inventory, row: int) -> set[str]:
    return {inventory.keys[other] for other in inventory.synset_to_rows[inventory.synsets[row]]}


def count_headings(by: Sequence[str], *, details: bool) -> list[str]:
    """A field alone splits the counts of the senses; or, with `details`, of the meanings."""
    headings = list(by) if set(by) & set(_OF_A_WORD) else ["meaning" if details else "sense", *by]
    # In another language several lemmas have one meaning, and each is a word to learn.
    adds_lemma = details and "lemma" not in headings and {"sense", "meaning"} & set(headings)
    return [*headings, "lemma"] if adds_lemma else headings


def _field(use: Occurrence, heading: str) -> str | None:
    name = heading.removeprefix("fields.")
    if name not in use.fields:
        name = next((other for other in use.fields if other.lower() == name.lower()), name)
    if name not in use.fields:
        return None
    value = "" if use.fields[name] is None else use.fields[name]
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Tally(NamedTuple):
    #: One for each heading.
    values: tuple[str, ...]
    uses: int
    #: The use whose meaning has the highest confidence. Only `details` keeps it.
    surest: Occurrence | None


def count_by(uses: Iterable[Occurrence], headings: Sequence[str], *, details: bool) -> list[Tally]:
    """Count the uses that share their values under the headings, the commonest first."""
    surest: dict[tuple[str, ...], Occurrence] = {}
    built_in = _OF_A_WORD | _OF_A_RECORD
    counts: Counter[tuple[str, ...]] = Counter()
    unseen, names = set(headings) - set(built_in), set(built_in)
    for use in uses:
        values = [built_in[h](use) if h in built_in else _field(use, h) for h in headings]
        counts[row := tuple(value or "" for value in values)] += 1
        if details and (
            row not in surest or use.meaning_confidence > surest[row].meaning_confidence
        ):
            # The sentence alone is kept, since a record may be a whole book.
            surest[row] = replace(use, text=use.sentence(), sentence_span=None)
        if unseen:
            unseen -= {h for h, value in zip(headings, values, strict=True) if value is not None}
            names.update(use.fields if len(names) < _FIELD_NAMES_SHOWN else ())
    if unseen and counts:
        raise InputError(
            f"No record has the field {min(unseen)!r}. Count by {', '.join(sorted(names))}."
        )
    rows = sorted(counts, key=lambda row: (-counts[row], row))
    return [Tally(row, counts[row], surest.get(row)) for row in rows]
