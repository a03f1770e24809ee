"""The files that a recipe reads, so that no output is written over one of them."""

from collections.abc import Iterator
from pathlib import Path

from metasense.store.format.storage import BUNDLED_SPACE
from metasense.store.io.files import files_in
from metasense.store.senses.bundled import BUNDLED
from metasense.trainer.data.datasets import corpus_beside
from metasense.trainer.data.loading import Places
from metasense.trainer.recipe import ReaderRecipe, Recipe


def teacher_path(name: str) -> Path:
    """A recipe names a teacher by its store's path, or as a bundled reader."""
    return Path(name) if Path(name).suffix else BUNDLED / f"{name}.h5"


def input_files(recipe: Recipe | ReaderRecipe, places: Places) -> Iterator[Path | None]:
    yield recipe.path
    for folder in (places.data, places.wordnet, recipe.encoder.name):
        yield from files_in(folder)
    for name in (recipe.corpus.name, recipe.corpus.development) if recipe.corpus else ():
        if name and Path(name).suffix:
            corpus = corpus_beside(Path(name))
            yield from (corpus.xml, corpus.keys)
    if isinstance(recipe, ReaderRecipe):
        yield recipe.reader.space or BUNDLED_SPACE
        for teacher in recipe.tuning.teachers:
            yield teacher_path(teacher if isinstance(teacher, str) else teacher.name)
    else:
        yield BUNDLED_SPACE if recipe.corpus is None else None
        for source in recipe.sources:
            yield from (source.path, source.key_map, *files_in(source.encoder))
