"""Lay a format 1 store out as format 2, in memory. The file stays as it is."""

from metasense.store.format.hdf5 import Arrays
from metasense.store.format.layout import Group, as_json

#: What format 1 left to the code. These are that release's values, and never change.
_IMPLIED = {
    "name": "base",
    "word_classes": ["noun", "verb", "adj", "adv", "name", "function word"],
    "thresholds": {"least_class_probability": 1e-6, "function_word": 0.7, "phrase": 0.8},
}
_IMPLIED_WINDOWS = {"longest": 256, "margin": 32}


def from_format_1(old: Arrays) -> Arrays:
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
