"""A reader: an encoder, with all that is fitted to it to aim at one sense space."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.lang.prose import PlainText
from metasense.store.pipeline.encode import Passage, Reading, SpannedText
from metasense.store.pipeline.heads import (
    NEVER_ABSENT,
    Classifier,
    ContextHead,
    PhraseHead,
    Standardiser,
    WicHead,
    WordClassHead,
)
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace

_PROBE = "The crew mopped the deck while two cranes lifted steel from the river bank."
_PROBED_SPANS = ((9, 15), (35, 41), (70, 74))
#: A multiword term that someone took the trouble to list is nearly always used as one.
_OWN_PHRASE_LOG_ODDS = 20.0


@dataclass(frozen=True)
class TranslationSettings:
    """How a reader that learned mostly from English reads other languages.

    The defaults were chosen on model-labelled running text and on MCL-WiC's development sets.
    """

    #: How far English frequencies hold in another language.
    prior_weight: float = 1.5
    #: Added to the prior for a word's place in the bundled lexicon; see `ForeignInventory`.
    place_priors: tuple[float, ...] = (1.0, 0.1, -0.2, 0.0, -1.4)
    #: Multiplies the temperature, and so calibrates the confidence.
    context_weight: float = 1.25
    #: Multiplies the odds of a name, which the reader sees too often in unfamiliar words.
    name_odds: float = 0.2
    #: The share of a word's probability that is spread over all four parts of speech, since
    #: lexicons and treebanks disagree on them.
    class_smoothing: float = 0.1
    #: The logit of /wic is multiplied by the first and moved by the second. It also gains the
    #: third times the likeness of the two uses' probabilities over meanings.
    wic_sharpness: float = 1.0
    wic_shift: float = -2.8
    wic_likeness: float = 3.0
    #: Above those for English, since here any word may be taken for a function word.
    likely_function_word: float = 0.8
    sure_function_word: float = 0.98


@dataclass(frozen=True)
class Reader:
    space_id: str
    encoder: EncoderSpec
    reading: Reading
    #: What `probe` gave in training, to tell whether an encoder is the right one.
    reference: np.ndarray
    standardiser: Standardiser
    context_head: ContextHead
    class_head: WordClassHead
    phrase_head: PhraseHead
    wic_head: WicHead
    #: How it was made and its development scores, as JSON values.
    about: Mapping[str, Any]
    #: Gives the chance that no candidate fits, from `Scorer.absence_features`.
    absence_head: Classifier = NEVER_ABSENT
    #: A sense below this is never the answer.
    least_confidence: float = 0.0
    translation: TranslationSettings = field(default_factory=TranslationSettings)

    def __post_init__(self) -> None:
        if len(self.phrase_head.log_odds) != self.known_senses:
            raise ValueError("the reader's tables differ in length")

    @property
    def known_senses(self) -> int:
        return len(self.context_head.prior)

    def scorer(self, space: SenseSpace) -> Scorer:
        prior = self.context_head.prior.copy()
        for row, taught in space.taught_by_row.items():
            prior[row] += np.log(taught.weight)
        head = replace(self.context_head, prior=prior)
        return Scorer(space, head, self.class_head.sense_evidence)

    def for_senses(self, rows: np.ndarray) -> "Reader":
        """Return the reader of an inventory made of these rows. A row of -1 is an unseen sense."""
        prior = np.append(self.context_head.prior, np.median(self.context_head.prior))
        log_odds = np.append(self.phrase_head.log_odds, np.float32(0))
        return replace(
            self,
            context_head=replace(self.context_head, prior=prior[rows]),
            phrase_head=replace(self.phrase_head, log_odds=log_odds[rows]),
        )

    def extended(self, inventory: Inventory, kept: int) -> "Reader":
        """For an inventory whose first `kept` senses it knows; the others are a glossary's."""
        if kept == len(inventory) == self.known_senses:
            return self
        known, added = self.context_head.prior[:kept], range(kept, len(inventory))
        # A field's own sense is taken to be as common as the commonest sense of its word.
        rivals = (
            inventory.senses(inventory.lemmas[r], inventory.parts_of_speech[r]) for r in added
        )
        prior = [known[[row for row in rows if row < kept]].max(initial=0) for rows in rivals]
        log_odds = np.full(len(added), _OWN_PHRASE_LOG_ODDS, np.float32)
        return replace(
            self,
            context_head=replace(
                self.context_head, prior=np.append(known, np.array(prior, np.float32))
            ),
            phrase_head=replace(
                self.phrase_head, log_odds=np.append(self.phrase_head.log_odds[:kept], log_odds)
            ),
        )


def probe(encoder: Encoder, reading: Reading, standardiser: Standardiser) -> np.ndarray:
    """Unit vectors of a few fixed words."""
    text = SpannedText(PlainText.of(_PROBE), [0], _PROBED_SPANS)
    passage = Passage(encoder.cutter, reading, [text])
    return standardiser(passage.read(lambda windows: enumerate(encoder.encode(windows)))).word
