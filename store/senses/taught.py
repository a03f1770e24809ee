"""What a glossary teaches of a sense, beyond its vector."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np


def _no_vectors() -> np.ndarray:
    return np.empty((0, 0), np.float32)


@dataclass(frozen=True)
class Taught:
    examples: tuple[str, ...]
    #: Unit vectors in the senses' space, of the examples' uses as one reader or several saw them.
    queries: np.ndarray
    #: Multiplies the sense's prior odds.
    weight: float = 1.0
    #: A key.
    hypernym: str | None = None
    #: A use whose cosine to the nearest example passes `floor` gains `gain` times the square of
    #: the excess. Both were chosen on the development half of the modern senses' test sentences.
    floor: float = 0.6
    gain: float = 3.5
    #: The glossary's other columns.
    fields: Mapping[str, str] = field(default_factory=dict)
    #: In a store with no WordNet, the vectors of WordNet's other senses of the word, and how much
    #: commoner each is than this one, as log-odds. They are never shown, but they may win a use.
    rivals: np.ndarray = field(default_factory=_no_vectors)
    rival_priors: tuple[float, ...] = ()
    #: How far a sense that has no examples leans on the topic of a sentence.
    topic_weight: float = 0.0

    def pull(self, query: np.ndarray) -> float:
        """It is 0 far from the examples, so that other uses keep their senses."""
        nearest = float((self.queries @ query).max(initial=self.floor))
        return self.gain * (nearest - self.floor) ** 2

    def after(self, earlier: "Taught") -> "Taught":
        return replace(
            self,
            examples=tuple(dict.fromkeys(earlier.examples + self.examples)),
            queries=np.concatenate([earlier.queries, self.queries]),
            weight=earlier.weight if self.weight == 1 else self.weight,
            hypernym=self.hypernym or earlier.hypernym,
            fields={**earlier.fields, **self.fields},
            rivals=earlier.rivals,
            rival_priors=earlier.rival_priors,
            topic_weight=0.0 if self.examples else earlier.topic_weight,
        )
