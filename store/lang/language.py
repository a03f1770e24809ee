"""A language: all the rules by which its text becomes words, and its words become lemmas."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from metasense.store.lang.prose import PlainText, Prose, Role, Token, Vocabulary
from metasense.store.senses.inventory import Inventory, Pos

#: A lemma that a word may be a form of, and its part of speech where the inflection implies one.
BaseForm = tuple[str, Pos | None]


def _nothing(_: str) -> tuple[()]:
    return ()


@dataclass(frozen=True)
class Language:
    code: str
    #: Normalises a text, and finds its sentences and tokens.
    read: Callable[[PlainText, Vocabulary], Prose]
    #: Tells function words and symbols by their spelling.
    role: Callable[[str], Role]
    #: Spells a word as lemmas are spelled.
    fold: Callable[[str], str]
    #: Matches each word of a multiword lemma.
    word: re.Pattern[str]
    #: Lists the lemmas that a written word may be a form of, whether or not the inventory has them.
    lemmatise: Callable[[str, Inventory], Iterable[BaseForm]]
    #: For a word that `lemmatise` does not explain, yields guesses. The first that has senses wins.
    respell: Callable[[str, Inventory], Iterable[Sequence[BaseForm]]] = lambda _, __: ()
    #: Lists the words that a slip of the fingers might have turned into this one.
    slips: Callable[[str], Iterable[str]] = _nothing
    #: What a verb may be parted from, as in "pick you up".
    particles: frozenset[str] = frozenset()
    #: What a separable verb leaves at the end of its clause, as "anrufen" does "an".
    prefixes: frozenset[str] = frozenset()
    #: Gives a lemma as an answer for a written word has it.
    cite: Callable[[str, str], str] = lambda lemma, _: lemma
    #: The words of a lemma that a word of the text may stand for, as "her" does for "one's".
    stand_ins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The first word of a noun phrase inflects only before one of these, as in "mothers-in-law".
    after_a_head_noun: frozenset[str] = frozenset()
    #: Says whether the token at this place follows its clause's subject, and so opens no noun.
    follows_a_subject: Callable[[Sequence[Token], int], bool] = lambda _, __: False
    #: The endings of comparatives and superlatives, which a lexicon may list as lemmas too.
    degrees: tuple[str, ...] = ()
    #: Function words that keep their senses as targets.
    answered_on_request: frozenset[str] = frozenset()

    @property
    def is_english(self) -> bool:
        """Only for English do we know every form of a word, and which of its senses are slurs."""
        return self.code == "en"
