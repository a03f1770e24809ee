"""Calibrate a scorer on uses that neither its projections nor its sources have seen."""

import logging
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar

from metasense.store.scoring.scorer import Scorer
from metasense.trainer.data.encoding import EncodedCorpus
from metasense.trainer.evaluation.marking import Marked
from metasense.trainer.evaluation.measures import percent

logger = logging.getLogger("metasense")


def sharpened(scorer: Scorer, factor: float) -> Scorer:
    """The same ranking, with every score multiplied by `factor`."""
    head = scorer.context_head
    scaled = replace(
        head,
        temperature=np.asarray(factor * head.temperature),
        cue_weights=factor * head.cue_weights,
        prior=factor * head.prior,
    )
    return replace(scorer, context_head=scaled)


def best_sharpness(scorer: Scorer, corpus: EncodedCorpus) -> float:
    documents = corpus.held_back.where(~corpus.held_back.is_example)
    marked = Marked.of(documents, corpus.encoder.lexicon, scorer)
    logger.info("F1 on the held-back documents: %s", percent(marked.correct))

    def surprise(log_factor: float) -> float:
        scores = sharpened(scorer, float(np.exp(log_factor))).weigh(marked.scores.matches)
        return replace(marked, scores=scores).surprise

    return float(np.exp(minimize_scalar(surprise, bounds=(-3, 5), method="bounded").x))
