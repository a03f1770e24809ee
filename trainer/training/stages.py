"""The stages of training. Each takes what it needs and returns a named result."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.format.reader import Reader, probe
from metasense.store.scoring.heads import ContextHead, PhraseHead, WicHead, WordClassHead
from metasense.store.scoring.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.encoding import EncodedCorpus
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.evaluation.bias import bias_table
from metasense.trainer.evaluation.marking import Marked
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.merging.running import merge_at_best_alpha, merged_space
from metasense.trainer.merging.supervision import Supervision, cross_fitted
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.readers.calibration import best_sharpness, sharpened
from metasense.trainer.readers.scores import development_scores
from metasense.trainer.readers.wic_head import fit_wic_head
from metasense.trainer.recipe import Recipe
from metasense.trainer.sources.building import SenseFeatures, SourceBuilder
from metasense.trainer.sources.files import SourceFiles
from metasense.trainer.sources.inputs import SourceInputs

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class BuiltSources:
    builder: SourceBuilder
    #: From the training uses alone, so that the held-back ones can calibrate.
    features: SenseFeatures
    supervision: Supervision


@dataclass(frozen=True)
class Calibration:
    #: Of vectors that have not seen the held-back uses; already sharpened.
    trial: Scorer
    sharpness: float
    wic_head: WicHead


def build_sources(
    recipe: Recipe, data: TrainingData, files: SourceFiles, corpus: EncodedCorpus, device: str
) -> BuiltSources:
    logger.info("Building the sources")
    encoder, folds = corpus.encoder, recipe.required_corpus.folds
    inputs = SourceInputs(data.wordnet, encoder.cache, device, corpus.standardiser, files.sources)
    builder = SourceBuilder(inputs, recipe.sources)
    features = builder(corpus.training)
    supervision = cross_fitted(builder, features, corpus.training, encoder.lexicon, folds)
    return BuiltSources(builder, features, supervision)


def scorer_of(
    recipe: Recipe,
    builder: SourceBuilder,
    features: SenseFeatures,
    class_head: WordClassHead,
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
    return Scorer(space, head, class_head)


def development_f1(corpus: EncodedCorpus, scorer: Scorer) -> float:
    return percent(Marked.of(corpus.development, corpus.encoder.lexicon, scorer).correct) or 0.0


def merge(
    recipe: Recipe,
    sources: BuiltSources,
    corpus: EncodedCorpus,
    class_head: WordClassHead,
    device: str,
    checkpoints: Path,
) -> tuple[float, Merger]:
    task = Task.of(recipe, sources.features, sources.supervision, device)
    trial = partial(scorer_of, recipe, sources.builder, sources.features, class_head)
    return merge_at_best_alpha(
        replace(task, checkpoints=checkpoints), lambda merger: development_f1(corpus, trial(merger))
    )


def calibrate(
    recipe: Recipe, data: TrainingData, corpus: EncodedCorpus, trial: Scorer
) -> Calibration:
    sharpness = best_sharpness(trial, corpus)
    trial = sharpened(trial, sharpness)
    wic_head = fit_wic_head(data, corpus, trial, recipe.required_corpus, recipe.seed)
    return Calibration(trial, sharpness, wic_head)


def assemble_reader(
    corpus: EncodedCorpus, scorer: Scorer, phrase_head: PhraseHead, calibration: Calibration
) -> Reader:
    encoder, reading = corpus.encoder.cache.encoder, corpus.encoder.reading
    return Reader(
        space_id=scorer.space.id,
        encoder=encoder.spec,
        reading=reading,
        reference=probe(encoder, reading, corpus.standardiser),
        standardiser=corpus.standardiser,
        context_head=sharpened(scorer, calibration.sharpness).context_head,
        class_head=scorer.class_head,
        phrase_head=phrase_head,
        wic_head=calibration.wic_head,
        about={},
    )


def with_scores(
    space: SenseSpace, reader: Reader, recipe: Recipe, data: TrainingData, encoder: CorpusEncoder
) -> Reader:
    scores = development_scores(space, reader, data, encoder, recipe.required_corpus.development)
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
