"""The stages that make a new reader for a sense space that exists."""

import hashlib
import json
import logging
import shutil
from collections.abc import Sequence
from functools import partial

import numpy as np

from metasense.store.encoder.own_weights import NO_WEIGHTS
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.format.storage import read_store
from metasense.store.io.files import cache_folder, sha256
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.glosses import gloss_samples
from metasense.trainer.data.hard_cases import (
    brand_names,
    capitalised_words,
    fragments,
    participles,
    split_verbs,
    unfit_shards,
)
from metasense.trainer.data.inputs import teacher_path
from metasense.trainer.data.loading import Places, TrainingData
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.parsing import Parser
from metasense.trainer.data.training_set import (
    TrainingSet,
    make_training_set,
    rare_uses,
    tagged_uses,
)
from metasense.trainer.data.uses import corpus_uses
from metasense.trainer.readers.assembly import CalibrationUses, assemble_reader, calibrate
from metasense.trainer.recipe import PartTeacher, ReaderRecipe
from metasense.trainer.tuning.loop import Tuned, tune
from metasense.trainer.tuning.windows import Teacher, make_windows

logger = logging.getLogger("metasense")
_BRANDS = 3000
#: Without these, the word classifier takes the last word of "the line is engaged" for a verb.
_PARTICIPLE_SHARDS = 8
#: A few numbers are calibrated, and a part of the modern development set is enough for that.
_MODERN_SHARD_EVERY = 3
_LONGEST_SHORT_TEXT = 4
_SHORT_TEXTS_OF_A_LENGTH = 1000


def training_set_of(
    recipe: ReaderRecipe, data: TrainingData, places: Places, lexicon: Lexicon
) -> tuple[TrainingSet, dict[str, str]]:
    """With the hashes of the files that it adds to `data`."""
    datasets, shares = Datasets(places.data), (recipe.reader.lessons, recipe.tuning.lessons)
    files = datasets.tagged_glosses() if any(share.glosses for share in shares) else []
    if not files and any(share.glosses for share in shares):
        logger.warning(
            "Training goes on without tagged glosses, so the reader will know fewer rare senses. "
            "They need the Gloss Corpus's verb.xml in the data folder; see docs/training.md."
        )
    make = partial(
        make_training_set,
        data,
        lexicon,
        recipe.corpus.hold_back_every,
        examples=recipe.corpus.examples,
        glosses=[sample for path in files for sample in gloss_samples(path, lexicon)],
    )
    hashes = {path.name: sha256(path) for path in files}
    if recipe.reader.parser is None:
        return make(), hashes
    masc, parser = datasets.masc(), Parser(recipe.reader.parser)
    if masc is None or not parser.is_installed:
        logger.warning(
            "Training goes on without modern text, so the reader will be weaker on raw text. That "
            "needs masc.tar.xz in the data folder and spaCy's %s; see docs/training.md.",
            recipe.reader.parser,
        )
        return make(), hashes
    modern = read_masc(masc)[:: recipe.reader.masc_every]
    return make(modern=modern, parser=parser), hashes | {masc.name: sha256(masc)}


def open_teacher(
    named: str | PartTeacher, space: SenseSpace, training_set: TrainingSet, device: str
) -> Teacher:
    name = named if isinstance(named, str) else named.name
    shards = None if isinstance(named, str) else training_set.take(named.lessons.model_dump())
    store = read_store(teacher_path(name))
    if (reader := store.default_reader) is None or store.space.id != space.id:
        raise ResourceError(f"The teacher {name} has no reader of this sense space. Name another.")
    return Teacher(reader, CorpusEncoder.of(reader, space.inventory, device), shards)


