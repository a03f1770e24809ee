"""Request and response bodies."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, model_validator

from metasense.app.engine.model import DEFAULT_K
from metasense.app.engine.results import (
    Comparison,
    EmbeddedWord,
    Neighbour,
    Notice,
    RelatedSense,
    SenseDetails,
    Vector,
    Word,
)
from metasense.app.engine.summary import EncoderInfo, LanguageInfo, StoreInfo
from metasense.store.pipeline.request import DEFAULT_TOP_K, LONGEST_CONTEXT
from metasense.store.pipeline.targets import PosSpelling, Span, Target, Term

# Any constraint makes pydantic refuse a lone surrogate, which could not be sent back as JSON.
Text = Annotated[str, Field(min_length=0)]
Count = Annotated[int, Field(ge=1, strict=True)]
LanguageCode = Annotated[str, Field(max_length=35)]

_DISAMBIGUATE: dict[str, Any] = {
    "text": "We fished from the river bank.",
    "targets": [{"word": "bank"}],
}
_WIC: dict[str, Any] = {
    "word": "bank",
    "sentence1": "We fished from the river bank.",
    "sentence2": "My bank raised its fees.",
}


def _request(*examples: dict[str, Any]) -> ConfigDict:
    return ConfigDict(extra="forbid", json_schema_extra={"examples": list(examples)})


MODERN = "False keeps the bundled modern senses out, so that every key is WordNet's."
LANG = "The language, as a code such as `it`. English by default."
TRANSLATE = "A language to give each sense's `translations` in."
ONE_PER_SYNSET = "Gives only the nearest sense of each synset."


class _TextRequest(BaseModel):
    modern: bool = Field(True, strict=True, description=MODERN)
    lang: LanguageCode | None = Field(None, description=LANG)
    translate: LanguageCode | None = Field(None, description=TRANSLATE)
    context: str | None = Field(
        None,
        max_length=LONGEST_CONTEXT,
        description="A field's name or a title. It is read with the text, and not answered.",
    )


class DisambiguateRequest(_TextRequest):
    model_config = _request(_DISAMBIGUATE, {"text": "She gave up sugar.", "top_k": 1})

    text: Text | None = Field(None, description="Give this or `tokens`.")
    tokens: list[Text] | None = Field(
        None,
        fail_fast=True,
        description="A text that is already cut up. Offsets count it joined by spaces.",
    )
    targets: list[Target] | None = Field(
        None, fail_fast=True, description="Leave out for every content word."
    )
    top_k: Count = Field(DEFAULT_TOP_K, description="The sense and its alternatives together.")
    min_confidence: float = Field(
        0.0, ge=0, le=1, strict=True, description="Below this, `sense` is null."
    )
    prior: float = Field(
        1.0, ge=0, le=1, strict=True, description="Scales the preference for common senses."
    )

    @model_validator(mode="after")
    def _has_one_text(self) -> Self:
        if (self.text is None) == (self.tokens is None):
            raise ValueError("give either `text` or `tokens`")
        return self

    @property
    def characters(self) -> int:
        return len(self.text or "") + sum(len(token) + 1 for token in self.tokens or ())


class WicRequest(_TextRequest):
    model_config = _request(_WIC)

    word: Term
    sentence1: Text
    sentence2: Text
    span1: Span | None = Field(None, description="Needed if the word occurs twice.")
    span2: Span | None = None
    lemma: Term | None = Field(None, description="Trusted, whatever the spans read.")
    pos: PosSpelling | None = None
    lang2: LanguageCode | None = Field(None, description="Of `sentence2`, if it is not `lang`.")
    word2: Term | None = Field(None, description="Of `sentence2`, if it is not `word`.")

    @property
    def characters(self) -> int:
        return max(len(self.sentence1), len(self.sentence2))


class SearchRequest(_TextRequest):
    model_config = _request({"text": "She posted a selfie.", "target": {"word": "selfie"}})

    text: Text | None = Field(None, description="Give this and `target`, or else `vector`.")
    target: Target | None = None
    vector: list[float] | None = Field(None, fail_fast=True, description="As /embed gives one.")
    k: Count = DEFAULT_K
    one_per_synset: bool = Field(False, strict=True, description=ONE_PER_SYNSET)

    @property
    def characters(self) -> int:
        return len(self.text or "")


class DisambiguateBatch(BaseModel):
    model_config = _request({"items": [_DISAMBIGUATE]})

    # Items are checked one by one, so that a bad one does not fail the others.
    items: list[SkipValidation[DisambiguateRequest]]


class WicBatch(BaseModel):
    model_config = _request({"items": [_WIC]})

    items: list[SkipValidation[WicRequest]]


class Problem(BaseModel):
    code: str = Field(examples=["invalid_request"])
    message: str = Field(examples=["The word 'bank' is not in the text, in any form."])


class Refusal(BaseModel):
    error: Problem


class Words(BaseModel):
    words: list[Word]
    warnings: list[Notice]


class EmbeddedWords(BaseModel):
    words: list[EmbeddedWord]
    warnings: list[Notice]


class SenseVector(BaseModel):
    sense: SenseDetails
    vector: Vector


class WordsBatch(BaseModel):
    results: list[Words | Refusal]


class ComparisonBatch(BaseModel):
    results: list[Comparison | Refusal]


class Neighbours(BaseModel):
    neighbours: list[Neighbour]


class SenseNeighbours(BaseModel):
    sense: SenseDetails
    neighbours: list[Neighbour]


class Relations(BaseModel):
    sense: SenseDetails
    related: list[RelatedSense]


class Senses(BaseModel):
    senses: list[SenseDetails]


class Status(BaseModel):
    status: str = Field(examples=["ok"])


class Info(BaseModel):
    version: str
    store: StoreInfo
    encoder: EncoderInfo | None = Field(description="Null for a store that cannot read text.")
    definitions: bool
    modern: bool = Field(description="Whether the store has the modern senses.")
    languages: dict[str, LanguageInfo] = Field(description="The other wordnets on this machine.")
    limits: dict[str, int]
