"""What MetaSense answers, in Python and as JSON."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

from metasense.store.pipeline.decide import Reason
from metasense.store.senses.inventory import Pos
from metasense.store.senses.usage import Usage


def _is_absent(value: object) -> bool:
    return value is None


#: A NumPy array in the library, and a list of numbers in JSON.
Vector = Annotated[
    np.ndarray,
    PlainValidator(lambda values: np.asarray(values, np.float32)),
    PlainSerializer(lambda vector: vector.astype(float).round(6).tolist(), when_used="json"),
    WithJsonSchema({"type": "array", "items": {"type": "number"}}),
]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Sense(Result):
    """One sense of one lemma."""

    key: str = Field(examples=["bank%1:17:01::"])
    lemma: str = Field(examples=["bank"])
    pos: Pos | None = Field(description="Null only in a store made from bare keys.")
    synset: str = Field(description="WordNet 3.0's offset and type.", examples=["09213565-n"])
    name: str = Field(description="The synset's name in NLTK.", examples=["bank.n.01"])
    definition: str | None = Field(
        description="Null when the machine has no WordNet.",
        examples=["sloping land (especially the slope beside a body of water)"],
    )
    synonyms: list[str] = Field(description="The synset's other lemmas; slurs only beside a slur.")
    inventory: str = Field(description="What the key belongs to.", examples=["WordNet 3.0"])
    usage: list[Usage] = Field([], description="How the word is regarded in this sense.")
    meaning: str = Field(
        default_factory=lambda fields: fields["key"],
        description="The first key of the senses that a reader would not tell from this one.",
        examples=["bank%1:17:01::"],
    )
    ili: str | None = Field(
        None, description="Its id in the Interlingual Index.", examples=["i85041"]
    )
    translations: list[str] | None = Field(
        None,
        description="Its words in the language `translate`, best first.",
        exclude_if=_is_absent,
    )
    fields: dict[str, str] | None = Field(
        None, description="A glossary's other columns, where it had any.", exclude_if=_is_absent
    )


class SenseDetails(Sense):
    """A sense as a dictionary shows it."""

    examples: list[str] = Field(description="WordNet's, then those that a glossary taught.")
    supersense: str | None = Field(description="Its broad class.", examples=["noun.object"])
    frequency: int | None = Field(description="WordNet's count of its tagged uses.")


class Relation(StrEnum):
    HYPERNYM = "hypernym"
    HYPONYM = "hyponym"
    ANTONYM = "antonym"
    PART = "part"
    WHOLE = "whole"
    DERIVATION = "derivation"
    SIMILAR = "similar"
    ENTAILMENT = "entailment"
    CAUSE = "cause"
    ATTRIBUTE = "attribute"
    DOMAIN = "domain"
    DOMAIN_TERM = "domain_term"


class RelatedSense(Sense):
    kind: Relation = Field(description="What it is to the sense that was asked about.")


class ScoredSense(Sense):
    confidence: float = Field(description="The probability that this sense is the right one.")
    meaning_confidence: float = Field(
        default_factory=lambda fields: fields["confidence"],
        description="The probability that one of the senses of its `meaning` is the right one.",
    )


class Neighbour(Sense):
    similarity: float = Field(description="The cosine of the two vectors.")


class WordSpan(Result):
    start: int
    end: int


class Notice(Result):
    """Something that the caller should know of an answer."""

    code: str = Field(examples=["not_english"])
    message: str


class Word(Result):
    """One use of a word. Offsets count code points, and `end` is exclusive."""

    text: str = Field(examples=["bank"])
    start: int
    end: int
    lemma: str | None = Field(examples=["bank"])
    pos: Pos | None
    sense: ScoredSense | None
    alternatives: list[ScoredSense] = Field(description="The next best senses, best first.")
    reason: str | None = Field(description="Why `sense` is null.", examples=[None])
    reason_code: Reason | None = Field(None, description="The same, for programs.", examples=[None])
    spans: list[WordSpan] = Field(
        [], description="Every part. Of a split phrase, `start` and `end` are the first's."
    )
    sentence: WordSpan | None = Field(None, description="The sentence that holds it.")
    tokens: list[int] | None = Field(
        default=None, description="Which of the request's `tokens` it is.", exclude_if=_is_absent
    )


class EmbeddedWord(Word):
    vector: Vector = Field(description="Of unit length, in the senses' space.")


AnyWord = TypeVar("AnyWord", bound=Word)


class WordList(list[AnyWord], Generic[AnyWord]):
    """A text's words in order, with any `warnings` about the text."""

    def __init__(self, words: Iterable[AnyWord] = (), warnings: Iterable[Notice] = ()) -> None:
        super().__init__(words)
        self.warnings = list(warnings)


class Comparison(Result):
    """Whether a word means the same in two sentences."""

    same_sense: bool
    probability: float = Field(description="The probability that the meaning is the same.")
    first: Word
    second: Word
    warnings: list[Notice] = []
