"""A recipe: everything that decides what `metasense train` makes."""

import pkgutil
import re
import tomllib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from metasense.store.errors import InputError, ResourceError
from metasense.store.io.text_files import read_text
from metasense.store.pipeline.encode import Reading
from metasense.store.pipeline.windows import WindowSizes

PACKAGED = Path(__file__).parent / "recipes"

#: How the published sources read text: the raw mean of four layers, a sentence at a time.
PAPER_READING = {
    "name": "google-bert/bert-large-cased",
    "packed_pieces": 0,
    "standardise": False,
}

#: Released recipes and stores use these names.
_FORMER_KINDS = {"gloss": "meaning", "gloss_graph": "meaning_graph"}

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=1)]
Weight = Annotated[float, Field(ge=0)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _module_in(folder: str, name: str) -> str:
    known = sorted(module.name for module in pkgutil.iter_modules([str(PACKAGED.parent / folder)]))
    if name.lower() not in known:
        raise ValueError(f"{name!r} is not one of {', '.join(known)}")
    return name.lower()


class EncoderSettings(_Table):
    name: str = "FacebookAI/roberta-base"
    revision: str | None = None
    layers: Annotated[tuple[int, ...], Field(min_length=1)] = (-4, -3, -2, -1)
    layer_weights: tuple[Weight, ...] | None = None
    packed_pieces: Annotated[int, Field(ge=0, le=WindowSizes.longest)] = 128
    standardise: bool = True

    @model_validator(mode="after")
    def _one_weight_for_each_layer(self) -> Self:
        weights = self.layer_weights
        if weights is not None and (len(weights) != len(self.layers) or not any(weights)):
            raise ValueError("layer_weights needs one weight for each of layers, not all zero")
        return self

    @property
    def reading(self) -> Reading:
        weights = self.layer_weights or (1.0,) * len(self.layers)
        return Reading(weights, WindowSizes(self.packed_pieces))


class SourceSettings(_Table):
    kind: str = "file"
    path: Path | None = None
    member: str | None = None
    key_map: Path | None = None
    name: str | None = None
    width: Count | None = None
    pip_weight: Weight = 1.0
    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    revision: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_former_kind_keeps_its_name(cls, table: Any) -> Any:
        if isinstance(table, dict) and (kind := str(table.get("kind")).lower()) in _FORMER_KINDS:
            return {"name": kind} | table
        return table

    @field_validator("kind")
    @classmethod
    def _known(cls, kind: str) -> str:
        return _module_in("sources/kinds", _FORMER_KINDS.get(kind.lower(), kind))

    @model_validator(mode="after")
    def _a_file_has_a_path(self) -> Self:
        if (self.kind == "file") != (self.path is not None):
            raise ValueError("a source needs either a `path` or another `kind`")
        return self

    @field_validator("path", "key_map")
    @classmethod
    def _beside_the_recipe(cls, path: Path, info: ValidationInfo) -> Path:
        path = Path(info.context or ".") / path.expanduser()
        if not path.is_file():
            raise ValueError(f"there is no file at {path}")
        return path

    @property
    def label(self) -> str:
        return self.name or self.member or (self.path.name if self.path else self.kind)


class MethodSettings(_Table):
    name: str = "npms"
    width: Count | None = None
    project: bool | None = None
    alpha: Share | Annotated[tuple[Share, ...], Field(min_length=1)] = 0.1
    optimiser: Literal["adam", "sgd"] = "adam"
    steps: Count | None = None
    context_loss: Literal["ranking", "cosine"] = "ranking"
    learning_rate: Annotated[float, Field(gt=0)] = 0.002
    epochs: Count = 2
    batch_size: Count = 1024
    dropout: Rate = 0.1
    hide_sources: Rate = 0.1
    hide_word: Rate = 0.0
    rare_sense_power: Share = 0.25
    example_weight: Weight = 1.0
    contrast: Weight = 0.0
    runs: Count = 1

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        return _module_in("merging/methods", name)

    @property
    def alphas(self) -> tuple[float, ...]:
        return self.alpha if isinstance(self.alpha, tuple) else (self.alpha,)


class CorpusSettings(_Table):
    name: str = "semcor"
    development: str | None = None
    examples: bool = False
    folds: Annotated[int, Field(ge=2)] = 5
    hold_back_every: Annotated[int, Field(ge=2)] = 10
    prior_scale: Weight = 1.0
    wic_pairs: Literal["wordnet", "wic"] = "wordnet"
    wic_sharpness: Annotated[float, Field(gt=0)] | Literal["dev", "documents"] = 1.0
    wic_features: Literal["all", "paper"] = "all"
    #: How often a word's sense is taken to be missing from the inventory.
    absent_share: Rate = 0.0


class Shares(_Table):
    """How much of each kind of sample to use."""

    corpus: Share = 1.0
    verbs_only: Share = 0.0
    examples: Share = 1.0
    modern: Share = 1.0
    variants: Share = 1.0
    glosses: Share = 0.0
    written: Share = 0.0
    short: Share = 0.0
    labelled: Share = 0.0
    translated: Share = 0.0


class PartTeacher(_Table):
    """One that is too slow to be asked about every sample."""

    name: str
    lessons: Shares


class TuningSettings(_Table):
    #: With none only the head is trained; or kept, if the first teacher has this very encoder.
    top_layers: Annotated[int, Field(ge=0)]
    #: Of the adapter. With none the layers themselves are tuned, and the reader carries it all.
    rank: Count | None = None
    learning_rate: Annotated[float, Field(gt=0)] = 2e-4
    epochs: Annotated[float, Field(gt=0)] = 1.0
    #: Names of bundled readers, or stores. Their queries are averaged; the first gives the prior.
    teachers: Annotated[tuple[str | PartTeacher, ...], Field(min_length=1)]
    teacher_weight: Weight = 0.3
    class_weight: Weight = 0.3
    rare_sense_power: Share = 0.3
    pieces_in_a_batch: Count = 1536
    lessons: Shares = Shares()

    @model_validator(mode="after")
    def _every_sample_has_a_teacher(self) -> Self:
        if not isinstance(self.teachers[0], str):
            raise ValueError("the first teacher teaches every sample, so give only its name")
        return self


class ReaderSettings(_Table):
    name: str
    #: A store; by default the bundled space.
    space: Path | None = None
    #: The spaCy pipeline that labels MASC. With none, MASC is not used.
    parser: str | None = None
    #: One of its documents in so many is labelled.
    masc_every: Count = 4
    #: Of rare senses in the score that chooses the prior's weight.
    rare_weight: Share = 0.15
    #: Whether word classes are also told from spelling. That holds for English alone.
    spelling: bool = True
    lessons: Shares = Shares()


class _WholeRecipe(_Table):
    seed: Annotated[int, Field(ge=0)] = 0
    licences: dict[str, str] = {}
    _path: Path | None = None

    @property
    def path(self) -> Path | None:
        """The file that the recipe was read from."""
        return self._path


class ReaderRecipe(_WholeRecipe):
    """For a new reader of a sense space that exists."""

    reader: ReaderSettings
    encoder: EncoderSettings
    corpus: CorpusSettings = CorpusSettings()
    tuning: TuningSettings

    def for_merging(self) -> "Recipe":
        """The default recipe's sources and method, with this one's encoder."""
        values = tomllib.loads(read_text(PACKAGED / "default.toml"))
        return Recipe.model_validate(values | {"encoder": self.encoder})


class Recipe(_WholeRecipe):
    bits: Literal[4, 32] = 32
    encoder: EncoderSettings = EncoderSettings()
    corpus: CorpusSettings | None = None
    method: MethodSettings = MethodSettings()
    sources: Annotated[tuple[SourceSettings, ...], Field(min_length=1, max_length=32)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({source.label for source in self.sources}) < len(self.sources):
            raise ValueError("two sources have one name; give each its own `name`")
        if not any(source.pip_weight for source in self.sources):
            raise ValueError(
                "every pip_weight is 0; raise one, and set method.alpha = 0 to turn the loss off"
            )
        if self.corpus is None and any(source.path is None for source in self.sources):
            raise ValueError("only sources of the kind `file` work with no [corpus] table")
        return self

    @property
    def required_corpus(self) -> CorpusSettings:
        if self.corpus is None:
            raise InputError("This needs a corpus. Add --corpus semcor, or a [corpus] table.")
        return self.corpus


def read_recipe(name: str) -> Recipe | ReaderRecipe:
    """Read a TOML file, or a packaged recipe by its name."""
    packaged = {path.stem: path for path in sorted(PACKAGED.glob("*.toml"))}
    path = Path(name) if Path(name).is_file() else packaged.get(name.removesuffix(".toml"))
    if path is None:
        raise ResourceError(
            f"No recipe at {name}. Give a TOML file or one of {', '.join(packaged)}."
        )
    try:
        folder = Path() if path.parent == PACKAGED else path.parent
        recipe = checked_recipe(tomllib.loads(read_text(path)), str(path), folder)
    except tomllib.TOMLDecodeError as error:
        raise ResourceError(f"{path} is not valid TOML: {error}.") from error
    recipe._path = path
    return recipe


def checked_recipe(
    values: dict[str, Any], origin: str, folder: Path = Path()
) -> Recipe | ReaderRecipe:
    """Relative paths in `values` start from `folder`."""
    try:
        kind = ReaderRecipe if "reader" in values else Recipe
        return kind.model_validate(values, context=folder)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(step) for step in fault["loc"] if not re.search(r"[-\[]", str(step)))
        cause = "no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise ResourceError(
            f"{origin}, {place or 'as a whole'}: {cause.removeprefix('Value error, ')}. "
            "docs/training.md lists the settings."
        ) from error


def recorded(recipe: Recipe | ReaderRecipe, hashes: Mapping[str, str]) -> dict[str, Any]:
    """A store is passed around, so it keeps the names of its files but not their folders."""
    written = recipe.model_dump(mode="json", exclude_none=True)
    for table in (
        written.get("corpus", {}),
        written.get("reader", {}),
        *written.get("sources", ()),
    ):
        for name in table.keys() & {"path", "key_map", "name", "development", "space", "parser"}:
            table[name] = Path(table[name]).name
    if tuning := written.get("tuning"):
        tuning["teachers"] = [
            Path(one).name if isinstance(one, str) else one | {"name": Path(one["name"]).name}
            for one in tuning["teachers"]
        ]
    return {
        "made_by": f"metasense {version('metasense')}",
        "recipe": written,
        "sha256": dict(hashes),
    }
