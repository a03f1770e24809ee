"""From a recipe to a store, top to bottom."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.encoder.encoder import Encoder
from metasense.store.format.contents import Store
from metasense.store.format.storage import BUNDLED_SPACE, read_store, write_store
from metasense.store.io.files import cache_folder, check_apart, check_writable
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.scorer import Scorer
from metasense.trainer.data.annotations import labelled_documents
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.encoding import encode_corpus
from metasense.trainer.data.encoding_cache import open_encoder
from metasense.trainer.data.inputs import input_files
from metasense.trainer.data.loading import Places, load_data
from metasense.trainer.merging.running import merge_once, merged_space
from metasense.trainer.merging.task import Task
from metasense.trainer.recipe import ReaderRecipe, Recipe, recorded
from metasense.trainer.sources.building import SenseFeatures, narrowed
from metasense.trainer.sources.files import read_source_files
from metasense.trainer.sources.source import Basis
from metasense.trainer.training import reader_stages, stages


def train(recipe: Recipe, places: Places, device: str, out: Path) -> Store:
    """Make the store and write it to `out`. After a kill, the same call goes on where it was."""
    check_apart(out, input_files(recipe, places))
    check_writable(out)
    if recipe.corpus is None:
        return _merge_files(recipe, device, out)

    data = load_data(recipe.corpus, places)
    files = read_source_files(recipe.sources, data.wordnet.inventory)
    record = recorded(recipe, data.hashes | files.hashes)
    corpus = encode_corpus(data, recipe.encoder, recipe.corpus, device)
    sources = stages.build_sources(recipe, data, files, corpus, device)

    checkpoints = _checkpoint_folder(record, corpus.encoder.cache.encoder)
    alpha, merger = stages.merge(recipe, sources, corpus, device, checkpoints)
    builder, features = sources.builder, sources.features
    del sources  # Each fold's copy of the sources is large, and no longer needed.
    trial = stages.scorer_of(recipe, builder, features, merger)
    calibration = stages.calibrate_merge(recipe, data, corpus, trial)

    features = builder(corpus.training + corpus.held_back)
    final = stages.scorer_of(recipe, builder, features, merger)
    space = stages.with_record(final.space, record | {"alpha": alpha}, data, features)
    reader = stages.first_reader(recipe, data, corpus.encoder, final, calibration)
    reader = stages.with_scores(space, reader, recipe.corpus, data, corpus.encoder)

    store = Store(space, {"base": reader})
    write_store(store, out)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return store


def train_reader(
    recipe: ReaderRecipe, places: Places, device: str, out: Path, *, with_space: bool
) -> Store:
    """The same, for a new reader of a sense space that exists."""
    check_apart(out, input_files(recipe, places))
    check_writable(out)
    space = read_store(recipe.reader.space or BUNDLED_SPACE).space
    data = load_data(recipe.corpus, places)
    lexicon = Lexicon(space.inventory)
    training_set, hashes = reader_stages.training_set_of(recipe, data, places, lexicon)
    shares = recipe.reader.lessons, recipe.tuning.lessons
    if any(one.written or one.short or one.labelled or one.translated for one in shares):
        documents = labelled_documents(Datasets(places.data).masc(), places.docs)
        training_set = training_set.with_annotations(documents, lexicon)

    teachers = [
        reader_stages.open_teacher(named, space, training_set, device)
        for named in recipe.tuning.teachers
    ]
    tuned = reader_stages.tuned_encoder(
        recipe, space.vectors[:][None], training_set, lexicon, teachers, device
    )
    cache = open_encoder(tuned.encoder, device)
    encoder = CorpusEncoder(cache, recipe.encoder.reading, lexicon, tuned.standardiser)
    reader = reader_stages.fit_reader(
        recipe, Scorer(space, tuned.context_head), data, training_set, encoder
    )
    reader = replace(reader, about={"reader": recorded(recipe, data.hashes | hashes)})
    reader = stages.with_scores(space, reader, recipe.corpus, data, encoder)

    store = Store(space, {recipe.reader.name: reader})
    write_store(store, out, with_space=with_space)
    return store


def _checkpoint_folder(record: Mapping[str, Any], encoder: Encoder) -> Path:
    inputs = json.dumps([record, encoder.identity]).encode()
    return cache_folder() / "checkpoints" / hashlib.sha256(inputs).hexdigest()[:16]


def _merge_files(recipe: Recipe, device: str, out: Path) -> Store:
    """With no corpus there is no reader, and PIP is the only loss."""
    bundled = read_store(BUNDLED_SPACE).space
    files = read_source_files(recipe.sources, bundled.inventory, keep_other_keys=True)
    bases: dict[str, Basis] = {}
    sources = [narrowed(files.sources[source.label], source, bases) for source in recipe.sources]
    features = SenseFeatures(sources, np.empty((len(files.inventory), 0), np.float32))
    merger = merge_once(Task.of(recipe, features, None, device))
    space = merged_space(files.inventory, sources, bases, merger, recipe.bits)
    about = recorded(recipe, files.hashes)
    if files.inventory.first_own:
        about["wordnet_licence"] = bundled.about["wordnet_licence"]
    store = Store(replace(space, about=about), {})
    write_store(store, out)
    return store
