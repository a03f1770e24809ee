"""The stages that make a new reader for a sense space that exists."""

import hashlib
import json
import shutil
from pathlib import Path

from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.format.storage import BUNDLED, read_store
from metasense.store.io.files import cache_folder
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.space import SenseSpace
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.loading import TrainingData
from metasense.trainer.data.syllabus import Syllabus
from metasense.trainer.recipe import ReaderRecipe
from metasense.trainer.tuning.exercises import Teacher, make_exercises
from metasense.trainer.tuning.loop import Tuned, tune


def _teacher(name: str, space: SenseSpace, device: str) -> Teacher:
    store = read_store(Path(name) if Path(name).suffix else BUNDLED / f"{name}.h5")
    if (reader := store.default_reader) is None or store.space.id != space.id:
        raise ResourceError(f"The teacher {name} has no reader of this sense space. Name another.")
    return Teacher(reader, CorpusEncoder.of(reader, space.inventory, device))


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
    teachers = [_teacher(name, space, device) for name in settings.teachers]
    inputs = [
        recipe.model_dump(mode="json", include={"seed", "encoder", "tuning"}),
        [recipe.reader.parser, recipe.corpus.examples, recipe.corpus.hold_back_every],
        [space.id, data.hashes, untuned.encoder.identity],
        [teacher.encoder.cache.encoder.identity for teacher in teachers],
    ]
    digest = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:16]
    result, checkpoints = cache_folder() / "tuned" / f"{digest}.h5", cache_folder() / "checkpoints" / digest
    if not result.exists():
        shards = syllabus.take(settings.lessons.model_dump())
        student = CorpusEncoder(untuned, encoder.reading, lexicon)
        exercises = make_exercises(shards, student, teachers, settings.rare_sense_power)
        head = teachers[0].reader.context_head
        del teachers
        tune(untuned, exercises, space, head, settings, recipe.seed, device, checkpoints).save(result)
        shutil.rmtree(checkpoints, ignore_errors=True)
    return Tuned.read(result, untuned.encoder.spec)
