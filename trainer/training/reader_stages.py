"""The stages that make a new reader for a sense space that exists."""

import hashlib
import json
import logging
import shutil
from dataclasses import replace
from functools import partial

from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.format.storage import read_store
from metasense.store.io.files import cache_folder, sha256
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.reader import Reader, probe
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.glosses import gloss_lessons
from metasense.trainer.data.inputs import teacher_path
from metasense.trainer.data.loading import Places, TrainingData
from metasense.trainer.data.masc import read_masc
from metasense.trainer.data.parsing import Parser
from metasense.trainer.data.syllabus import (
    Syllabus,
    brand_names,
    fragments,
    make_syllabus,
    rare_uses,
    tagged_uses,
)
from metasense.trainer.data.uses import Uses, corpus_uses
from metasense.trainer.evaluation.marking import Marked
from metasense.trainer.readers.calibration import (
    best_prior_weight,
    best_sharpness,
    fit_absence_head,
    preferring_base_forms,
    sharpened,
    short_text_factors,
)
from metasense.trainer.readers.raw_text_heads import (
    LEAST_CONFIDENCE,
    fit_class_head,
    fit_phrase_head,
)
from metasense.trainer.readers.wic_head import fit_wic_head
from metasense.trainer.recipe import PartTeacher, ReaderRecipe
from metasense.trainer.tuning.exercises import Teacher, make_exercises
from metasense.trainer.tuning.loop import Tuned, tune

logger = logging.getLogger("metasense")
_BRANDS = 3000
_LONGEST_SHORT_TEXT = 4
_SHORT_TEXTS_OF_A_LENGTH = 1000


