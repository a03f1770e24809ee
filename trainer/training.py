"""From a recipe to a store."""

import hashlib
import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from metasense.store.contents import BUNDLED_STORE, SourceRecord, Store, Tagging, probe
from metasense.store.downloads import sha256
from metasense.store.errors import ResourceError
from metasense.store.files import cache_folder, check_writable
from metasense.store.hdf5 import read_store, write_store
from metasense.store.heads import ContextHead, WicHead
from metasense.store.vectors import SenseVectors
from metasense.trainer import wic_head
from metasense.trainer.bias import bias_table
from metasense.trainer.development import Scored, context_head, sharpened
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.key_matching import as_source, inventory_for, read_key_map
from metasense.trainer.knowledge import KnowledgeBuilder, narrowed
from metasense.trainer.merging import best_alpha, merge_for_each_alpha, merge_once
from metasense.trainer.preparation import Places, Prepared, prepare
from metasense.trainer.raw_text_heads import fit_raw_text_heads
from metasense.trainer.recipe import CorpusSettings, Recipe
from metasense.trainer.source import Basis, Source
from metasense.trainer.task import Knowledge, Merger, Task, lazy_pip
from metasense.trainer.vector_files import read_vectors

logger = logging.getLogger("metasense")


@dataclass(frozen=True)
class Calibrated:
    """A merger's heads, fitted on uses that its projections and sources have not seen."""

    vectors: SenseVectors
    context: ContextHead
    sharpness: float
    wic: WicHead
    scores: dict[str, float | None]


def make_task(recipe: Recipe, knowledge: Knowledge, device: str) -> Task:
    weights = {source.label: source.pip_weight for source in recipe.sources}
    pip = lazy_pip(knowledge.sources, weights, device)
    return Task(knowledge, None, recipe.method, pip, recipe.seed, device)


def development_f1(prepared: Prepared, knowledge: Knowledge, merger: Merger) -> float:
    vectors, head = (
        SenseVectors.exact(merger.embed(knowledge.sources)),
        context_head(merger, knowledge, 1),
    )
    return percent(Scored.of(prepared.development, prepared.lexicon, vectors, head).correct) or 0.0


def calibrate(
    prepared: Prepared, settings: CorpusSettings, knowledge: Knowledge, merger: Merger, seed: int
) -> Calibrated:
    vectors = SenseVectors.exact(merger.embed(knowledge.sources))
    head = context_head(merger, knowledge, settings.prior_scale)
    held_back = prepared.held_back
    documents = Scored.of(held_back.where(~held_back.is_example), prepared.lexicon, vectors, head)
    sharpness = documents.best_factor()
    head = sharpened(head, sharpness)
    maker = wic_head.PairMaker(prepared, vectors, head)
    if prepared.wic and settings.wic_pairs == "wic":
        pairs = maker.from_wic(prepared.wic, "train")
    else:
        pairs = maker.from_uses(held_back, seed)
    if not len(pairs.same):
        raise ResourceError(
            "The held-back documents show no word in two senses, so no WiC classifier can be "
            'fitted. Lower corpus.hold_back_every, or set corpus.wic_pairs = "wic".'
        )
    wic = wic_head.fit_wic_head(pairs, paper_features_only=settings.wic_features == "paper")
    wic = wic_head.sharpened(wic, settings.wic_sharpness)
    scores = {"held-back documents": percent(documents.correct)}
    if settings.development:
        development = Scored.of(prepared.development, prepared.lexicon, vectors, head)
        scores[Path(settings.development).name] = percent(development.correct)
    if prepared.wic:
        scores["WiC dev"] = percent(wic_head.correct(wic, maker.from_wic(prepared.wic, "dev")))
    return Calibrated(vectors, head, sharpness, wic, scores)


def _records(
    sources: Sequence[Source], bases: Mapping[str, Basis], merger: Merger
) -> dict[str, SourceRecord]:
    edges = np.cumsum([source.width for source in sources])[:-1]
    records = {}
    for source, projection in zip(sources, np.split(merger.projection, edges), strict=True):
        basis = bases.get(source.name)
        records[source.name] = SourceRecord(
            basis.centre if basis else np.zeros(source.width, np.float32),
            (basis.axes @ projection if basis else projection).astype(np.float16),
            np.packbits(source.index >= 0),
        )
    return records


def _vectors(recipe: Recipe, knowledge: Knowledge, merger: Merger) -> SenseVectors:
    embedded = merger.embed(knowledge.sources)
    if not np.isfinite(embedded).all():
        raise ResourceError("Training diverged. Lower method.learning_rate, and run again.")
    return SenseVectors.four_bit(embedded) if recipe.bits == 4 else SenseVectors.exact(embedded)


