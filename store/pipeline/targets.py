"""Turn what a caller points at into spans of the text, each with its candidate senses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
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

from metasense.store.errors import InputError
from metasense.store.lang.english import regular_stems
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.literal_index import LiteralIndex
from metasense.store.lang.prose import Offsets, Prose, Role
from metasense.store.pipeline.batch import Mention
from metasense.store.pipeline.tokenise import TextParts
from metasense.store.senses.inventory import PARTS_OF_SPEECH, parse_pos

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


@dataclass
class FoundTargets:
    """Both tables are by the index of a part of the text."""

    mentions: dict[int, list[Mention]] = field(default_factory=lambda: defaultdict(list))
    #: The offsets of the targets that have `at`.
    taps: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    #: Why some targets were passed over.
    complaints: list[str] = field(default_factory=list)


def find_targets(text: TextParts, targets: Any, lexicon: Lexicon, *, strict: bool) -> FoundTargets:
    """Unless `strict`, a target that points at no word gives a complaint and not an error."""
    if isinstance(targets, str | Target | dict) or not isinstance(targets, Iterable):
        targets = [targets]
    found, total = FoundTargets(), 0
    finder = cache(lambda part: _MentionFinder(lexicon, text[part]))

    def mentions_of(target: Target) -> list[tuple[int, Mention]]:
        if target.start is not None and target.end is not None:
            part = text.holding(target.start)
            return [(part, finder(part).at_span(target.start, target.end, target))]
        uses = [(part, one) for part in range(len(text)) for one in finder(part).of_word(target)]
        if not uses:
            raise InputError(
                f"The word {target.word!r} is not in the text, in any form. Check its spelling, "
                "or give its span."
            )
        return uses

    for count, given in enumerate(targets, 1):
        try:
            if (target := as_target(given)).at is None:
                for part, mention in mentions_of(target):
                    found.mentions[part].append(mention)
                    total += 1
            elif target.at < len(text.source):
                found.taps[text.holding(target.at)].append(target.at)
            else:
                raise InputError(
                    f"`at` is {target.at}, past the text's {len(text.source)} characters. Offsets "
                    "count code points from 0, not UTF-16 units or bytes."
                )
        except InputError as error:
            if strict:
                raise
            found.complaints.append(f"Target {count} has no answer. {error}")
        if total > count + len(text.source):
            raise InputError("The targets name the same words many times. Name each once.")
    return found


class _MentionFinder:
    def __init__(self, lexicon: Lexicon, prose: Prose) -> None:
        self._lexicon = lexicon
        self._prose = prose
        self._fold = lexicon.language.fold
        self._text = prose.plain.source

    def at_span(self, start: int, end: int, target: Target) -> Mention:
        self._check_span(start, end, target)
        return self._mention(start, end, target)

    def of_word(self, target: Target) -> list[Mention]:
        return [self._mention(*span, target) for span in self._occurrences(target.word or "")]

    def _check_span(self, start: int, end: int, target: Target) -> None:
        text, covered = self._text, self._text[start : min(end, start + 60)]
        fault = None
        if end <= start:
            fault = "does not end after its start"
        elif end > len(text):
            fault = f"ends past the text's {len(text)} characters"
        elif end - start > LONGEST_WORD:
            fault = f"is longer than the {LONGEST_WORD} characters that a word may have"
        elif target.lemma is None and self._lexicon.language.is_english:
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
        return LiteralIndex(self._text, *(self._prose.plain.span or (0, len(self._text))))

    def _mention(self, start: int, end: int, target: Target) -> Mention:
        # Encoders drop marks, control characters and spaces, and so have no vector for them.
        read = self._prose.showing([(start, end)]).spelling(start, end)
        if all(unicodedata.category(character)[0] in "MCZ" for character in read):
            raise InputError(
                f"The span {start} to {end} covers {self._text[start:end][:40]!a}, which holds no "
                "word. Offsets count code points, and the end is exclusive."
            )
        written, inventory = self._spelling(start, end), self._lexicon.inventory
        pos = parse_pos(target.pos) if target.pos else None
        rows: Sequence[int] = self._lexicon.candidates(written)
        if target.lemma:
            rows = inventory.senses(self._fold(target.lemma), pos) or self._senses_of(target.lemma)
        elif target.word and self._fold(target.word) != self._fold(written):
            named = self._senses_of(target.word)
            if self._lexicon.language.is_english:
                rows = [row for row in rows if row in named]
            else:
                rows = named or rows
        stored = (row for row in rows if row < inventory.first_modern)
        parts = tuple(dict.fromkeys(inventory.parts_of_speech[row] for row in stored))
        fitting = tuple(row for row in rows if pos in (None, inventory.parts_of_speech[row]))
        role = self._lexicon.language.role(written)
        if written.lower() in self._lexicon.language.answered_on_request:
            role = Role.CONTENT
        elif not (target.lemma or pos):
            role = self._roles.get((start, end), role)
        lemma = target.lemma and self._fold(target.lemma)
        return Mention(
            ((start, end),), self._lexicon.form(written), fitting, role, lemma, pos, parts
        )

    def _spelling(self, start: int, end: int) -> str:
        """A span inside markup has no plain spelling."""
        return self._prose.spelling(start, end) or self._text[start:end]

    @cached_property
    def _roles(self) -> dict[Offsets, Role]:
        return {token[:2]: token.role for token in self._prose.tokens}
