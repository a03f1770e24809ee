"""The rules by which a language's text is cut into words."""

from collections.abc import Callable
from dataclasses import dataclass

from metasense.store.text import closed_classes, english
from metasense.store.text.prose import Prose, Role, Text, Vocabulary


@dataclass(frozen=True)
class TextRules:
    read: Callable[[Text, Vocabulary], Prose]
    role: Callable[[str], Role]
    #: Whether the lexicon knows rare inflections, and the grammar of phrases: which of their
    #: words inflect, what "one's" stands for, and that a particle may leave its verb.
    full_grammar: bool
    #: Function words that keep their senses as targets.
    answered_on_request: frozenset[str] = frozenset()


ENGLISH_RULES = TextRules(
    english.EnglishProse,
    closed_classes.role,
    full_grammar=True,
    answered_on_request=closed_classes.QUANTIFIERS,
)
