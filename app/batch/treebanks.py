"""CoNLL-U: sentences become records, and senses go back into the MISC column."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import conllu
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS

from metasense.app.batch.records import Record, as_json
from metasense.store.errors import InputError
from metasense.store.pipeline.targets import LONGEST_WORD

Answer = Mapping[str, Any]
SENSE, CONFIDENCE = "Sense", "SenseConfidence"
#: Marks the later tokens of a phrase, so that it is counted once.
CONTINUES = "SenseContinues"
#: Stands on a word that has no sense, and holds its `reason_code`.
REASON = "SenseReason"
_TOKEN_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")
#: Universal tags, and Penn's for files that have only those. Names have no sense.
_OPEN_CLASSES = re.compile(r"NOUN|VERB|ADJ|ADV|NNS?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?")
_TOKEN_OF_RAW_TEXT = re.compile(r"\w+(?:['’-]\w+)*|\S")
_OWN_MARKS = (SENSE, CONFIDENCE, CONTINUES, REASON)
_OWN_COMMENTS = ("sent_id", "text", "global.columns")
_COLUMNS = re.compile(r"(?i)(?<![^\r\n\ufeff])# *global\.columns *=([^\r\n]+)")
#: Ends the reach of another file's columns, where files are joined.
USUAL_COLUMNS = f"# global.columns = {' '.join(DEFAULT_FIELDS).upper()}\n"
#: The names of a CoNLL-U Plus file's columns, in lower case. None stands for the usual ten.
ColumnNames = Sequence[str] | None


@dataclass(frozen=True)
class Word:
    """A syntactic word: not a range of words, and not an empty node."""

    #: Its place among the sentence's token lines.
    row: int
    start: int
    end: int
    form: str
    lemma: str | None
    tag: str | None
    misc: Mapping[str, str | None]


@dataclass(frozen=True)
class Sentence:
    text: str
    words: list[Word]
    comments: dict[str, str]


def is_token_line(line: str) -> bool:
    return bool(_TOKEN_LINE.fullmatch(line))


def declared_columns(lines: str) -> tuple[str, ...] | None:
    return tuple(found[1].lower().split()) if (found := _COLUMNS.search(lines)) else None


def _lines(block: str) -> Iterator[tuple[str, str, bool]]:
    """Each line, its line end, and whether it is meant as a token's."""
    for line, end in _LINE.findall(block):
        yield line, end, line.lstrip("\ufeff").strip()[:1] not in ("", "#")


def _given(value: str | None) -> str | None:
    return value.strip() or None if value and value != "_" else None


def _parsed(block: str, columns: ColumnNames) -> conllu.TokenList:
    if columns and "form" not in columns:
        raise InputError("Its `global.columns` name no FORM. Add that column.")
    lines = []
    for number, (line, _, is_token) in enumerate(_lines(block.removeprefix("\ufeff")), 1):
        if is_token and columns and line.count("\t") != len(columns) - 1:
            raise InputError(f"Its line {number} has not the {len(columns)} `global.columns`.")
        if is_token and not columns and not is_token_line(line):
            raise InputError(f"Its line {number} is not an id and nine more columns between tabs.")
        # The parser would take two spaces for a tab.
        lines.append(re.sub(" {2,}", " ", line) if is_token else line)
    try:
        return conllu.parse_token_and_metadata("\n".join(lines) + "\n", fields=columns)
    except ParseException as error:
        raise InputError(f"It is not CoNLL-U ({str(error)[:200]}). Mend that place.") from error


def _written_tokens(tokens: conllu.TokenList) -> list[tuple[conllu.Token, list[int]]]:
    """Return each token as the text writes it, with the rows of its one or more words."""
    written: list[tuple[conllu.Token, list[int]]] = []
    last_of_range = 0
    for row, token in enumerate(tokens):
        if isinstance(number := token.get("id"), tuple):
            if number[1] == "-":
                last_of_range = number[2]
                written.append((token, []))
        elif number and number <= last_of_range:
            written[-1][1].append(row)
        else:
            written.append((token, [row]))
    return written


def parse_sentence(block: str, columns: ColumnNames) -> Sentence:
    """The text is made from the tokens, since `# text` may be absent or differ from them.

    A range such as "del" is written as it stands, and its words "de" and "el" share it out.
    """
    tokens, text, words, gap = _parsed(block, columns), "", [], ""
    for token, rows in _written_tokens(tokens):
        start, size = len(text) + len(gap), len(token["form"])
        text += gap + token["form"]
        gap = "" if (token.get("misc") or {}).get("SpaceAfter") == "No" else " "
        ends = [0, *accumulate(len(tokens[row]["form"]) for row in rows)]
        edges = (start + round(size * end / max(1, ends[-1])) for end in ends)
        for row, span in zip(rows, pairwise(edges), strict=True):
            word = tokens[row]
            tag = _given(word.get("upos")) or _given(word.get("xpos"))
            lemma, misc = _given(word.get("lemma")), word.get("misc") or {}
            words.append(Word(row, *span, word["form"], lemma, tag and tag.upper(), misc))
    return Sentence(text, words, {name: value for name, value in tokens.metadata.items() if value})


