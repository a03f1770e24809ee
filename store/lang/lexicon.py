"""Find the senses that a written word, or a run of words, may carry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import NamedTuple

from metasense.store.lang.english import ENGLISH
from metasense.store.lang.language import BaseForm, Language
from metasense.store.lang.markup import without_markup
from metasense.store.lang.prose import Offsets, Prose, Role, Token
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos

_REMEMBERED_FORMS = 50_000
_MOST_WORDS_BEFORE_A_PARTICLE = 5
_MOST_WORDS_BEFORE_A_PREFIX = 30
_CLAUSE_OPENERS = frozenset({"und", "oder", "sowie", "als", "wie"})
_SENTENCE_MARKS = frozenset(".!?:\n")


class Phrase(NamedTuple):
    """Tokens of a text that spell the lemmas of the senses in `rows`."""

    tokens: Sequence[int]
    #: One span; or two, for a verb and the particle that stands apart from it.
    spans: tuple[Offsets, ...]
    rows: tuple[int, ...]

    @property
    def offsets(self) -> Offsets:
        return self.spans[0]


class Form:
    """All that the lexicon knows of one written word."""

    def __init__(self, written: str, lexicon: "Lexicon") -> None:
        language, inventory = lexicon.language, lexicon.inventory
        self.written, self._lexicon = written, lexicon
        self.folded = folded = language.fold(written)
        bases = list(language.lemmatise(written, inventory))
        #: The senses of the word and of the lemmas that it inflects.
        self.plain_rows = lexicon.senses_of(bases)
        inflected = [
            (base, pos)
            for base, pos in bases
            if base != folded
            and pos in (None, "noun", "verb")
            and (pos is None or base in lexicon.own_words or inventory.senses(base, pos))
        ]
        #: What the word may be inside a multiword lemma, where only nouns and verbs inflect.
        self.readings: list[BaseForm] = [
            *[(word, None) for word in (folded, *language.stand_ins.get(folded, ()))],
            *dict.fromkeys(inflected),
        ]
        self.bases = [base.partition(" ")[0] for base, _ in self.readings]
        #: The words that come next in the multiword lemmas which this one may open.
        self.followers = frozenset[str]().union(
            *[lexicon.multiword_lemmas(base).followers.get(base, ()) for base, _ in self.readings]
        )

    @cached_property
    def rows(self) -> tuple[int, ...]:
        """The word's candidates: its plain senses, a phrase's that it spells, or a good guess."""
        lexicon, inventory, rows = self._lexicon, self._lexicon.inventory, list(self.plain_rows)
        if not self.folded.isalpha():
            rows += lexicon.phrase_senses(self.folded.replace("_", " "))
        if not rows:
            guesses = map(lexicon.senses_of, lexicon.language.respell(self.written, inventory))
            rows = next(filter(None, guesses), [])
        # Two lemmas of another language may share a synset, which must not compete with itself.
        distinct: dict[int, int] = {}
        for row in rows:
            distinct.setdefault(inventory.space_row(row), row)
        return tuple(distinct.values())

    @cached_property
    def rows_if_misspelt(self) -> tuple[int, ...]:
        """The senses of the one word that a slip would have turned into this unknown one."""
        language, inventory = self._lexicon.language, self._lexicon.inventory
        if not (self.written.islower() and self.written.isalpha()):
            return ()
        # These spellings are not words of any text, so they stay out of the table of forms.
        slips = (language.lemmatise(word, inventory) for word in language.slips(self.written))
        meant = {
            inventory.lemmas[rows[0]]: rows
            for rows in map(self._lexicon.senses_of, slips)
            if rows and not inventory.is_offensive[rows].all()
        }
        return tuple(*meant.values()) if len(meant) == 1 else ()

    @cached_property
    def spelling_features(self) -> tuple[bool, ...]:
        """What the word classifier is told of the word itself, apart from its place."""
        inventory, rows, written = self._lexicon.inventory, self.rows, self.written
        proper = list(map(inventory.is_proper_noun.item, rows))
        pairs = zip(rows, proper, strict=True)
        parts = {inventory.parts_of_speech[row] for row, is_proper in pairs if not is_proper}
        return (
            written[:1].isupper(),
            written.isupper(),
            not written[1:].islower(),
            " " in written,
            self._lexicon.language.role(written) is Role.EITHER,
            not rows,
            any(proper),
            any(proper[:1]),
            *map(parts.__contains__, PARTS_OF_SPEECH),
        )


class MultiwordLemmas(NamedTuple):
    """The lemmas that open with one word. Their words are joined by spaces."""

    by_words: dict[str, list[str]]
    #: For every run of words that opens one of them, the words that may come next.
    followers: dict[str, set[str]]


_NO_LEMMAS = MultiwordLemmas({}, {})


class Lexicon:
    """An inventory as one language finds it. Rows are those of that inventory."""

    def __init__(self, inventory: Inventory, language: Language = ENGLISH) -> None:
        self.language = language
        self.inventory = inventory
        #: The table of forms. It is the only cache that a text's words can fill.
        self.form = lru_cache(_REMEMBERED_FORMS)(lambda written: Form(written, self))
        self._by_first_word: dict[str, list[str]] = defaultdict(list)
        self._multiword_lemmas: dict[str, MultiwordLemmas] = {}
        for lemma in filterfalse(str.isalnum, inventory.lemma_to_rows):
            first = lemma.partition("_")[0]
            if not first.isalnum():
                first = match[0] if (match := language.word.search(lemma)) else first
            self._by_first_word[first].append(lemma)
        aliases = (form.lower() for forms in inventory.aliases.values() for form in forms)
        own = [*inventory.lemmas[inventory.first_own :], *aliases]
        #: A glossary may list "replica set" and not "set", which must inflect all the same.
        self.own_words = {word for lemma in own for word in language.word.findall(lemma)}

    def read(self, text: str) -> Prose:
        return self.language.read(without_markup(text), self)

    def candidates(self, written: str) -> tuple[int, ...]:
        """Return the senses of every lemma, of any part of speech, that a word may be a form of."""
        return self.form(written).rows

    def senses_of(self, bases: Iterable[BaseForm]) -> list[int]:
        rows_of, parts = self.inventory.lemma_to_rows.rows, self.inventory.parts_of_speech
        found, lemma, rows = list[int](), None, list[int]()
        for base, pos in bases:
            if base != lemma:
                lemma, rows = base, rows_of(base)
            if rows:
                found += [row for row in rows if pos is None or parts[row] == pos]
        return found

    def senses(self, word: str, pos: Pos | None, modern: bool) -> list[int]:
        """Return a lemma's senses in dictionary order; for an inflected form, its base forms'."""
        inventory = self.inventory
        shown = inventory.rows_shown(modern)
        own = [row for row in inventory.senses(self.language.fold(word), pos) if row < shown]
        # "banks" is more likely a plural than the botanist.
        if any(row < inventory.first_modern and not inventory.is_proper_noun[row] for row in own):
            return own
        rows = (row for row in dict.fromkeys([*own, *self.candidates(word)]) if row < shown)
        return [row for row in rows if pos in (None, inventory.parts_of_speech[row])]

    def has(self, word: str) -> bool:
        return bool(self.form(word).plain_rows)

    def has_in_lower_case(self, word: str) -> bool:
        return any(self.inventory.forms[row].islower() for row in self.form(word).plain_rows)

    def has_in_capitals(self, word: str) -> bool:
        return any(self.inventory.forms[row] == word for row in self.form(word).plain_rows)

    def has_phrase(self, *words: str) -> bool:
        return bool(self.phrase_senses("-".join(words)))

    def phrase_senses(self, term: str) -> list[int]:
        """Return the senses of the multiword lemmas that the whole of `term` spells."""
        tokens, done = [], 0
        for word in self.language.word.finditer(term):
            tokens.append(Token(*word.span(), word[0], term[done : word.start()], Role.CONTENT))
            done = word.end()
        whole = (p for p in self._phrases_from(tokens, 0) if len(p.tokens) == len(tokens))
        return [row for phrase in whole for row in phrase.rows]

    def multiword_lemmas(self, words: str) -> MultiwordLemmas:
        """Return the lemmas that open with the first of `words`, indexing them on first use."""
        if (first := words.partition(" ")[0]) not in self._by_first_word:
            return _NO_LEMMAS
        if first not in self._multiword_lemmas:
            found = MultiwordLemmas({}, {})
            for lemma in self._by_first_word[first]:
                plain = lemma.replace("_", "").isalpha() and lemma.isascii()
                parts = lemma.split("_") if plain else self.language.word.findall(lemma)
                if len(parts) > 1:
                    found.by_words.setdefault(" ".join(parts), []).append(lemma)
                for end in range(1, len(parts)):
                    found.followers.setdefault(" ".join(parts[:end]), set()).add(parts[end])
            self._multiword_lemmas[first] = found
        return self._multiword_lemmas[first]

    def phrases(self, tokens: Sequence[Token], run: range | None = None) -> list[Phrase]:
        """Find each run of words that spells a multiword lemma, and each split verb.

        They may overlap. With `run`, only those tokens are looked at.
        """
        run = range(len(tokens)) if run is None else run
        forms = [self.form(token.form) for token in tokens[run.start : run.stop + 1]]
        found, split, particles = list[Phrase](), list[Phrase](), self.language.particles
        for at, form, following in zip(run, forms, [*forms[1:], None], strict=False):
            if following and not form.followers.isdisjoint(following.bases):
                found += self._phrases_from(tokens, at)
            if form.folded in particles and tokens[at].gap == " ":
                split += self._split_verbs(tokens, at, form.folded)
            elif form.folded in self.language.prefixes:
                split += self._separable_verb(tokens, at, run.start)
        return found + split

    def _separable_verb(self, tokens: Sequence[Token], last: int, earliest: int) -> list[Phrase]:
        """Join a prefix that ends its clause to the nearest verb before it that takes it."""
        prefix, following = self.form(tokens[last].form).folded, tokens[last + 1 : last + 2]
        if following and following[0].gap == " " and following[0].form not in _CLAUSE_OPENERS:
            return []
        for first in range(last - 1, max(last - _MOST_WORDS_BEFORE_A_PREFIX, earliest - 1), -1):
            verb, gap = tokens[first], tokens[first + 1].gap
            if _SENTENCE_MARKS.intersection(gap):
                break
            may_be_finite = verb.form.islower() or not first or _SENTENCE_MARKS & set(verb.gap)
            if may_be_finite and verb.role is not Role.FUNCTION_WORD:
                readings = self.language.lemmatise(verb.form.lower(), self.inventory)
                if rows := self.senses_of((prefix + base, "verb") for base, _ in readings):
                    spans = verb[:2], tokens[last][:2]
                    return [Phrase((first, last), spans, tuple(dict.fromkeys(rows)))]
        return []

    def _split_verbs(self, tokens: Sequence[Token], last: int, particle: str) -> Iterator[Phrase]:
        for first in range(last - 2, max(last - 2 - _MOST_WORDS_BEFORE_A_PARTICLE, -1), -1):
            if tokens[first + 1].gap.strip("-") not in {" ", ""}:
                break
            if particle in (verb := self.form(tokens[first].form)).followers:
                lemmas = (f"{base}_{particle}" for base, pos in verb.readings if pos != "noun")
                if rows := self.senses_of((lemma, "verb") for lemma in lemmas):
                    spans = tokens[first][:2], tokens[last][:2]
                    yield Phrase((first, last), spans, tuple(dict.fromkeys(rows)))

    def _may_inflect(self, pos: Pos, tokens: Sequence[Token], first: int, at: int) -> bool:
        """In a noun only the head inflects, so "cuts rates" is no form of "cut rate"."""
        if pos == "verb":
            return at == first or tokens[at].gap == "-"
        following = tokens[at + 1].form.lower() if at + 1 < len(tokens) else ""
        return at > first or following in self.language.after_a_head_noun

    def _phrases_from(self, tokens: Sequence[Token], first: int) -> Iterator[Phrase]:
        paths: list[BaseForm] = [("", None)]
        marks, parts = set(), self.inventory.parts_of_speech
        for at in range(first, len(tokens)):
            _, end, form, gap, _ = tokens[at]
            if at > first:
                if gap.count("\n") > 1 or gap == " - ":
                    return
                marks.add(gap.strip().replace("‐", "-").replace("‑", "-"))
            paths = [
                (f"{spelled} {base}".lstrip(), pos or implied)
                for spelled, pos in paths
                for base, implied in self.form(form).readings
                if implied is None or (not pos and self._may_inflect(implied, tokens, first, at))
            ]
            rows = at > first and self.senses_of(
                (lemma, pos)
                for spelled, pos in paths
                for lemma in self.multiword_lemmas(spelled).by_words.get(spelled, ())
                if all(mark == "-" or mark in lemma for mark in marks)
            )
            if rows and self.language.follows_a_subject(tokens, first):
                rows = [row for row in rows if parts[row] != "noun"]
            if rows:
                span = tokens[first].start, end
                yield Phrase(range(first, at + 1), (span,), tuple(dict.fromkeys(rows)))
            paths = [path for path in paths if path[0] in self.multiword_lemmas(path[0]).followers]
            if not paths:
                return
