"""The second round of the bundled files, which learns from our own written and labelled uses.

    python -m metasense.trainer.training.refining --start FOLDER --out FOLDER --data FOLDER

It moves the sense vectors, adds today's counts to each reader's prior, tunes the readers by the
files in `recipes/second-round`, lets `large` teach them, and fits their heads again. After a kill
it goes on where it was.
"""

import argparse
import logging
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from metasense.store.encoder.machine import choose_device
from metasense.store.errors import MetaSenseError, ResourceError
from metasense.store.format.contents import Store
from metasense.store.format.modern import with_modern_senses, write_supplement
from metasense.store.format.storage import MODELS, bundled_reader, read_store, write_store
from metasense.store.io.files import check_apart, files_in
from metasense.store.io.text_files import read_text
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.reader import Reader, TranslationSettings
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors
from metasense.trainer.data.annotations import labelled_documents
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.loading import Places, TrainingData, load_data
from metasense.trainer.data.training_set import TrainingSet
from metasense.trainer.evaluation.bias import bias_table
from metasense.trainer.glossary.supplement import modern_senses
from metasense.trainer.recipe import PACKAGED, ReaderRecipe, checked_recipe
from metasense.trainer.training.reader_stages import (
    fit_reader,
    training_set_of,
    tuned_encoder,
)
from metasense.trainer.training.stages import with_scores
from metasense.trainer.tuning.refined_space import RefinedSpace, counted, refine_space
from metasense.trainer.tuning.windows import Teacher

_RECORD = {"second_round": "Fitted to the model-made uses in trainer/annotations."}


def passes_of(name: str) -> list[ReaderRecipe]:
    """Return the first round's recipe with the second round's changes, for each pass of tuning."""
    values = tomllib.loads(read_text(PACKAGED / f"{name}.toml"))
    path = PACKAGED / "second-round" / f"{name}.toml"
    changes = tomllib.loads(read_text(path))
    second_pass = changes.pop("second_pass", None)
    for table, settings in changes.items():
        values[table] |= settings
    first = values["tuning"]
    tunings = [first, first | second_pass] if second_pass else [first]
    recipes = (checked_recipe(values | {"tuning": tuning}, str(path)) for tuning in tunings)
    return [recipe for recipe in recipes if isinstance(recipe, ReaderRecipe)]


@dataclass(frozen=True)
class _Round:
    first: Mapping[str, Reader]
    refined: RefinedSpace
    data: TrainingData
    samples: TrainingSet
    device: str

    def _encoder(self, reader: Reader) -> CorpusEncoder:
        return CorpusEncoder.of(reader, self.refined.trial.inventory, self.device)

    def _tuned(
        self, recipe: ReaderRecipe, reader: Reader, teaching: Iterable[Reader], samples: TrainingSet
    ) -> Reader:
        """Tune the encoder further. The heads for raw text then no longer fit it."""
        teachers = [Teacher(one, self._encoder(one)) for one in teaching]
        start = replace(reader, context_head=reader.scorer(self.refined.trial).context_head)
        senses, lexicon = self.refined.unseen_by_fold, teachers[0].encoder.lexicon
        tuned = tuned_encoder(recipe, senses, samples, lexicon, teachers, self.device, start)
        head = replace(tuned.context_head, prior=reader.context_head.prior)
        return replace(
            reader, encoder=tuned.encoder, standardiser=tuned.standardiser, context_head=head
        )

    def _first_pass(self, name: str) -> Reader:
        """Its teachers are the first round's readers."""
        recipe = passes_of(name)[0]
        reader = counted(self.first[name], self.refined.gains, self.refined.trial)
        teachers = (self.first[str(teacher)] for teacher in recipe.tuning.teachers)
        return self._tuned(recipe, reader, teachers, self.samples)

    def _second_pass(self, recipe: ReaderRecipe, reader: Reader) -> Reader:
        """Its teachers are readers that have had their first pass."""
        teachers = (self._first_pass(str(teacher)) for teacher in recipe.tuning.teachers)
        # All readers skip what `base` has seen, so that the teachers read one set of sentences.
        samples = self.samples.from_written(passes_of("base")[0].tuning.lessons.written)
        return self._tuned(recipe, reader, teachers, samples)

    def reader(self, name: str) -> Reader:
        (recipe, *later), space, old = passes_of(name), self.refined.trial, self.first[name]
        reader = self._first_pass(name)
        for second in later:
            reader = self._second_pass(second, reader)
        encoder = self._encoder(reader)
        reader = fit_reader(recipe, reader.scorer(space), self.data, self.samples, encoder)
        reader = reader.for_senses(np.arange(old.known_senses))
        reader = replace(reader, about={**old.about, **_RECORD}, translation=TranslationSettings())
        # It is scored as it is served, where the modern senses' priors follow from the others'.
        whole = reader.extended(space.inventory, old.known_senses)
        scored = with_scores(self.refined.final, whole, recipe.corpus, self.data, encoder)
        return replace(reader, about=scored.about)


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
    base, recipe = Store(first.space, {"base": readers["base"]}), passes_of("base")[0]
    modern = modern_senses(base, device)
    space = with_modern_senses(base, modern).space
    data, lexicon = load_data(recipe.corpus, places), Lexicon(space.inventory)
    own, _ = training_set_of(recipe, data, places, lexicon)
    documents = labelled_documents(Datasets(places.data).masc(), places.docs)
    own = own.with_annotations(documents, lexicon)

    refined = refine_space(space, readers["base"], own, device)
    _write_space(refined.final, first, modern, data, out)
    second = _Round(readers, refined, data, own, device)
    for name in names:
        reader = second.reader(name)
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
