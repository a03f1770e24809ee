"""`Model`: the library's interface, which the routes and the command line use too."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from metasense.app.engine.answer import Answer
from metasense.app.engine.catalogue import parse_relation
from metasense.app.engine.comparing import Side, compare, read_use
from metasense.app.engine.engine import Engine
from metasense.app.engine.options import Options
from metasense.app.engine.results import (
    Comparison,
    EmbeddedWord,
    Neighbour,
    RelatedSense,
    SenseDetails,
    Word,
    WordList,
)
from metasense.app.engine.summary import (
    LanguageInfo,
    StoreInfo,
    Summary,
)
from metasense.store.errors import InputError, MetaSenseError
from metasense.store.pipeline.request import DEFAULT_TOP_K, Question, Request, check_text
from metasense.store.pipeline.targets import TargetLike, as_target
from metasense.store.pipeline.translation import synset_meanings
from metasense.store.senses.inventory import parse_pos

DEFAULT_K = 10


def _answered(answer: Answer | MetaSenseError) -> Answer:
    if isinstance(answer, MetaSenseError):
        raise answer
    return answer


class Model:
    """A loaded store. Get one from `metasense.load`. Threads may share it.

    Where a method takes them: `lang` is the language of its text or lemma; `translate` gives each
    sense its words in a language; `modern=False` keeps the bundled modern senses out; and
    `context` is a title or a field's name, which is read with the text and not answered.
    """

    def __init__(self, options: Options, replaces: "Model | None" = None) -> None:
        self._engine = Engine(options, engine_of(replaces) if replaces else None)

    def __reduce__(self) -> tuple[type["Model"], tuple[Options]]:
        """Another process opens the store for itself."""
        return Model, (self._engine.options,)

    def disambiguate(
        self,
        text: str | Sequence[str],
        targets: Iterable[TargetLike] | None = None,
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
        strict: bool = True,
        modern: bool = True,
        lang: str | None = None,
        translate: str | None = None,
        context: str | None = None,
    ) -> WordList[Word]:
        """Senses for the targets, or for every content word, in text order.

        `text` may be a list of tokens. A target is a word, a (start, end) pair, a `Target`, or a
        dict of its fields. `top_k` counts the chosen sense and its alternatives together. A
        `prior` below 1 weakens the preference for common senses. Unless `strict`, a bad target
        gives a warning and not an error.
        """
        question = Question(
            top_k, min_confidence, prior, strict, None, modern, lang, translate, context
        )
        return _answered(*self._engine.answer([Request(text, targets, question)])).words()

    def embed(
        self,
        text: str | Sequence[str],
        targets: Iterable[TargetLike] | None = None,
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
        strict: bool = True,
        modern: bool = True,
        lang: str | None = None,
        translate: str | None = None,
        context: str | None = None,
    ) -> WordList[EmbeddedWord]:
        """Return what `disambiguate` does, and each word's unit `vector` in the senses' space."""
        question = Question(
            top_k, min_confidence, prior, strict, None, modern, lang, translate, context, True
        )
        return _answered(*self._engine.answer([Request(text, targets, question)])).embedded_words()

    def vector(self, key: str) -> np.ndarray:
        """Return a sense's unit vector."""
        return self._engine.nearest.vector(self._engine.row(key))

    def disambiguate_many(
        self,
        texts: Iterable[str | Sequence[str]],
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
        modern: bool = True,
        lang: str | None = None,
        translate: str | None = None,
        context: str | None = None,
    ) -> Iterator[WordList[Word]]:
        """Stream each text's words in order, on every core, reading only a few batches ahead."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError("texts must be a list of texts. For one text, call disambiguate.")
        question = Question(
            top_k, min_confidence, prior, True, None, modern, lang, translate, context
        )
        requests = (Request(text, None, question) for text in texts)
        return (_answered(answer).words() for answer in self._engine.stream(requests))

    def wic(
        self,
        word: str,
        sentence1: str,
        sentence2: str,
        *,
        span1: tuple[int, int] | None = None,
        span2: tuple[int, int] | None = None,
        lemma: str | None = None,
        pos: str | None = None,
        modern: bool = True,
        lang: str | None = None,
        lang2: str | None = None,
        word2: str | None = None,
        translate: str | None = None,
        context: str | None = None,
    ) -> Comparison:
        """Whether `word` means the same in both sentences. If it occurs twice, give its span.

        `sentence2` may be in another language, `lang2`, and have another word, `word2`.
        """
        catalogue, codes = (
            self._engine.describer(translate),
            (self._engine.code(lang), self._engine.code(lang2 or lang)),
        )
        first, second = (
            self._engine.languages().pipeline(code) if any(codes) else self._engine.english()
            for code in codes
        )
        naming = other = {"word": word, "lemma": lemma, "pos": pos}
        if word2 or first is not second:
            other = {"word": word2, "pos": pos}
        sides = Side(first, sentence1, span1, naming), Side(second, sentence2, span2, other)
        for text in (sentence1, sentence2):
            check_text("a sentence", text)
        texts = zip(codes, (sentence1, sentence2), strict=True)
        warnings = [
            one
            for code, text in texts
            for one in self._engine.warnings(code, text, has_targets=True)
        ]
        return compare(sides, Question(modern=modern, context=context), catalogue, warnings)

    def neighbours(
        self,
        key: str,
        k: int = DEFAULT_K,
        *,
        pos: str | None = None,
        exclude: Literal["synset", "lemma"] | None = None,
        one_per_synset: bool = False,
        modern: bool = True,
        translate: str | None = None,
    ) -> list[Neighbour]:
        """The k senses nearest to a key or a name, without the sense's own synset or lemma."""
        catalogue = self._engine.describer(translate)
        found = self._engine.nearest.to_sense(
            self._engine.row(key), k, pos, exclude, one_per_synset, modern
        )
        return [catalogue.neighbour(*pair) for pair in found]

    def search(
        self,
        text: str | None = None,
        target: TargetLike | None = None,
        k: int = DEFAULT_K,
        *,
        vector: ArrayLike | None = None,
        one_per_synset: bool = False,
        modern: bool = True,
        lang: str | None = None,
        translate: str | None = None,
        context: str | None = None,
    ) -> list[Neighbour]:
        """Return the k senses of any lemma nearest to one use of a word, or to a `vector`."""
        catalogue, pos, offensive = self._engine.describer(translate), None, False
        if vector is not None and text is None and target is None:
            query = self._engine.nearest.checked(vector)
        elif vector is None and text is not None and target is not None:
            pipeline, target = self._engine.pipeline(self._engine.code(lang)), as_target(target)
            question = Question(modern=modern, context=context, vectors=True)
            use, _ = read_use(pipeline, text, target, question, "its `start` and `end`")
            query, pos = np.asarray(use.vector), target.pos
            offensive = not use.reason and bool(
                self._engine.inventory.is_offensive[use.senses[0][0]]
            )
        else:
            raise InputError("Give either `text` and `target`, or `vector`.")
        found = self._engine.nearest.to_vector(query, k, pos, [], one_per_synset, modern, offensive)
        return [catalogue.neighbour(*pair) for pair in found]

    def sense(self, key: str, *, translate: str | None = None) -> SenseDetails:
        """By a key (`bank%1:17:01::`), a name (`bank.n.01`) or a synset's id (`09213565-n`)."""
        return self._engine.describer(translate).details(self._engine.row(key))

    def senses(
        self,
        lemma: str,
        pos: str | None = None,
        *,
        modern: bool = True,
        lang: str | None = None,
        translate: str | None = None,
    ) -> list[SenseDetails]:
        """A lemma's senses in dictionary order. An inflected form gives its base forms'."""
        check_text("lemma", lemma)
        catalogue, wanted = self._engine.describer(translate), parse_pos(pos) if pos else None
        if code := self._engine.code(lang):
            foreign = self._engine.languages().lexicon(code)
            rows = list(map(foreign.inventory.space_row, foreign.senses(lemma, wanted, modern)))
            meanings = (
                self._engine.inventory.keys[row]
                for row in synset_meanings(rows, self._engine.inventory)
            )
            return [
                catalogue.details(row).model_copy(update={"meaning": meaning})
                for row, meaning in zip(rows, meanings, strict=True)
            ]
        return list(map(catalogue.details, self._engine.lexicon().senses(lemma, wanted, modern)))

    def related(
        self, key: str, kind: str | None = None, *, translate: str | None = None
    ) -> list[RelatedSense]:
        """The senses that WordNet links to one: of one `kind`, such as "hypernym", or of all."""
        wanted = parse_relation(kind) if kind else None
        return self._engine.describer(translate).related(self._engine.row(key), wanted)

    def languages(self) -> dict[str, LanguageInfo]:
        """The other languages whose wordnets are on this machine, by code."""
        return self._engine.languages().listing()

    def describe(self) -> StoreInfo:
        """What the store holds, and how it was made."""
        return self._engine.description

    def preload(self, *, neighbours: bool = True) -> Summary:
        """Load now all that English would otherwise load on first use, and say what runs.

        Without `neighbours`, their index is still left to the first search.
        """
        return self._engine.preload(neighbours=neighbours)


def engine_of(model: Model) -> Engine:
    """Our own callers take answers in batches and as JSON, which is no part of the interface."""
    return model._engine
