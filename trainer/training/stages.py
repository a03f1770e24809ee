"""The stages that make a sense space and its first reader."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.pipeline.heads import (
    ContextHead,
)
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.encoding import EncodedCorpus
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.training_set import make_training_set
from metasense.trainer.evaluation.bias import bias_table
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.merging.linear import agreement_with_contexts
from metasense.trainer.merging.running import merge_at_best_alpha, merged_space
from metasense.trainer.merging.supervision import Supervision, cross_fitted
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.readers.assembly import (
    Calibration,
    CalibrationUses,
    assemble_reader,
    calibrate,
)
from metasense.trainer.readers.scores import development_scores
from metasense.trainer.readers.wic_head import check_pairs
from metasense.trainer.recipe import CorpusSettings, Recipe
from metasense.trainer.sources.building import SenseFeatures, SourceBuilder
from metasense.trainer.sources.files import SourceFiles
from metasense.trainer.sources.inputs import SourceInputs

logger = logging.getLogger("metasense")
#: A source of the encoder's own vectors agrees far better, and one of another space not at all.
_LEAST_AGREEMENT = 0.15


@dataclass(frozen=True)
class BuiltSources:
    builder: SourceBuilder
    #: From the training uses alone, so that the held-back ones can calibrate.
    features: SenseFeatures
    supervision: Supervision


def build_sources(
    recipe: Recipe, data: TrainingData, files: SourceFiles, corpus: EncodedCorpus, device: str
) -> BuiltSources:
    check_pairs(data, corpus.held_back, recipe.required_corpus)
    logger.info("Building the sources")
    encoder, folds = corpus.encoder, recipe.required_corpus.folds
    inputs = SourceInputs(data.wordnet, encoder.cache, device, corpus.standardiser, files.sources)
    builder = SourceBuilder(inputs, recipe.sources)
    features = builder(corpus.training)
    supervision = cross_fitted(builder, features, corpus.training, encoder.lexicon, folds)
    if recipe.method.context_loss == "cosine" and not recipe.method.project:
        _warn_of_other_spaces(features, supervision)
    return BuiltSources(builder, features, supervision)


def _warn_of_other_spaces(features: SenseFeatures, supervision: Supervision) -> None:
    """The cosine loss starts each source as it is, and so needs it to meet the contexts."""
    for source in features.sources:
        if agreement_with_contexts(source, supervision) < _LEAST_AGREEMENT:
            logger.warning(
                "The source %s is not in the encoder's space, so NPMS will score poorly. Name "
                "the encoder that made it with --encoder; or, in a recipe, set method.project = "
                'true or method.context_loss = "ranking".',
                source.name,
            )


def scorer_of(
    recipe: Recipe,
    builder: SourceBuilder,
    features: SenseFeatures,
    merger: Merger,
) -> Scorer:
    """Its vectors have the recipe's bits, so that what is measured is what would be served."""
    space = merged_space(builder.inventory, features.sources, builder.bases, merger, recipe.bits)
    prior = recipe.required_corpus.prior_scale * features.prior_features @ merger.prior_weights
    head = ContextHead(
        merger.query_projection.astype(np.float32),
        np.array(merger.temperature, np.float32),
        merger.cue_weights.astype(np.float32),
        prior.astype(np.float32),
    )
    return Scorer(space, head)


def development_f1(corpus: EncodedCorpus, scorer: Scorer) -> float:
    return (
        percent(Predictions.of(corpus.development, corpus.encoder.lexicon, scorer).correct) or 0.0
    )


def merge(
    recipe: Recipe,
    sources: BuiltSources,
    corpus: EncodedCorpus,
    device: str,
    checkpoints: Path,
) -> tuple[float, Merger]:
    task = Task.of(recipe, sources.features, sources.supervision, device)
    trial = partial(scorer_of, recipe, sources.builder, sources.features)
    return merge_at_best_alpha(
        replace(task, checkpoints=checkpoints), lambda merger: development_f1(corpus, trial(merger))
    )


def calibrate_merge(
    recipe: Recipe, data: TrainingData, corpus: EncodedCorpus, trial: Scorer
) -> Calibration:
    """The vectors of `trial` must not have seen the held-back uses."""
    held_back, lexicon = corpus.held_back, corpus.encoder.lexicon
    running = held_back.where(~held_back.is_example)
    documents = Predictions.of(running, lexicon, trial)
    logger.info(
        "F1 on the held-back documents: %s; not the first sense: %s; unseen in training: %s",
        percent(documents.correct),
        percent(documents.correct[np.array(lexicon.inventory.numbers)[running.gold] > 1]),
        percent(documents.correct[~np.isin(running.gold, corpus.training.gold)]),
    )
    uses = CalibrationUses(held_back, [running])
    return calibrate(trial, uses, data, corpus.encoder, recipe.required_corpus, recipe.seed)


def first_reader(
    recipe: Recipe,
    data: TrainingData,
    encoder: CorpusEncoder,
    scorer: Scorer,
    calibration: Calibration,
) -> Reader:
    every = recipe.required_corpus.hold_back_every
    training_set = make_training_set(data, encoder.lexicon, every, examples=False)
    shards = training_set.take({"corpus": 1, "variants": 1}) or training_set.take({"verbs_only": 1})
    return assemble_reader(scorer, calibration, encoder, shards, shards, recipe.seed)


def with_scores(
    space: SenseSpace,
    reader: Reader,
    settings: CorpusSettings,
    data: TrainingData,
    encoder: CorpusEncoder,
) -> Reader:
    scores = development_scores(space, reader, data, encoder, settings.development)
    logger.info("Development scores: %s", scores)
    return replace(reader, about={**reader.about, "development_scores": scores})


def with_record(
    space: SenseSpace, record: Mapping[str, Any], data: TrainingData, features: SenseFeatures
) -> SenseSpace:
    about = {**record, "wordnet_licence": data.wordnet.licence}
    if data.bias_examples:
        merged = {"merged": space.vectors.__getitem__}
        about["bias"] = bias_table(data.bias_examples, space.inventory, features.sources, merged)
    return replace(space, about=about)