def syllabus_of(
    recipe: ReaderRecipe, data: TrainingData, places: Places, lexicon: Lexicon
) -> tuple[Syllabus, dict[str, str]]:
    """With the hashes of the files that it adds to `data`."""
    datasets, shares = Datasets(places.data), (recipe.reader.lessons, recipe.tuning.lessons)
    files = datasets.tagged_glosses() if any(share.glosses for share in shares) else []
    if not files and any(share.glosses for share in shares):
        logger.warning(
            "Training goes on without tagged glosses, so the reader will know fewer rare senses. "
            "They need the Gloss Corpus's verb.xml in the data folder; see docs/training.md."
        )
    make = partial(
        make_syllabus,
        data,
        lexicon,
        recipe.corpus.hold_back_every,
        examples=recipe.corpus.examples,
        glosses=[lesson for path in files for lesson in gloss_lessons(path, lexicon)],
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


def _teacher(
    named: str | PartTeacher, space: SenseSpace, syllabus: Syllabus, device: str
) -> Teacher:
    name = named if isinstance(named, str) else named.name
    shards = None if isinstance(named, str) else syllabus.take(named.lessons.model_dump())
    store = read_store(teacher_path(name))
    if (reader := store.default_reader) is None or store.space.id != space.id:
        raise ResourceError(f"The teacher {name} has no reader of this sense space. Name another.")
    return Teacher(reader, CorpusEncoder.of(reader, space.inventory, device), shards)


def tuned_encoder(
    recipe: ReaderRecipe,
    space: SenseSpace,
    data: TrainingData,
    syllabus: Syllabus,
    lexicon: Lexicon,
    device: str,
) -> Tuned:
    """The result stays in the cache, so a change to the later stages' settings is quick."""
    encoder, settings = recipe.encoder, recipe.tuning
    untuned = open_encoder(EncoderSpec(encoder.name, encoder.revision, encoder.layers), device)
    teachers = [_teacher(named, space, syllabus, device) for named in settings.teachers]
    first = teachers[0].reader
    if not settings.top_layers and first.encoder == untuned.encoder.spec:
        return Tuned(first.encoder, first.standardiser, first.context_head)
    inputs = [
        recipe.model_dump(mode="json", include={"seed", "encoder", "tuning"}),
        [recipe.corpus.hold_back_every, [len(shards) for shards in syllabus.shards.values()]],
        [space.id, data.hashes, untuned.encoder.identity],
        [teacher.encoder.cache.encoder.identity for teacher in teachers],
    ]
    digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
    result, checkpoints = (
        cache_folder() / "tuned" / f"{digest}.bin",
        cache_folder() / "checkpoints" / digest,
    )
    if (tuned := Tuned.read(result, untuned.encoder.spec)) is None:
        shards = syllabus.take(settings.lessons.model_dump())
        student = CorpusEncoder(untuned, encoder.reading, lexicon)
        exercises = make_exercises(shards, student, teachers, settings)
        del teachers
        tuned = tune(untuned, exercises, space, first, settings, recipe.seed, device, checkpoints)
        tuned.save(result)
        shutil.rmtree(checkpoints, ignore_errors=True)
    return tuned


def _calibrated(
    recipe: ReaderRecipe,
    scorer: Scorer,
    data: TrainingData,
    syllabus: Syllabus,
    held_back: Uses,
    encoder: CorpusEncoder,
) -> Scorer:
    """The space's vectors have seen the held-back documents, so a development set is preferred."""
    lexicon, running = encoder.lexicon, held_back.where(~held_back.is_example)
    if data.development:
        running = corpus_uses(data.development, encoder, "Encoding the development set")
    ordinary, rare = (
        Marked.of(uses, lexicon, scorer) for uses in (running, rare_uses(data, encoder))
    )
    prior_weight = best_prior_weight(scorer, ordinary, rare, recipe.reader.rare_weight)
    scorer = sharpened(scorer, 1, prior_weight)
    scorer = sharpened(scorer, sharpness := best_sharpness(scorer, ordinary))
    scorer = preferring_base_forms(scorer)
    logger.info("The prior's weight is %s, and the sharpness %.2f", prior_weight, sharpness)
    short = [
        tagged_uses(
            fragments(syllabus.held_back, words, _SHORT_TEXTS_OF_A_LENGTH),
            encoder,
            "Reading short texts",
        )
        for words in range(1, _LONGEST_SHORT_TEXT + 1)
    ]
    factors = short_text_factors(scorer, [Marked.of(uses, lexicon, scorer) for uses in short])
    return replace(scorer, context_head=replace(scorer.context_head, short_text_factors=factors))


def fit_reader(
    recipe: ReaderRecipe,
    space: SenseSpace,
    data: TrainingData,
    syllabus: Syllabus,
    tuned: Tuned,
    encoder: CorpusEncoder,
) -> Reader:
    held_back = tagged_uses(syllabus.held_back, encoder, "Reading the held-back lessons")
    scorer = _calibrated(
        recipe, Scorer(space, tuned.context_head), data, syllabus, held_back, encoder
    )
    shards, seed = syllabus.take(recipe.reader.lessons.model_dump()), recipe.seed
    counted = syllabus.take(recipe.reader.lessons.model_dump() | {"corpus": 1.0})
    brands = brand_names(syllabus, encoder.lexicon, int(_BRANDS * recipe.reader.lessons.variants))
    class_head = fit_class_head(
        shards + brands, encoder, seed, with_spelling=recipe.reader.spelling
    )
    return Reader(
        space_id=space.id,
        encoder=tuned.encoder,
        reading=encoder.reading,
        reference=probe(encoder.cache.encoder, encoder.reading, tuned.standardiser),
        standardiser=tuned.standardiser,
        context_head=scorer.context_head,
        class_head=class_head,
        phrase_head=fit_phrase_head(shards, counted, encoder, scorer, class_head, seed),
        wic_head=fit_wic_head(data, held_back, encoder, scorer, recipe.corpus, seed),
        about={},
        absence_head=fit_absence_head(
            held_back, encoder.lexicon, scorer, recipe.corpus.absent_share
        ),
        least_confidence=LEAST_CONFIDENCE,
    )
