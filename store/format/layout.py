"""Format 2, name by name, as docs/store-format.md describes it.

The names here are the format; the fields that they fill are free to change. Reading passes over
names that it does not know, so a part that may be absent needs no new version.
"""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from metasense.store.arrays import unit
from metasense.store.encoder.own_weights import OwnWeights, quantised
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.format.hdf5 import Arrays
from metasense.store.pipeline.encode import Reading
from metasense.store.pipeline.heads import (
    Classifier,
    ContextHead,
    PhraseHead,
    Standardiser,
    WicHead,
    WordClass,
    WordClassHead,
)
from metasense.store.pipeline.reader import Reader, TranslationSettings
from metasense.store.pipeline.windows import WindowSizes
from metasense.store.senses.dictionary import Dictionary
from metasense.store.senses.inventory import Inventory
from metasense.store.senses.space import SenseSpace, SourceRecord, space_id
from metasense.store.senses.taught import Taught
from metasense.store.senses.vectors import SenseVectors

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Group:
    """The arrays below one name."""

    arrays: Arrays
    prefix: str = ""

    def __truediv__(self, name: str | int) -> "Group":
        return Group(self.arrays, f"{self.prefix}{name}/")

    def __contains__(self, name: str) -> bool:
        return self.prefix + name in self.arrays

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[self.prefix + name]

    def members(self) -> Arrays:
        below = (name for name in self.arrays if name.startswith(self.prefix))
        return {name.removeprefix(self.prefix): self.arrays[name] for name in below}

    def put(self, **arrays: np.ndarray) -> None:
        self.arrays.update({self.prefix + name: array for name, array in arrays.items()})

    def lines(self, name: str, *, repeating: bool = False) -> list[Any]:
        """Lines that are `repeating` share their strings."""
        lines = self[name].tobytes().decode().split("\n")
        return list(map(sys.intern, lines)) if repeating else lines

    def json(self, name: str) -> Any:
        return json.loads(self[name].tobytes())


