"""WordNet senses for raw text.

    import metasense
    model = metasense.load()
    for word in model.disambiguate("We fished from the river bank."):
        print(word.text, word.sense and word.sense.name)

The names in `__all__` are the whole Python interface. Sub-packages may change.
"""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from metasense.store.errors import (
    InputError,
    MetaSenseError,
    ResourceError,
    StoreError,
    UnknownSenseError,
)

if TYPE_CHECKING:
    from metasense.app.engine.model import Model
    from metasense.app.engine.results import (
        Comparison,
        EmbeddedWord,
        Neighbour,
        RelatedSense,
        ScoredSense,
        Sense,
        SenseDetails,
        Word,
    )
    from metasense.store.pipeline.targets import Target

__all__ = [
    "Comparison",
    "EmbeddedWord",
    "InputError",
    "MetaSenseError",
    "Model",
    "Neighbour",
    "RelatedSense",
    "ResourceError",
    "ScoredSense",
    "Sense",
    "SenseDetails",
    "StoreError",
    "Target",
    "UnknownSenseError",
    "Word",
    "load",
]


def load(
    store: str | os.PathLike[str] | None = None,
    *,
    model: str | None = None,
    wordnet: str | os.PathLike[str] | None = None,
    languages: str | os.PathLike[str] | None = None,
    encoder: str | None = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int | None = None,
) -> "Model":
    """Open a store, by default the bundled one. Its encoder loads when text first arrives.

    `model` is "fast", "large" or "base", the default. `languages` is a folder of other wordnets.
    """
    from metasense.app.engine.model import Model
    from metasense.app.engine.options import Options, store_of

    paths = {"store": store, "wordnet": wordnet, "languages": languages, "encoder": encoder}
    for name, value in (paths | {"model": model, "device": device}).items():
        if not isinstance(value, str | os.PathLike | None):
            raise InputError(f"{name} must be a string, not {type(value).__name__}.")
    options = Options(
        store=store_of(store, model),
        wordnet=None if wordnet is None else Path(wordnet),
        encoder=encoder,
        device=device,
        threads=threads,
        model=model,
        languages=None if languages is None else Path(languages),
    )
    return Model(options)


def __getattr__(name: str) -> Any:
    """Load the classes on first use, so that `import metasense` is quick."""
    if name not in __all__:
        raise AttributeError(f"module 'metasense' has no attribute {name!r}")
    modules = {"Model": "app.engine.model", "Target": "store.pipeline.targets"}
    return getattr(
        importlib.import_module(f"metasense.{modules.get(name, 'app.engine.results')}"), name
    )
