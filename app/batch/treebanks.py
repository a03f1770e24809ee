"""CoNLL-U: sentences become records, and senses go back into the MISC column."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import conllu
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS

from metasense.app.batch.records import Record, as_json, text_fault
from metasense.app.engine.reading.targets import LONGEST_WORD
from metasense.store.errors import InputError

Answer = Mapping[str, Any]
SENSE, CONFIDENCE = "Sense", "SenseConfidence"
#: Marks the later tokens of a phrase, so that it is counted once.
CONTINUES = "SenseContinues"
_TOKEN_LINE = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")
#: Universal tags, and Penn's for files that have only those. Names have no sense.
_OPEN_CLASSES = re.compile(r"NOUN|VERB|ADJ|ADV|NNS?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?")
_TOKEN_OF_RAW_TEXT = re.compile(r"\w+(?:['’-]\w+)*|\S")
_OWN_MARKS = (SENSE, CONFIDENCE, CONTINUES)
_OWN_COMMENTS = ("sent_id", "text")


@dataclass(frozen=True)
class Word:
    """A syntactic word: not a range of words, and not an empty node."""

    #: Its place among the sentence's token lines.
    row: int
    start: int
    end: int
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


def _lines(block: str) -> Iterator[tuple[str, str, bool]]:
    """Each line, its line end, and whether it is meant as a token's."""
    for line, end in _LINE.findall(block):
        yield line, end, line.lstrip("\ufeff").strip()[:1] not in ("", "#")


def _given(value: str | None) -> str | None:
    return value.strip() or None if value and value != "_" else None


def _parsed(block: str) -> conllu.TokenList:
    lines = []
    for number, (line, _, is_token) in enumerate(_lines(block.removeprefix("\ufeff")), 1):
        if is_token and not is_token_line(line):
            raise InputError(f"Its line {number} is not an id and nine more columns between tabs.")
        # The parser would take two spaces for a tab.
        lines.append(re.sub(" {2,}", " ", line) if is_token else line)
    try:
        return conllu.parse_token_and_metadata("\n".join(lines) + "\n")
    except ParseException as error:
        raise InputError(f"It is not CoNLL-U ({str(error)[:200]}). Mend that place.") from error


def parse_sentence(block: str) -> Sentence:
    """The text is made from the tokens, since `# text` may be absent or differ from them."""
    tokens, text, words = _parsed(block), "", []
    last_of_range, range_misc, gap = 0, None, ""
    for row, token in enumerate(tokens):
        number, misc = token["id"], token.get("misc") or {}
        if isinstance(number, tuple):
            if number[1] == "-":
                last_of_range, range_misc = number[2], misc
            continue
        start = len(text := text + gap)
        text += token["form"]
        tag = _given(token["upos"]) or _given(token["xpos"])
        words.append(Word(row, start, len(text), _given(token["lemma"]), tag and tag.upper(), misc))
        spacing = range_misc if number == last_of_range else misc
        gap = "" if number < last_of_range or (spacing or {}).get("SpaceAfter") == "No" else " "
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
            glued = text[word.start - 1 : word.start].isalpha() or text[word.end :][:1].isalpha()
            lemma = word.lemma or (form if glued else None)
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
    for number, block in _blocks(lines):
        record = Record(f"line {number}", default_id(number), conllu=block)
        try:
            if fault := text_fault(block):
                raise InputError(fault)
            sentence = parse_sentence(block)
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


def _marks(sense: Answer) -> list[str]:
    key = sense["key"].replace("\\", "\\\\").replace("|", "\\p")
    return [f"{SENSE}={key}", f"{CONFIDENCE}={sense['confidence']}"]


def _with_senses(block: str, found: Sequence[Answer]) -> str:
    """Earlier senses are replaced. Every other byte stays."""
    owners = {at: w for w in found if w["sense"] for span in _spans(w) for at in range(*span)}
    marks: dict[int, list[str]] = {}
    marked = set()
    for word in parse_sentence(block).words:
        if owner := owners.get(word.start):
            marks[word.row] = _marks(owner["sense"])
            if owner["start"] in marked:
                marks[word.row].append(f"{CONTINUES}=Yes")
            marked.add(owner["start"])
    written, row = [], 0
    for line, end, is_token in _lines(block):
        if is_token:
            columns, _, misc = line.rpartition("\t")
            parts = misc.split("|") if misc.strip() not in ("_", "") else []
            kept = [part for part in parts if part.partition("=")[0] not in _OWN_MARKS]
            if row in marks or kept != parts:
                line = f"{columns}\t{'|'.join(kept + marks.get(row, [])) or '_'}"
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
        misc += _marks(word["sense"]) if word.get("sense") else []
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
    return _with_senses(block, answer["words"]) if "words" in answer else str(block)


def sense_key(word: Word) -> str | None:
    written = word.misc.get(SENSE)
    return written and re.sub(r"\\([p\\])", lambda m: "|" if m[1] == "p" else "\\", written)
