"""The second round of the bundled files, which learns from our own written and labelled uses.

    python -m metasense.trainer.training.refining --start FOLDER --out FOLDER --data FOLDER

It moves the sense vectors, adds today's counts to each reader's prior, and calibrates the readers
again. No encoder is trained. Encodings are cached, so after a kill it goes on where it was.
"""

import argparse
import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from metasense.store.encoder.machine import choose_device
from metasense.store.errors import MetaSenseError, ResourceError
from metasense.store.format.contents import Store
from metasense.store.format.modern import with_modern_senses, write_supplement
from metasense.store.format.storage import MODELS, bundled_reader, read_store, write_store
from metasense.store.io.files import check_apart, files_in
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.reader import Reader, TranslationSettings
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors
from metasense.trainer.data.annotations import labelled_documents
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.loading import Places, TrainingData, load_data
from metasense.trainer.data.samples import Origin
from metasense.trainer.data.training_set import TrainingSet, make_training_set, tagged_uses
from metasense.trainer.evaluation.bias import bias_table
from metasense.trainer.glossary.supplement import modern_senses
from metasense.trainer.readers.assembly import calibrate
from metasense.trainer.recipe import ReaderRecipe, read_recipe
from metasense.trainer.training.reader_stages import calibration_uses
from metasense.trainer.training.stages import with_scores
from metasense.trainer.tuning.sense_vectors import Evidence, moved_vectors

#: A sense that is labelled n times gains this much of log(1 + n / 0.7) in its logit.
_COUNT_WEIGHT = 0.4
_RECORD = {"second_round": "Fitted to the model-made uses in trainer/annotations."}


@dataclass(frozen=True)
class _Refined:
    """Both spaces hold the modern senses. `trial` has not seen the held-back sentences."""

    trial: SenseSpace
    final: SenseSpace
    #: For each of WordNet's senses, what its count adds to its prior.
    gains: np.ndarray


def _recipe(name: str) -> ReaderRecipe:
    recipe = read_recipe(name)
    assert isinstance(recipe, ReaderRecipe)
    return recipe


def _counted(reader: Reader, gains: np.ndarray, space: SenseSpace) -> Reader:
    head = replace(reader.context_head, prior=reader.context_head.prior + gains)
    return replace(reader, context_head=head).extended(space.inventory, len(gains))


def _refine_space(space: SenseSpace, base: Reader, data: TrainingSet, device: str) -> _Refined:
    labelled, known = data.take({Origin.LABELLED: 1}), base.known_senses
    gold = [w.gold[0] for shard in labelled for one in shard for w in one.labels if w.gold]
    counts = np.bincount(gold, minlength=len(space.inventory))
    gains = (_COUNT_WEIGHT * np.log1p(counts / 0.7)).astype(np.float32)
    # A modern sense's prior follows its word's commonest, so its weight takes up the difference.
    reader = _counted(base, gains[:known], space)
    wanted = base.extended(space.inventory, known).context_head.prior + gains
    factors = np.exp(wanted - reader.context_head.prior).tolist()
    taught = {
        space.inventory.keys[row]: replace(sense, weight=round(sense.weight * factors[row], 4))
        for row, sense in space.taught_by_row.items()
    }
    scorer = reader.scorer(space := replace(space, taught=taught))
    encoder = CorpusEncoder.of(base, space.inventory, device)
    unseen = [shard for shard in data.held_back if shard[0].origin is Origin.WRITTEN]
    sets = [Evidence.of_taught(scorer)] + [
        Evidence.of(tagged_uses(shards, encoder, "Reading our uses"), encoder.lexicon, scorer)
        for shards in (labelled, data.take({Origin.WRITTEN: 1}), unseen)
    ]

    def fitted(some: list[Evidence]) -> SenseSpace:
        old, vectors = space.vectors, moved_vectors(scorer, some)
        rows = np.unique(np.concatenate([one.candidates.rows for one in some]))
        values = old.values.copy()
        values[rows] = SenseVectors(values[:0], old.levels).extended(vectors[rows]).values
        return replace(space, vectors=replace(old, values=values))

    return _Refined(fitted(sets[:-1]), fitted(sets), gains[:known])


