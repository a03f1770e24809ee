"""Bring an older store up to date, in memory. The file stays as it is.

No other code knows what an older store lacks.
"""

from dataclasses import asdict

import numpy as np

from metasense.store.format.hdf5 import Arrays
from metasense.store.format.layout import Group, as_json, reader_groups
from metasense.store.pipeline.candidates import CUE_COUNT
from metasense.store.pipeline.heads import NEVER_ABSENT
from metasense.store.pipeline.reader import TranslationSettings

#: What format 1 left to the code. These are that release's values, and never change.
_IMPLIED = {
    "name": "base",
    "word_classes": ["noun", "verb", "adj", "adv", "name", "function word"],
    "thresholds": {"least_class_probability": 1e-6, "function_word": 0.7, "phrase": 0.8},
}
_IMPLIED_WINDOWS = {"longest": 256, "margin": 32}


def _from_format_1(old: Arrays) -> Arrays:
    header = Group(old).json("header")
    new = {
        name.replace("tagging", "readers/0", 1)
        if name.startswith("tagging/")
        else f"space/{name}": array
        for name, array in old.items()
    }
    about = header["about"]
    if header["encoder"]:
        reader = {
            "encoder": header["encoder"],
            "layer_weights": header["reading"]["layer_weights"],
            "windows": {"packed": header["reading"]["packed_pieces"], **_IMPLIED_WINDOWS},
            "about": {"development_scores": about.pop("development_scores", {})},
        }
        new["readers/0/header"] = as_json(_IMPLIED | reader)
    space = {"inventory": header["inventory"], "sources": header["sources"], "about": about}
    return new | {"space/header": as_json(space)}


def _complete_reader(group: Group) -> None:
    """Give a reader the parts that it lacks, with values that change nothing."""
    header = group.json("header")
    given = {name: value for name, value in header["thresholds"].items() if value is not None}
    neutral = {"name": 0.0, "bare_capital_odds": 1.0, "sense_evidence": 0.0, "opening_name": 0.0}
    neutral |= {"likely_function_word": given["function_word"], "least_confidence": 0.0}
    neutral |= dict.fromkeys(["particle", "idiom", "noun_phrase"], given["phrase"])
    header["translation"] = asdict(TranslationSettings()) | header.get("translation", {})
    group.put(header=as_json(header | {"thresholds": neutral | given}))
    context = group / "context"
    context.put(
        cue_weights=np.pad(context["cue_weights"], (0, CUE_COUNT - len(context["cue_weights"])))
    )
    if "short_text_factors" not in context:
        context.put(short_text_factors=np.empty((0, 2), np.float32))
    if "absence/bias" not in group:
        (group / "absence").put(**asdict(NEVER_ABSENT))


def _complete_taught(group: Group) -> None:
    neutral = {"fields": {}, "rival_priors": [], "topic_weight": 0.0}
    senses = {key: neutral | sense for key, sense in group.json("senses").items()}
    group.put(senses=as_json(senses), rivals=group["queries"][:0])


def up_to_date(version: int, arrays: Arrays) -> Group:
    root = Group(_from_format_1(arrays) if version == 1 else dict(arrays))
    for reader in reader_groups(root):
        _complete_reader(reader)
    if "space/taught/senses" in root and "space/taught/rivals" not in root:
        _complete_taught(root / "space" / "taught")
    return root
