"""Usage labels, which tell a reader that a sense is offensive, vulgar, informal or dated."""

from enum import StrEnum
from functools import cache

from metasense.store.senses.bundled import table_rows

#: A word that has a neutral sense is given an offensive one only at this confidence or more.
SURELY_OFFENSIVE = 0.8


class Usage(StrEnum):
    OFFENSIVE = "offensive"
    VULGAR = "vulgar"
    INFORMAL = "informal"
    DATED = "dated"


@cache
def usage_by_key() -> dict[str, list[Usage]]:
    return {key: list(map(Usage, labels.split())) for key, labels in table_rows("usage.tsv")}


@cache
def offensive_keys() -> frozenset[str]:
    return frozenset(key for key, labels in usage_by_key().items() if Usage.OFFENSIVE in labels)


def offensive_translations(code: str) -> set[tuple[str, str]]:
    """Return the (synset, word) pairs of a language in which a neutral synset has a slur."""
    rows = table_rows("offensive-translations.tsv")
    return {
        (synset.replace("-s", "-a"), word) for language, synset, word in rows if language == code
    }
