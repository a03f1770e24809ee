"""The versions of the text rules. A reader names the one that it was trained under."""

from collections.abc import Callable
from dataclasses import dataclass

from metasense.store.text import closed_classes, version1, version2
from metasense.store.text.prose import Prose, Role, Vocabulary


@dataclass(frozen=True)
class TextRules:
    version: int
    read: Callable[[str, Vocabulary], Prose]
    role: Callable[[str], Role]
    #: Whether the lexicon knows rare inflections, and the grammar of phrases: which of their
    #: words inflect, what "one's" stands for, and that a particle may leave its verb.
    full_grammar: bool
    #: Function words that keep their senses as targets.
    answered_on_request: frozenset[str] = frozenset()


TEXT_RULES = {
    1: TextRules(1, version1.WrittenProse, version1.role, full_grammar=False),
    2: TextRules(
        2,
        version2.NormalisedProse,
        closed_classes.role,
        full_grammar=True,
        answered_on_request=closed_classes.QUANTIFIERS,
    ),
}
LATEST_RULES = TEXT_RULES[max(TEXT_RULES)]
