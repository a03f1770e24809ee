"""What MetaSense answers, in Python and as JSON."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field

from metasense.store.senses.inventory import Pos


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Sense(Result):
    """One meaning of one lemma."""

    key: str = Field(examples=["bank%1:17:01::"])
    lemma: str = Field(examples=["bank"])
    pos: Pos | None = Field(description="Null only in a store made from bare keys.")
    synset: str = Field(description="WordNet 3.0's offset and type.", examples=["09213565-n"])
    name: str = Field(description="The synset's name in NLTK.", examples=["bank.n.01"])
    definition: str | None = Field(
        description="Null when the machine has no WordNet.",
        examples=["sloping land (especially the slope beside a body of water)"],
    )
    synonyms: list[str] = Field(description="The synset's other lemmas.")
    inventory: str = Field(description="What the key belongs to.", examples=["WordNet 3.0"])


class ScoredSense(Sense):
    confidence: float = Field(description="The probability that this sense is the right one.")


class Neighbour(Sense):
    similarity: float = Field(description="The cosine of the two vectors.")


class Reason(StrEnum):
    """Why a word has no sense."""

    NOT_IN_INVENTORY = "not_in_inventory"
    WRONG_POS = "wrong_pos"
    NAME = "name"
    FUNCTION_WORD = "function_word"
    LOW_CONFIDENCE = "low_confidence"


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


class Comparison(Result):
    """Whether a word means the same in two sentences."""

    same_sense: bool
    probability: float = Field(description="The probability that the sense is the same.")
    first: Word
    second: Word
