"""Turn what a caller points at into spans of the text, each with its candidate senses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from metasense.app.engine.scheduler import check_wanted
from metasense.store.errors import InputError
from metasense.store.scoring.contexts import no_word_error
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Pos, parse_pos
from metasense.store.senses.lexicon import Lexicon, regular_stems
from metasense.store.text.literal_index import LiteralIndex
from metasense.store.text.prose import Offsets, Prose, Role

LONGEST_WORD = 200
_MID_WORD = re.compile(r"(?<=[A-Za-zÀ-ž])(?!n['’]t\b|not\b)[A-Za-zÀ-ž]")

Offset = Annotated[int, Field(ge=0, strict=True)]
Term = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_WORD)
]
PosSpelling = Annotated[
    Term,
    AfterValidator(parse_pos),
    Field(description="noun, verb, adj or adv; WordNet's, Universal and Penn tags work too."),
]


class Span(BaseModel):
    """Offsets count code points, as Python does, and `end` is exclusive."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    start: Offset
    end: Offset


class Target(BaseModel):
    """A span, each occurrence of a word, or whatever is at one offset. A lemma is trusted."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    start: Offset | None = None
    end: Offset | None = None
    word: Term | None = None
    lemma: Term | None = None
    pos: PosSpelling | None = None
    at: Offset | None = Field(
        default=None,
        description="The word or phrase that holds this character, as raw text gives it.",
    )

    @model_validator(mode="after")
    def _points_somewhere(self) -> Self:
        if self.at is not None:
            if self.word or self.lemma or self.pos or (self.start, self.end) != (None, None):
                raise ValueError("a target with `at` takes no other field")
        elif (self.start is None) != (self.end is None) or (self.start is None and not self.word):
            raise ValueError("a target needs both `start` and `end`, or a `word`, or `at`")
        return self


TargetLike = Target | str | tuple[int, int] | Mapping[str, Any]


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Say where and what, but never echo the input, which may be huge or not even text."""
    parts = []
    for fault in faults[:3]:
        place = ".".join(str(step)[:40] for step in fault["loc"] if step != "body")
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
        parts.append(f"{place}: {cause}." if place else f"{cause[0].upper()}{cause[1:]}.")
    return " ".join(parts)


def as_target(given: TargetLike) -> Target:
    if isinstance(given, str):
        given = {"word": given}
    elif isinstance(given, tuple) and len(given) == 2:
        given = {"start": given[0], "end": given[1]}
    try:
        return Target.model_validate(given)
    except ValidationError as error:
        raise InputError(describe_faults(error.errors())) from None


@dataclass(frozen=True)
class Mention:
    #: More than one only for a split phrase.
    spans: tuple[Offsets, ...]
    #: Its spelling for the lexicon.
    form: str
    rows: tuple[int, ...]
    role: Role
    #: What the caller said of it.
    lemma: str | None = None
    pos: Pos | None = None
    #: The parts of speech that it does have, when `rows` is empty for lack of `pos`.
    other_parts: tuple[str, ...] = ()
    #: How many of its senses are left out of `rows` because the store has no vector for them.
    unranked: int = 0
    #: Whether `form` is no word, so that any `rows` are those of the word that was meant.
    is_misspelt: bool = False

    @property
    def vouched(self) -> bool:
        """A given lemma or part of speech says that it is no name or function word."""
        return bool(self.lemma or self.pos)

    def as_function_word_if(self, likely: bool) -> "Mention":
        """Only a word that may be one is ever judged to be."""
        return (
            replace(self, role=Role.FUNCTION_WORD) if likely and self.role is Role.EITHER else self
        )


@dataclass(frozen=True)
class Found:
    #: In text order.
    mentions: list[Mention]
    #: Of the targets with `at`.
    places: list[int]
    #: Why some targets were passed over.
    complaints: list[str]