def _text(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def as_json(value: object) -> np.ndarray:
    return _text(json.dumps(value))


def _write_taught(taught: Mapping[str, Taught], group: Group) -> None:
    senses = {
        key: {
            "examples": one.examples,
            "queries": len(one.queries),
            "weight": one.weight,
            "hypernym": one.hypernym,
            "floor": one.floor,
            "gain": one.gain,
            "fields": one.fields,
            "rival_priors": one.rival_priors,
            "topic_weight": one.topic_weight,
        }
        for key, one in taught.items()
    }
    queries = np.concatenate([one.queries for one in taught.values()])
    rivals = np.concatenate([one.rivals.reshape(-1, queries.shape[1]) for one in taught.values()])
    group.put(senses=as_json(senses), queries=quantised(queries)[0], rivals=quantised(rivals)[0])


def _read_taught(group: Group) -> dict[str, Taught]:
    senses = group.json("senses")

    def split(name: str, counts: list[int]) -> list[np.ndarray]:
        return np.split(unit(group[name].astype(np.float32)), np.cumsum(counts))

    queries = split("queries", [one["queries"] for one in senses.values()])
    rivals = split("rivals", [len(one["rival_priors"]) for one in senses.values()])
    return {
        key: Taught(
            tuple(one["examples"]),
            queries[at],
            one["weight"],
            one["hypernym"],
            one["floor"],
            one["gain"],
            one["fields"],
            rivals[at],
            tuple(one["rival_priors"]),
            one["topic_weight"],
        )
        for at, (key, one) in enumerate(senses.items())
    }


def _write_dictionary(dictionary: Dictionary, group: Group) -> None:
    group.put(
        wordnet_keys=_text("\n".join(dictionary.wordnet_keys)),
        wordnet_rows=dictionary.wordnet_rows,
        ilis=as_json(dictionary.ilis),
        articles=_text(dictionary.articles_json),
        links=_text(dictionary.links_json),
    )


def _read_dictionary(group: Group) -> Dictionary:
    articles, links = (group[name].tobytes().decode() for name in ("articles", "links"))
    keys, rows = group.lines("wordnet_keys"), group["wordnet_rows"]
    return Dictionary(keys, rows, group.json("ilis"), articles, links)


def write_space(space: SenseSpace, group: Group) -> None:
    inventory = space.inventory
    header = {
        "id": space.id,
        "inventory": inventory.version,
        "sources": list(space.sources),
        "about": space.about,
    }
    group.put(header=as_json(header))
    (group / "inventory").put(
        keys=_text("\n".join(inventory.keys)),
        forms=_text("\n".join(inventory.forms)),
        parts_of_speech=_text("\n".join(inventory.parts_of_speech)),
        synsets=_text("\n".join(inventory.synsets)),
        numbers=np.array(inventory.numbers, np.uint16),
        irregular=as_json([[*word, *bases] for word, bases in inventory.irregular.items()]),
        definitions=as_json(dict(space.definitions)),
    )
    if inventory.aliases:
        (group / "inventory").put(aliases=as_json(dict(inventory.aliases)))
    if inventory.dictionary:
        _write_dictionary(inventory.dictionary, group / "dictionary")
    if space.taught:
        _write_taught(space.taught, group / "taught")
    (group / "vectors").put(values=space.vectors.values, levels=space.vectors.levels)
    for at, source in enumerate(space.sources.values()):
        (group / "sources" / at).put(
            centre=source.centre, projection=source.projection, coverage=source.coverage
        )


def read_space(group: Group) -> SenseSpace:
    header, columns = group.json("header"), group / "inventory"
    inventory = Inventory(
        header["inventory"],
        columns.lines("keys"),
        columns.lines("forms"),
        columns.lines("parts_of_speech", repeating=True),
        columns.lines("synsets"),
        columns["numbers"].tolist(),
        {(form, pos): bases for form, pos, *bases in columns.json("irregular")},
        columns.json("aliases") if "aliases" in columns else {},
        dictionary=_read_dictionary(group / "dictionary") if "dictionary/ilis" in group else None,
    )
    vectors = SenseVectors(group["vectors/values"], group["vectors/levels"])
    sources = {}
    for at, name in enumerate(header["sources"]):
        source = group / "sources" / at
        sources[name] = SourceRecord(source["centre"], source["projection"], source["coverage"])
    identity = header.get("id") or space_id(inventory, vectors, sources)
    definitions = columns.json("definitions")
    taught = _read_taught(group / "taught") if "taught/senses" in group else {}
    return SenseSpace(identity, inventory, vectors, sources, header["about"], definitions, taught)


def _write_classifier(classifier: Classifier, group: Group) -> None:
    group.put(
        direct=classifier.direct,
        bias=classifier.bias,
        hidden=classifier.hidden,
        hidden_bias=classifier.hidden_bias,
        output=classifier.output,
    )


def _read_classifier(group: Group) -> Classifier:
    return Classifier(
        group["direct"], group["bias"], group["hidden"], group["hidden_bias"], group["output"]
    )


def write_reader(name: str, reader: Reader, group: Group) -> None:
    encoder, reading, windows = reader.encoder, reader.reading, reader.reading.windows
    context, classes, phrases = reader.context_head, reader.class_head, reader.phrase_head
    header = {
        "name": name,
        "space": reader.space_id,
        "encoder": {"name": encoder.name, "revision": encoder.revision, "layers": encoder.layers},
        "layer_weights": reading.layer_weights,
        "windows": {"packed": windows.packed, "longest": windows.longest, "margin": windows.margin},
        "text_rules": 2,  # Format 2 has this field. No reader depends on it.
        "word_classes": classes.classes,
        "thresholds": {
            "least_class_probability": classes.least_probability,
            "function_word": classes.sure_function_word,
            "likely_function_word": classes.likely_function_word,
            "name": classes.sure_name,
            "bare_capital_odds": classes.bare_capital_odds,
            "sense_evidence": classes.sense_evidence,
            "opening_name": classes.sure_opening_name,
            "phrase": phrases.sure,
            "particle": phrases.sure_particle,
            "idiom": phrases.sure_idiom,
            "noun_phrase": phrases.sure_noun,
            "least_confidence": reader.least_confidence,
        },
        "translation": asdict(reader.translation),
        "about": reader.about,
    }
    group.put(header=as_json(header), reference=reader.reference)
    standardiser = reader.standardiser
    (group / "standardiser").put(mean=standardiser.mean, deviation=standardiser.deviation)
    (group / "context").put(
        projection=context.projection,
        temperature=context.temperature,
        cue_weights=context.cue_weights,
        prior=context.prior,
        short_text_factors=context.short_text_factors,
    )
    (group / "weights").put(**encoder.own.arrays)
    _write_classifier(reader.absence_head, group / "absence")
    _write_classifier(classes.classifier, group / "word_classes")
    _write_classifier(phrases.classifier, group / "phrases/classifier")
    (group / "phrases").put(log_odds=phrases.log_odds)
    _write_classifier(reader.wic_head.with_senses, group / "wic/with_senses")
    _write_classifier(reader.wic_head.without_senses, group / "wic/without_senses")


def reader_groups(root: Group) -> list[Group]:
    numbers = {int(name.split("/")[1]) for name in root.arrays if name.startswith("readers/")}
    return [root / "readers" / at for at in sorted(numbers)]


def read_reader(group: Group, own_space: str) -> tuple[str, Reader]:
    """A reader that names no space belongs to `own_space`, the one in its file."""
    header, context = group.json("header"), group / "context"
    encoder, windows, thresholds = header["encoder"], header["windows"], header["thresholds"]
    return header["name"], Reader(
        space_id=header.get("space", own_space),
        encoder=EncoderSpec(
            encoder["name"],
            encoder["revision"],
            tuple(encoder["layers"]),
            OwnWeights((group / "weights").members()),
        ),
        reading=Reading(
            tuple(header["layer_weights"]),
            WindowSizes(windows["packed"], windows["longest"], windows["margin"]),
        ),
        reference=group["reference"],
        standardiser=Standardiser(group["standardiser/mean"], group["standardiser/deviation"]),
        context_head=ContextHead(
            context["projection"],
            context["temperature"],
            context["cue_weights"],
            context["prior"],
            context["short_text_factors"],
        ),
        class_head=WordClassHead(
            _read_classifier(group / "word_classes"),
            tuple(map(WordClass, header["word_classes"])),
            thresholds["least_class_probability"],
            thresholds["function_word"],
            thresholds["likely_function_word"],
            thresholds["name"],
            thresholds["bare_capital_odds"],
            thresholds["sense_evidence"],
            thresholds["opening_name"],
        ),
        phrase_head=PhraseHead(
            _read_classifier(group / "phrases/classifier"),
            group["phrases/log_odds"],
            thresholds["phrase"],
            thresholds["particle"],
            thresholds["idiom"],
            thresholds["noun_phrase"],
        ),
        wic_head=WicHead(
            _read_classifier(group / "wic/with_senses"),
            _read_classifier(group / "wic/without_senses"),
        ),
        about=header["about"],
        absence_head=_read_classifier(group / "absence"),
        least_confidence=thresholds["least_confidence"],
        translation=TranslationSettings(
            **{name: header["translation"][name] for name in asdict(TranslationSettings())}
        ),
    )
