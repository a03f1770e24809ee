"""One record of a corpus, whatever file it came from."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from metasense.store.errors import InputError
from metasense.store.io.tables import Columns
from metasense.store.lang.prose import Excerpt

RECORD_COLUMNS = Columns(("text",), ("id", "targets"))
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    #: Where it stands in its file, such as "line 7".
    place: str
    id: Any
    text: str = ""
    targets: Any = None
    #: For XML, the instance id of each target.
    instances: tuple[str, ...] = ()
    fault: str | None = None
    #: The file's name, or its path inside the folder that is tagged.
    source: str = ""
    #: The input's other fields.
    fields: dict[str, Any] = field(default_factory=dict)
    #: For CoNLL-U, the sentence's lines just as they stand in the file.
    conllu: str | None = None
    #: For CoNLL-U Plus, the names of its columns.
    columns: tuple[str, ...] | None = None
    #: For HTML and Markdown, the prose that the parser found in `text`.
    excerpts: list[Excerpt] | None = None
    #: For subtitles, the text before and after, which is read with it and not answered.
    context: tuple[str, str] = ("", "")


def as_json(value: Any) -> Any:
    """A value that every output can hold: no NaN, no lone surrogates, and JSON's types alone."""
    if isinstance(value, Mapping):
        return {as_json(str(name)): as_json(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    return str(value).encode(errors="backslashreplace").decode()


def _text_fault(text: Any) -> str | None:
    if not isinstance(text, str):
        return "It has no `text`, or that is not a string."
    return "It holds half of a surrogate pair. Remove that." if _SURROGATE.search(text) else None


def make_record(
    place: str, default_id: Any, given: Mapping[str, Any], fault: str | None = None
) -> Record:
    """A bad record keeps all that can be kept, and says what is wrong."""
    try:
        names = RECORD_COLUMNS.match(given)
    except InputError as error:
        names, fault = {}, str(error)
    key, text, targets = (given.get(names.get(name, name)) for name in ("id", "text", "targets"))
    others = {name: value for name, value in given.items() if name not in names.values()}
    if not isinstance(text, str) and text is not None:
        others[names.get("text", "text")] = text
    key = default_id if key in (None, "") else key
    return Record(
        place,
        as_json(key if isinstance(key, str | int) else str(key)),
        as_json(text) if isinstance(text, str) else "",
        targets,
        fault=fault or _text_fault(text),
        fields=as_json(others),
    )
