"""How other languages inflect and write their words. A library does the work where one may."""

import importlib.util
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex

from metasense.store.lang.codes import wider_codes
from metasense.store.lang.language import BaseForm
from metasense.store.lang.prose import Role

IsWord = Callable[[str], bool]

#: Marks that dictionaries write and texts leave out: vowels in Arabic and Hebrew, and stress.
POINTING = r"[\u0301\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]"
_UNWRITTEN = regex.compile(rf"\p{{Cf}}|{POINTING}")
_SAME_LETTER = str.maketrans("’‐ёأإآٱşţάέήίόύώ", "'-еااااșțαεηιουω") | {ord("œ"): "oe"}
#: What no word boundary cuts through. Thai writes some vowels before their consonant.
_CLUSTER = regex.compile(r"[เ-ไ]?\X[ะาำ]?")
_MOST_CLUSTERS_IN_A_WORD = 12


class Segment(NamedTuple):
    """One word of a run of text that has no spaces."""

    start: int
    end: int
    #: Its spelling for the lexicon, and its role if the analyser knows that.
    form: str
    role: Role | None = None


@cache
def _function_words() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("function_words.toml").read_text("utf-8"))


def is_installed(*packages: str) -> bool:
    return all(map(importlib.util.find_spec, packages))


def _simplemma_of(code: str) -> Callable[[str], str] | None:
    if not is_installed("simplemma"):
        return None
    from simplemma import Lemmatizer
    from simplemma.strategies import DefaultStrategy, StreamDictionaryFactory
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if not (known := [wider for wider in wider_codes(code) if wider in SUPPORTED_LANGUAGES]):
        return None
    # Each language has a factory of its own, since the shared one holds only eight.
    strategy = DefaultStrategy(dictionary_factory=StreamDictionaryFactory())
    lemmatiser = Lemmatizer(cache_max_size=0, lemmatization_strategy=strategy)
    lemmatiser.lemmatize("a", known[0])  # This loads its dictionary.
    return lambda word: lemmatiser.lemmatize(word, known[0])


class Morphology:
    """What any language gets: simplemma's base forms, and the fewest words for unspaced text."""

    #: The extra that brings its libraries, and those libraries.
    extra = "languages"
    packages: tuple[str, ...] = ("simplemma",)
    #: What a separable verb leaves at the end of its clause.
    prefixes: frozenset[str] = frozenset()

    def __init__(self, code: str) -> None:
        self._base_of = _simplemma_of(code)
        self._roles = {
            self.fold(word): role
            for name, role in (("never", Role.FUNCTION_WORD), ("either", Role.EITHER))
            for word in _function_words().get(code, {}).get(name, "").split()
        }

    @property
    def has_lemmatiser(self) -> bool:
        return self._base_of is not None

    def fold(self, text: str) -> str:
        """Spell `text` as a lemma. Most accents stay, since they tell words apart."""
        if not text.isascii():
            text = _UNWRITTEN.sub("", unicodedata.normalize("NFKC", text).casefold())
        return "_".join(text.lower().translate(_SAME_LETTER).split())

    def role(self, form: str) -> Role:
        """With no list of a language's function words, the sentence decides for every word."""
        if any(map(str.isdigit, form)):
            return Role.SYMBOL
        return self._roles.get(self.fold(form), Role.CONTENT if self._roles else Role.EITHER)

    def dictionary_forms(self, written: str) -> list[str]:
        """Return simplemma's base forms, and theirs: a participle's is an infinitive."""
        if self._base_of is None or not written:
            return []
        bases = [self._base_of(spelling) for spelling in dict.fromkeys([written, written.lower()])]
        return list(dict.fromkeys([*bases, *map(self._base_of, filter(None, bases))]))

    def readings(self, written: str, is_word: IsWord) -> Iterator[BaseForm]:
        """Yield every lemma that a word may be a form of, unfolded."""
        yield from ((base, None) for base in [written, *self.dictionary_forms(written)])

    def headword(self, lemma: str) -> tuple[str, str]:
        """Return how a wordnet's lemma is found, and how an answer gives it."""
        return lemma, lemma

    def cite(self, lemma: str, written: str) -> str:
        return lemma

    def segments(self, text: str, is_word: IsWord) -> list[Segment]:
        """Cut a run with no spaces into as few known words as can be, and few leftovers."""
        edges = [0, *(cluster.end() for cluster in _CLUSTER.finditer(text))]
        best = [(0.0, 0)]
        for last in range(1, len(edges)):
            firsts = range(max(0, last - _MOST_CLUSTERS_IN_A_WORD), last)
            words = (at for at in firsts if is_word(text[edges[at] : edges[last]]))
            best.append(min([(best[-1][0] + 1.5, last - 1), *((best[a][0] + 1, a) for a in words)]))
        found, last = [], len(edges) - 1
        while last:
            start, end = edges[best[last][1]], edges[last]
            found.append(Segment(start, end, text[start:end]))
            last = best[last][1]
        return found[::-1]


class Semitic(Morphology):
    """Arabic and Hebrew write articles, conjunctions, prepositions and pronouns onto a word."""

    _BEFORE = re.compile(r"[وف]?(?:[بك]?ال|لل|[بلك])?|[וש]?[הבלכמ]?")
    _AFTER = re.compile(r"(?<=...)(?:هما|هم|هن|ها|كما|كم|نا|ه|ك|ي)$")

    def readings(self, written: str, is_word: IsWord) -> Iterator[BaseForm]:
        form = self.fold(written)
        stems = [form[at:] for at in range(5) if self._BEFORE.fullmatch(form, 0, at)]
        bare = [self._AFTER.sub("", stem) for stem in stems]
        # The fewer letters are taken off, the likelier the reading, so the first that fits wins.
        for stem in [*stems, *bare, *(re.sub("ت$", "ة", stem) for stem in bare)]:
            if known := list(filter(is_word, [stem, *self.dictionary_forms(stem)])):
                yield from ((base, None) for base in known)
                return
        yield form, None
