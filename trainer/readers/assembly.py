"""Make a reader of an encoder and its projection: calibrate them, then fit the heads."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metasense.store.pipeline.heads import Classifier, WicHead
from metasense.store.pipeline.reader import Reader, probe
from metasense.store.pipeline.scorer import Scorer
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.training_set import Shard
from metasense.trainer.data.uses import Uses
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.readers.calibration import (
    best_prior_weight,
    best_sharpness,
    fit_absence_head,
    preferring_base_forms,
    sharpened,
    short_text_factors,
)
from metasense.trainer.readers.raw_text_heads import fit_class_head, fit_phrase_head
from metasense.trainer.readers.wic_head import fit_wic_head
from metasense.trainer.recipe import CorpusSettings

logger = logging.getLogger("metasense")
_LEAST_CONFIDENCE = 0.02


@dataclass(frozen=True)
class CalibrationUses:
    """Tagged uses that the projection was not trained on."""

    #: Documents and examples, which give the WiC pairs and the lists of candidates.
    held_back: Uses
    #: Sets of running text, each of which counts alike.
    running: Sequence[Uses]
    #: Uses in which any sense is as likely as another, and their weight against `running`.
    rare: Uses | None = None
    rare_weight: float = 0.0
    #: Texts of one word, of two, and so on.
    short: Sequence[Uses] = ()
    #: Uses that no sense fits. The `gold` of each lists the senses that it does not have.
    unfit: Uses | None = None


@dataclass(frozen=True)
class Calibration:
    sharpness: float
    prior_weight: float
    short_text_factors: np.ndarray
    wic_head: WicHead
    absence_head: Classifier

    def applied(self, scorer: Scorer) -> Scorer:
        return _scaled(scorer, self.sharpness, self.prior_weight, self.short_text_factors)


def _scaled(scorer: Scorer, sharpness: float, prior_weight: float, factors: np.ndarray) -> Scorer:
    scorer = preferring_base_forms(sharpened(scorer, sharpness, prior_weight))
    return replace(scorer, context_head=replace(scorer.context_head, short_text_factors=factors))


def calibrate(
    scorer: Scorer,
    uses: CalibrationUses,
    data: TrainingData,
    encoder: CorpusEncoder,
    settings: CorpusSettings,
    seed: int,
) -> Calibration:
    def predicted(some: Uses) -> Predictions:
        return Predictions.of(some, encoder.lexicon, scorer)

    running, prior_weight = list(map(predicted, uses.running)), 1.0
    if uses.rare:
        prior_weight = best_prior_weight(scorer, running, predicted(uses.rare), uses.rare_weight)
    sharpness = best_sharpness(sharpened(scorer, 1, prior_weight), running)
    logger.info("The prior's weight is %s, and the sharpness %.2f", prior_weight, sharpness)
    short = list(map(predicted, uses.short))
    factors = short_text_factors(sharpened(scorer, sharpness, prior_weight), short)
    scaled = _scaled(scorer, sharpness, prior_weight, factors)
    return Calibration(
        sharpness,
        prior_weight,
        factors,
        fit_wic_head(data, uses.held_back, encoder, scaled, settings, seed),
        fit_absence_head(
            uses.held_back, uses.unfit, encoder.lexicon, scaled, settings.absent_share
        ),
    )


def assemble_reader(
    scorer: Scorer,
    calibration: Calibration,
    encoder: CorpusEncoder,
    shards: Sequence[Shard],
    counted: Sequence[Shard],
    seed: int,
    *,
    with_spelling: bool = True,
) -> Reader:
    """The heads for raw text are fitted on `shards`. `counted` says how often phrases join."""
    scorer, standardiser = calibration.applied(scorer), encoder.standardiser
    assert standardiser is not None
    class_head = fit_class_head(shards, encoder, seed, with_spelling=with_spelling)
    return Reader(
        space_id=scorer.space.id,
        encoder=encoder.cache.encoder.spec,
        reading=encoder.reading,
        reference=probe(encoder.cache.encoder, encoder.reading, standardiser),
        standardiser=standardiser,
        context_head=scorer.context_head,
        class_head=class_head,
        phrase_head=fit_phrase_head(shards, counted, encoder, scorer, class_head, seed),
        wic_head=calibration.wic_head,
        about={},
        absence_head=calibration.absence_head,
        least_confidence=_LEAST_CONFIDENCE,
    )