def _about(recipe: Recipe, hashes: Mapping[str, str]) -> dict[str, Any]:
    """A store is passed around, so it keeps the names of its files but not their folders."""
    written = recipe.model_dump(mode="json", exclude_none=True)
    for table in (written.get("corpus", {}), *written["sources"]):
        for name in table.keys() & {"path", "key_map", "name", "development"}:
            table[name] = Path(table[name]).name
    return {
        "made_by": f"metasense {version('metasense')}",
        "recipe": written,
        "sha256": dict(hashes),
    }


def _train_without_corpus(recipe: Recipe, device: str) -> Store:
    chosen = [(source, source.path) for source in recipe.sources if source.path]
    key_maps = [read_key_map(source.key_map) for source, _ in chosen]
    files = [read_vectors(path, source.member) for source, path in chosen]
    keys = [
        named.get(key, key)
        for file, named in zip(files, key_maps, strict=True)
        for key in file.places
    ]
    bundled = read_store(BUNDLED_STORE)
    inventory = inventory_for(keys, bundled.inventory)
    bases: dict[str, Basis] = {}
    sources = [
        narrowed(as_source(source.label, file, key_map, inventory), source, bases)
        for source, file, key_map in zip(recipe.sources, files, key_maps, strict=True)
    ]
    knowledge = Knowledge(sources, np.empty((len(inventory), 0), np.float32))
    merger = merge_once(make_task(recipe, knowledge, device))
    about = _about(recipe, {source.label: sha256(path) for source, path in chosen})
    if not inventory.is_own(0):
        about["wordnet_licence"] = bundled.about["wordnet_licence"]
    return Store(
        inventory,
        _vectors(recipe, knowledge, merger),
        _records(sources, bases, merger),
        None,
        about,
    )


def _train_with_corpus(
    recipe: Recipe, settings: CorpusSettings, prepared: Prepared, device: str, checkpoints: Path
) -> Store:
    builder = KnowledgeBuilder(prepared.materials, recipe.sources)
    logger.info("Building the sources")
    knowledge = builder(prepared.training)
    supervision = builder.supervision(prepared.training, prepared.lexicon, settings.folds)
    task = replace(
        make_task(recipe, knowledge, device), supervision=supervision, checkpoints=checkpoints
    )
    mergers = merge_for_each_alpha(task)
    alpha = best_alpha(mergers, lambda merger: development_f1(prepared, knowledge, merger))
    merger = mergers[alpha]
    del task, supervision
    calibrated = calibrate(prepared, settings, knowledge, merger, recipe.seed)
    logger.info("Development scores: %s", calibrated.scores)

    knowledge = builder(prepared.training + prepared.held_back)
    reader, standardiser = prepared.reader, prepared.standardiser
    tagging = Tagging(
        reader.cache.encoder.spec,
        reader.reading,
        probe(reader.cache.encoder, reader.reading, standardiser),
        standardiser,
        sharpened(context_head(merger, knowledge, settings.prior_scale), calibrated.sharpness),
        *fit_raw_text_heads(
            prepared.documents, prepared.lexicon, reader, standardiser, recipe.seed
        ),
        calibrated.wic,
    )
    about = _about(recipe, prepared.hashes) | {
        "alpha": alpha,
        "development_scores": calibrated.scores,
        "wordnet_licence": prepared.materials.wordnet.licence,
    }
    inventory, vectors = prepared.lexicon.inventory, _vectors(recipe, knowledge, merger)
    if sssb := prepared.bias_examples:
        about["bias"] = bias_table(
            sssb, inventory, knowledge.sources, {"merged": vectors.__getitem__}
        )
    return Store(
        inventory, vectors, _records(knowledge.sources, builder.bases, merger), tagging, about
    )


def train(recipe: Recipe, places: Places, device: str, out: Path) -> Store:
    """Make the store and write it to `out`. After a kill, the same call goes on where it was."""
    check_writable(out)
    if recipe.corpus is None:
        store = _train_without_corpus(recipe, device)
        write_store(store, out)
        return store
    prepared = prepare(recipe, recipe.corpus, places, device)
    encoder = prepared.reader.cache.encoder
    inputs = json.dumps([_about(recipe, prepared.hashes), encoder.identity])
    checkpoints = cache_folder() / "checkpoints" / hashlib.sha256(inputs.encode()).hexdigest()[:16]
    store = _train_with_corpus(recipe, recipe.corpus, prepared, device, checkpoints)
    write_store(store, out)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return store