def _refine_reader(
    name: str, old: Reader, refined: _Refined, data: TrainingData, own: TrainingSet, device: str
) -> Reader:
    recipe, space, known = _recipe(name), refined.trial, old.known_senses
    reader = _counted(old, refined.gains, space)
    reader = replace(reader, about={**old.about, **_RECORD}, translation=TranslationSettings())
    encoder = CorpusEncoder.of(reader, space.inventory, device)
    if recipe.reader.spelling:  # The reader of other languages is calibrated by its settings.
        uses = calibration_uses(recipe, data, own, encoder)
        found = calibrate(reader.scorer(space), uses, data, encoder, recipe.corpus, recipe.seed)
        head = found.applied(Scorer(space, reader.context_head)).context_head
        reader = replace(
            reader, context_head=head, wic_head=found.wic_head, absence_head=found.absence_head
        )
    reader = with_scores(refined.final, reader, recipe.corpus, data, encoder)
    return reader.for_senses(np.arange(known))


def _write_space(
    refined: SenseSpace, start: Store, modern: SenseSpace, data: TrainingData, out: Path
) -> None:
    old, known = start.space, len(start.space.inventory)
    vectors = replace(old.vectors, values=refined.vectors.values[:known])
    about = {**old.about, **_RECORD}
    if data.bias_examples:
        merged = bias_table(data.bias_examples, old.inventory, [], {"merged": vectors.__getitem__})
        about["bias"] = {name: {**old.about["bias"][name], **row} for name, row in merged.items()}
    space = replace(old, vectors=vectors, about=about)
    write_store(replace(start, space=space), out / "default.h5")
    moved = SenseVectors.exact(refined.vectors[known:])
    write_supplement(replace(modern, vectors=moved, taught=refined.taught), out / "modern.h5")


def refine(start: Path, out: Path, places: Places, names: list[str], device: str) -> None:
    """`start` holds the first round's `default.h5` and readers. `out` gets the second round's."""
    check_apart(out / "default.h5", files_in(start))
    first = read_store(start / "default.h5")
    if _RECORD.keys() <= first.space.about.keys():
        raise ResourceError(f"{start} holds the second round already. Start from the first.")
    readers = {name: bundled_reader(start / f"{name}.h5", first.space) for name in MODELS}
    base, recipe = Store(first.space, {"base": readers["base"]}), _recipe("base")
    modern = modern_senses(base, device)
    space = with_modern_senses(base, modern).space
    data, lexicon = load_data(recipe.corpus, places), Lexicon(space.inventory)
    own = make_training_set(data, lexicon, recipe.corpus.hold_back_every, examples=True)
    documents = labelled_documents(Datasets(places.data).masc(), places.docs)
    own = own.with_annotations(documents, lexicon)

    refined = _refine_space(space, readers["base"], own, device)
    _write_space(refined.final, first, modern, data, out)
    for name in names:
        reader = _refine_reader(name, readers[name], refined, data, own, device)
        write_store(Store(first.space, {name: reader}), out / f"{name}.h5", with_space=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("start", "out", "data"):
        parser.add_argument(f"--{name}", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--docs", type=Path, default=Places.docs, metavar="FOLDER")
    parser.add_argument("--readers", nargs="+", choices=MODELS, default=list(MODELS))
    flags = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("metasense").setLevel(logging.INFO)
    places = Places(flags.data, None, flags.docs)
    try:
        refine(flags.start, flags.out, places, flags.readers, choose_device("auto"))
    except MetaSenseError as error:
        parser.exit(1, f"metasense: {error}\n")


if __name__ == "__main__":
    main()
