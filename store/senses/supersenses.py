"""WordNet's 45 lexicographer files, which serve as coarse senses."""

import re

_NOUNS = (
    "Tops act animal artifact attribute body cognition communication event feeling food group "
    "location motive object person phenomenon plant possession process quantity relation shape "
    "state substance time"
)
_VERBS = (
    "body change cognition communication competition consumption contact creation emotion motion "
    "perception possession social stative weather"
)
#: In the order of their numbers. Not every copy of WordNet has the file `lexnames`.
SUPERSENSES = (
    *("adj.all", "adj.pert", "adv.all"),
    *(f"noun.{name}" for name in _NOUNS.split()),
    *(f"verb.{name}" for name in _VERBS.split()),
    "adj.ppl",
)
_FILE_NUMBER = re.compile(r"%[1-5]:([0-3]\d|4[0-4]):")


def supersense(key: str) -> str | None:
    """None for a key that is not of WordNet's form."""
    found = _FILE_NUMBER.search(key)
    return SUPERSENSES[int(found[1])] if found else None
