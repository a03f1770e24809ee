"""Set how far a reader trusts its context, its prior and its inventory, on uses it has not seen."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.optimize import minimize_scalar

from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.candidates import Candidates
from metasense.store.pipeline.heads import NEVER_ABSENT, Classifier, Weights
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.supersenses import supersense
from metasense.trainer.data.uses import Uses
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.readers.classifiers import fit_logistic

logger = logging.getLogger("metasense")
_PRIOR_WEIGHTS = np.arange(0.2, 1.21, 0.05).round(2).tolist()
_SHORT_CONTEXT_WEIGHTS = np.arange(0.3, 1.11, 0.1).round(1).tolist()
#: The prior has counted the held-back documents too, so they would ask for more than this.
#: Fragments of SemEval-2007 ask for about 2.
_SHORT_PRIOR_WEIGHTS = np.arange(1, 2.1, 0.25).tolist()
#: The most that the last two cues may weigh; chosen on the English Web Treebank's development set.
_AGAINST_LISTED_FORMS = (-1.5, -6.0)


def preferring_base_forms(scorer: Scorer) -> Scorer:
    """WordNet lists "services" and "best" as lemmas, but they are mostly forms of others."""
    head = scorer.context_head
    weights = head.cue_weights.copy()
    weights[-2:] = np.minimum(weights[-2:], _AGAINST_LISTED_FORMS)
    return replace(scorer, context_head=replace(head, cue_weights=weights))


def sharpened(scorer: Scorer, factor: float, prior_weight: float = 1.0) -> Scorer:
    """`factor` multiplies every score, and so keeps the ranking."""
    head = scorer.context_head
    scaled = replace(
        head,
        temperature=np.asarray(factor * head.temperature),
        cue_weights=factor * head.cue_weights,
        prior=factor * prior_weight * head.prior,
    )
    return replace(scorer, context_head=scaled)


def log_loss(sets: Sequence[Predictions], scorer: Scorer, weights: Weights | None = None) -> float:
    """Weigh the sets' matches anew with `scorer`, and return the mean of their losses."""
    again = (replace(one, scores=scorer.weigh(one.scores.matches, weights)) for one in sets)
    return float(np.mean([one.log_loss for one in again]))


def best_sharpness(scorer: Scorer, sets: Sequence[Predictions]) -> float:
    def loss(log_factor: float) -> float:
        return log_loss(sets, sharpened(scorer, float(np.exp(log_factor))))

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 5), method="bounded").x))


def best_prior_weight(
    scorer: Scorer, running: Sequence[Predictions], rare: Predictions, rare_weight: float
) -> float:
    """Running text alone would choose a prior that drowns the senses that people look up."""
    sharp = sharpened(scorer, best_sharpness(scorer, running))

    def loss(weight: float) -> float:
        weights = Weights(prior=weight)
        on_rare = log_loss([rare], sharp, weights)
        return (1 - rare_weight) * log_loss(running, sharp, weights) + rare_weight * on_rare

    return float(min(_PRIOR_WEIGHTS, key=loss))


def short_text_factors(scorer: Scorer, by_length: Sequence[Predictions]) -> np.ndarray:
    """From texts of one word, of two, and so on. One word alone has no context to trust."""

    def best(predictions: Predictions, on_context: Sequence[float]) -> Weights:
        choices = [Weights(*pair) for pair in product(on_context, _SHORT_PRIOR_WEIGHTS)]
        return min(choices, key=lambda weights: log_loss([predictions], scorer, weights))

    rows = [
        best(predictions, _SHORT_CONTEXT_WEIGHTS if at else [0.0])
        if len(predictions.right)
        else Weights()
        for at, predictions in enumerate(by_length)
    ]
    return np.array(rows, np.float32).reshape(-1, 2)


def fit_absence_head(
    uses: Uses, unfit: Uses | None, lexicon: Lexicon, scorer: Scorer, share: float
) -> Classifier:
    """Tell whole lists of candidates from those that lack the right sense.

    Those are the lists of `unfit`, and lists from which the gold sense's supersense is hidden.
    """
    if not share:
        return NEVER_ABSENT
    inventory = lexicon.inventory
    whole, _ = uses.candidates(lexicon, scorer.space.covered, pooled=False)
    others = []
    for at, use in enumerate(uses.items):
        kin = {supersense(inventory.keys[row]) for row in use.gold}
        rows = whole.rows[whole.entries(at)].tolist()
        others.append([row for row in rows if supersense(inventory.keys[row]) not in kin])
    lacking = Candidates.of(inventory, [use.word for use in uses.items], others)
    present, absent = (
        scorer.absence_features(scorer(uses.contexts, some))[np.diff(some.bounds) > 0]
        for some in (whole, lacking)
    )
    if unfit:
        real = scorer.absence_features(Predictions.of(unfit, lexicon, scorer).scores)
        # The real ones are few, and together weigh as much as the others.
        absent = np.concatenate([absent, real.repeat(max(1, len(absent) // len(real)), axis=0)])
    if not len(absent):
        return NEVER_ABSENT
    is_absent = np.repeat([False, True], [len(present), len(absent)])
    head = fit_logistic(np.concatenate([present, absent]), is_absent)
    rarer = np.log(share / (1 - share) * len(present) / len(absent))
    return replace(head, bias=(head.bias + rarer).astype(np.float32))
