"""The versions of the text rules. A reader names the one that it was trained under."""

from collections.abc import Callable
from dataclasses import dataclass

from metasense.store.text import version1
from metasense.store.text.prose import Prose, Role


@dataclass(frozen=True)
class TextRules:
    version: int
    read: Callable[[str], Prose]
    role: Callable[[str], Role]


TEXT_RULES = {1: TextRules(1, version1.WrittenProse, version1.role)}
LATEST_RULES = TEXT_RULES[max(TEXT_RULES)]