def _targets(sentence: Sentence) -> list[dict[str, Any]] | None:
    """With no tags, words are found as in raw text."""
    if not any(word.tag for word in sentence.words):
        return None
    targets, text = [], sentence.text
    for word in sentence.words:
        form = text[word.start : word.end]
        fits = any(map(str.isalnum, form)) and max(len(form), len(word.lemma or "")) <= LONGEST_WORD
        if fits and _OPEN_CLASSES.fullmatch(word.tag or ""):
            # Only with a lemma may a span stop inside a written word, as "gon" does in "gonna".
            beside = text[word.start - 1 : word.start] + text[word.end : word.end + 1]
            lemma = word.lemma or (word.form if any(map(str.isalpha, beside)) else None)
            targets.append({"start": word.start, "end": word.end, "lemma": lemma, "pos": word.tag})
    return targets


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each sentence with the blank lines after it, so that together they are the whole file."""
    block: list[str] = []
    first, filled, ended = 1, False, False
    for number, line in enumerate(lines, 1):
        blank = not line.lstrip("\ufeff").strip()
        if ended and not blank:
            yield first, "".join(block)
            block, first = [], number
        block.append(line)
        filled, ended = filled or not blank, filled and blank
    if filled:
        yield first, "".join(block)


def read_sentences(lines: Iterable[str], default_id: Callable[[int], Any]) -> Iterator[Record]:
    document: dict[str, str] = {}
    columns = None
    for number, block in _blocks(lines):
        columns = declared_columns(block) or columns
        record = Record(f"line {number}", default_id(number), conllu=block, columns=columns)
        try:
            sentence = parse_sentence(block, columns)
        except InputError as error:
            own_id = re.search(r"#\s*sent_id\s*=\s*(\S+)", block)
            yield replace(record, id=as_json(own_id[1]) if own_id else record.id, fault=str(error))
            continue
        fields = {n: value for n, value in sentence.comments.items() if n not in _OWN_COMMENTS}
        if any(name.startswith("newdoc") for name in fields):
            document = {n: v for n, v in fields.items() if n.startswith(("newdoc", "meta::"))}
        key = sentence.comments.get("sent_id", record.id)
        yield replace(
            record, id=key, text=sentence.text, targets=_targets(sentence), fields=document | fields
        )


def _spans(word: Answer) -> list[tuple[int, int]]:
    return [(span["start"], span["end"]) for span in word.get("spans") or [word]]


def _marks(word: Answer) -> list[str]:
    if not (sense := word.get("sense")):
        return [f"{REASON}={word['reason_code']}"] if word.get("reason_code") else []
    key = sense["key"].replace("\\", "\\\\").replace("|", "\\p")
    return [f"{SENSE}={key}", f"{CONFIDENCE}={sense['confidence']}"]


def _with_senses(block: str, columns: ColumnNames, found: Sequence[Answer]) -> str:
    """Earlier senses are replaced. Every other byte stays."""
    owners = {at: w for w in found for span in _spans(w) for at in range(*span)}
    marks: dict[int, list[str]] = {}
    marked = set()
    for word in parse_sentence(block, columns).words:
        if word.start < word.end and (owner := owners.get(word.start)):
            marks[word.row] = _marks(owner)
            if owner["start"] in marked:
                marks[word.row] = [*marks[word.row], f"{CONTINUES}=Yes"] if owner["sense"] else []
            marked.add(owner["start"])
    written, row, at = [], 0, (columns or DEFAULT_FIELDS).index("misc")
    for line, end, is_token in _lines(block):
        if is_token:
            cells = line.split("\t")
            parts = cells[at].split("|") if cells[at].strip() not in ("_", "") else []
            kept = [part for part in parts if part.partition("=")[0] not in _OWN_MARKS]
            if row in marks or kept != parts:
                cells[at] = "|".join(kept + marks.get(row, [])) or "_"
                line = "\t".join(cells)
            row += 1
        written.append(line + end)
    return "".join(written)


def _one_line(value: object) -> str:
    return " ".join(str(value).split())


def _new_block(answer: Answer) -> str:
    """A record of another format, as one sentence. Each word that was answered is one token."""
    text, words = answer["text"], {(w["start"], w["end"]): w for w in answer.get("words", ())}
    spans, done = [], 0
    for start, end in [*sorted(words), (len(text), len(text))]:
        if start >= done:
            spans += [match.span() for match in _TOKEN_OF_RAW_TEXT.finditer(text, done, start)]
            spans.append((start, done := end))
    tokens = []
    for number, ((start, end), (following, _)) in enumerate(pairwise(spans), 1):
        word = words.get((start, end), {})
        misc = ["SpaceAfter=No"] if end == following < len(text) else []
        misc += _marks(word)
        filled = {"id": number, "form": _one_line(text[start:end]), "lemma": word.get("lemma")}
        filled |= {"upos": (word.get("pos") or "_").upper(), "misc": "|".join(misc) or None}
        tokens.append(conllu.Token(dict.fromkeys(DEFAULT_FIELDS) | filled))
    comments = {"sent_id": answer["id"], "source": answer["source"], "text": text}
    for name, value in answer["fields"].items():
        if value is not None:
            name = _one_line(name).replace("=", "_")
            comments[f"fields.{name}" if name in comments else name] = value
    if "error" in answer:
        comments["error"] = answer["error"]["message"]
    metadata = conllu.Metadata({name: _one_line(value) for name, value in comments.items()})
    return conllu.TokenList(tokens, metadata).serialize()


def written_block(answer: Answer) -> str:
    if (block := answer.get("conllu")) is None:
        return _new_block(answer)
    if "words" not in answer:
        return str(block)
    return _with_senses(block, answer["columns"], answer["words"])


def sense_key(word: Word) -> str | None:
    written = word.misc.get(SENSE)
    return written and re.sub(r"\\([p\\])", lambda m: "|" if m[1] == "p" else "\\", written)