class MentionFinder:
    def __init__(self, lexicon: Lexicon, prose: Prose) -> None:
        self._lexicon = lexicon
        self._prose = prose
        self._fold = lexicon.fold
        self._text = prose.plain.source

    def find_all(self, targets: Iterable[TargetLike], *, strict: bool) -> Found:
        found = Found([], [], [])
        for count, given in enumerate(targets, 1):
            check_wanted()
            try:
                if (target := as_target(given)).at is None:
                    found.mentions.extend(self.find(target))
                else:
                    found.places.append(self._checked_place(target.at))
            except InputError as error:
                if strict:
                    raise
                found.complaints.append(f"Target {count} has no answer. {error}")
            if len(found.mentions) > count + len(self._text):
                raise InputError("The targets name the same words many times. Name each once.")
        found.mentions.sort(key=lambda mention: mention.spans)
        found.places.sort()
        return found

    def _checked_place(self, at: int) -> int:
        if at >= len(self._text):
            raise InputError(
                f"`at` is {at}, past the text's {len(self._text)} characters. Offsets count code "
                "points from 0, not UTF-16 units or bytes."
            )
        return at

    def find(self, target: Target) -> list[Mention]:
        if target.start is not None and target.end is not None:
            self._check_span(target.start, target.end, target)
            return [self._mention(target.start, target.end, target)]
        word = target.word or ""
        if not (spans := self._occurrences(word)):
            raise InputError(
                f"The word {word!r} is not in the text, in any form. Check its spelling, or "
                "give its span."
            )
        return [self._mention(start, end, target) for start, end in spans]

    def _check_span(self, start: int, end: int, target: Target) -> None:
        text, covered = self._text, self._text[start : min(end, start + 60)]
        fault = None
        if end <= start:
            fault = "does not end after its start"
        elif end > len(text):
            fault = f"ends past the text's {len(text)} characters"
        elif end - start > LONGEST_WORD:
            fault = f"is longer than the {LONGEST_WORD} characters that a word may have"
        elif target.lemma is None and self._lexicon.is_english:
            if _MID_WORD.match(text, start) or _MID_WORD.match(text, end):
                fault = "cuts through a word"
            elif target.word and not self._is_form_of(self._spelling(start, end), target.word):
                fault = f"is not a form of {target.word!r} (give a `lemma` if it stands for one)"
        if fault:
            raise InputError(
                f"The span {start} to {end} covers {covered!r} and {fault}. Offsets count code "
                "points, not UTF-16 units or bytes, and the end is exclusive."
            )

    def _senses_of(self, word: str) -> Sequence[int]:
        """A lemma's own senses; for an inflected form, those of its base forms."""
        inventory = self._lexicon.inventory
        own = inventory.senses(self._fold(word))
        return own if own and min(own) < inventory.first_modern else self._lexicon.candidates(word)

    def _marks_of_use(self, written: str) -> set[str | int]:
        form = self._fold(written)
        stems = (stem for pos in PARTS_OF_SPEECH[:2] for stem in regular_stems(form, pos))
        return {f"={form}", *self._lexicon.candidates(written), *stems}

    def _marks_of_word(self, word: str) -> set[str | int]:
        """A word that the inventory lacks is matched by the suffix rules alone."""
        senses = self._senses_of(word)
        return (
            {f"={self._fold(word)}", *senses}
            if senses
            else {f"={self._fold(word)}", self._fold(word)}
        )

    def _is_form_of(self, written: str, word: str) -> bool:
        return not self._marks_of_use(written).isdisjoint(self._marks_of_word(word))

    @cached_property
    def _spans_by_mark(self) -> dict[str | int, list[Offsets]]:
        tokens, by_spelling = self._prose.tokens, defaultdict(list)
        for token in tokens:
            by_spelling[token.form].append((token.start, token.end))
        for phrase in (p for p in self._lexicon.phrases(tokens) if len(p.spans) == 1):
            by_spelling[self._prose.spelling(*phrase.offsets)].append(phrase.offsets)
        found: dict[str | int, list[Offsets]] = defaultdict(list)
        for written, spans in by_spelling.items():
            for mark in self._marks_of_use(written):
                found[mark] += spans
        return found

    def _occurrences(self, word: str) -> list[Offsets]:
        marks = self._marks_of_word(word)
        spans = {span for mark in marks for span in self._spans_by_mark.get(mark, ())}
        return sorted(spans) or self._literals.find(word)

    @cached_property
    def _literals(self) -> LiteralIndex:
        return LiteralIndex(self._text)

    def _mention(self, start: int, end: int, target: Target) -> Mention:
        if not self._prose.showing([(start, end)]).spelling(start, end):
            raise no_word_error(self._text, start, end)
        written, inventory = self._spelling(start, end), self._lexicon.inventory
        pos = parse_pos(target.pos) if target.pos else None
        rows: Sequence[int] = self._lexicon.candidates(written)
        if target.lemma:
            rows = inventory.senses(self._fold(target.lemma), pos) or self._senses_of(target.lemma)
        elif target.word and self._fold(target.word) != self._fold(written):
            named = self._senses_of(target.word)
            if self._lexicon.is_english:
                rows = [row for row in rows if row in named]
            else:
                rows = named or rows
        stored = (row for row in rows if row < inventory.first_modern)
        parts = tuple(dict.fromkeys(inventory.parts_of_speech[row] for row in stored))
        fitting = tuple(row for row in rows if pos in (None, inventory.parts_of_speech[row]))
        role = self._lexicon.rules.role(written)
        if written.lower() in self._lexicon.rules.answered_on_request:
            role = Role.CONTENT
        elif not (target.lemma or pos):
            role = self._roles.get((start, end), role)
        lemma = target.lemma and self._fold(target.lemma)
        return Mention(((start, end),), written, fitting, role, lemma, pos, parts)

    def _spelling(self, start: int, end: int) -> str:
        """A span inside markup has no plain spelling."""
        return self._prose.spelling(start, end) or self._text[start:end]

    @cached_property
    def _roles(self) -> dict[Offsets, Role]:
        return {token[:2]: token.role for token in self._prose.tokens}