def tuned_encoder(
    recipe: ReaderRecipe,
    senses: np.ndarray,
    training_set: TrainingSet,
    lexicon: Lexicon,
    teachers: Sequence[Teacher],
    device: str,
    earlier: Reader | None = None,
) -> Tuned:
    """Tune the published encoder, or go on from an `earlier` reader's. The result is cached.

    `senses` has the sense vectors of each fold of the samples.
    """
    encoder, settings = recipe.encoder, recipe.tuning
    own, first = earlier.encoder.own if earlier else NO_WEIGHTS, earlier or teachers[0].reader
    untuned = open_encoder(EncoderSpec(encoder.name, encoder.revision, encoder.layers, own), device)
    if not (settings.top_layers or earlier) and first.encoder == untuned.encoder.spec:
        return Tuned(first.encoder, first.standardiser, first.context_head)
    shards = training_set.take(settings.lessons.model_dump())
    inputs = [
        recipe.model_dump(mode="json", include={"seed", "encoder"}),
        settings.model_dump(mode="json", exclude={"lessons"}),
        [(one.text, [label.gold for label in one.labels]) for shard in shards for one in shard],
        [hashlib.sha256(senses.tobytes()).hexdigest(), untuned.encoder.identity],
        [teacher.encoder.cache.encoder.identity for teacher in teachers],
    ]
    digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
    result = cache_folder() / "tuned" / f"{digest}.bin"
    if (tuned := Tuned.read(result, untuned.encoder.spec)) is None:
        student = CorpusEncoder(untuned, encoder.reading, lexicon)
        windows = make_windows(shards, student, teachers, settings, len(senses))
        checkpoints = cache_folder() / "checkpoints" / digest
        tuned = tune(untuned, windows, senses, first, settings, recipe.seed, device, checkpoints)
        tuned.save(result)
        shutil.rmtree(checkpoints, ignore_errors=True)
    return tuned


def _calibration_uses(
    recipe: ReaderRecipe, data: TrainingData, training_set: TrainingSet, encoder: CorpusEncoder
) -> CalibrationUses:
    """The space's vectors have seen the held-back documents, so development sets are preferred."""
    held_back = tagged_uses(training_set.held_back, encoder, "Reading the held-back samples")
    running = [held_back.where(~held_back.is_example)]
    if data.development:
        running = [corpus_uses(data.development, encoder, "Encoding the development set")]
    unfit = None
    if modern := training_set.modern_development[::_MODERN_SHARD_EVERY]:
        running.append(tagged_uses(modern, encoder, "Reading the modern development set"))
        unfit = tagged_uses(unfit_shards(training_set), encoder, "Reading unfit uses", unfit=True)
    short = [
        tagged_uses(
            fragments(training_set.held_back, words, _SHORT_TEXTS_OF_A_LENGTH),
            encoder,
            "Reading short texts",
        )
        for words in range(1, _LONGEST_SHORT_TEXT + 1)
    ]
    rare = rare_uses(data, encoder)
    return CalibrationUses(held_back, running, rare, recipe.reader.rare_weight, short, unfit)


def fit_reader(
    recipe: ReaderRecipe,
    scorer: Scorer,
    data: TrainingData,
    training_set: TrainingSet,
    encoder: CorpusEncoder,
) -> Reader:
    uses, shares = _calibration_uses(recipe, data, training_set, encoder), recipe.reader.lessons
    calibration = calibrate(scorer, uses, data, encoder, recipe.corpus, recipe.seed)
    shards = training_set.take(shares.model_dump())
    shards += brand_names(training_set, encoder.lexicon, int(_BRANDS * shares.variants))
    counted = training_set.take(shares.model_dump() | {"corpus": 1.0})
    if spelling := recipe.reader.spelling:
        verbs = split_verbs(training_set, encoder.lexicon)
        adjectives = participles(training_set, encoder.lexicon)[:_PARTICIPLE_SHARDS]
        shards += capitalised_words(training_set) + verbs + adjectives
        counted += verbs
    return assemble_reader(
        scorer, calibration, encoder, shards, counted, recipe.seed, with_spelling=spelling
    )
