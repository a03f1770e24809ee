"""The one way into the engine, for the routes, the command line and the library."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from metasense.app.engine.answer import Answer
from metasense.app.engine.catalogue import Catalogue, parse_relation
from metasense.app.engine.comparing import Side, compare, read_use
from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.language_check import language_warnings, wrong_language_warnings
from metasense.app.engine.nearest import Nearest
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.results import (
    Comparison,
    EmbeddedWord,
    Neighbour,
    Notice,
    RelatedSense,
    SenseDetails,
    Word,
    WordList,
)
from metasense.app.engine.scheduler import Scheduler, check_wanted, in_batches, map_in_threads
from metasense.app.engine.summary import (
    EncoderInfo,
    LanguageInfo,
    StoreInfo,
    Summary,
    describe_store,
)
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import InputError, MetaSenseError, NoEncoderError
from metasense.store.format.modern import with_modern_senses
from metasense.store.format.storage import open_store
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.batch import Segment
from metasense.store.pipeline.decide import Decision
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.request import DEFAULT_TOP_K, Question, Request, check_text
from metasense.store.pipeline.targets import TargetLike, as_target
from metasense.store.pipeline.tokenise import CHARACTERS_IN_A_BATCH
from metasense.store.pipeline.translation import synset_meanings
from metasense.store.senses.inventory import parse_pos

if TYPE_CHECKING:
    from metasense.app.engine.languages import Languages

DEFAULT_K = 10
#: `disambiguate_many` reads so much of its texts at once.
_CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE = 8000, 64
_WARM_UP = "The crew picked the rope up."
_NO_TRANSLATIONS = Notice(
    code="no_translations",
    message="A glossary's senses have no translations. Give them a column, which comes back in "
    "`fields`.",
)


def _answered(answer: Answer | MetaSenseError) -> Answer:
    if isinstance(answer, MetaSenseError):
        raise answer
    return answer


def _part_by_part(pipeline: Pipeline, segments: Iterable[Segment]) -> Iterator[list[Decision]]:
    for segment in segments:
        check_wanted()
        yield from pipeline.run([segment])


class Model:
    """A loaded store. Get one from `metasense.load`. Threads may share it.

    Where a method takes them: `lang` is the language of its text or lemma; `translate` gives each
    sense its words in a language; `modern=False` keeps the bundled modern senses out; and
    `context` is a title or a field's name, which is read with the text and not answered.
    """

    def __init__(self, options: Options, replaces: "Model | None" = None) -> None:
        """Only the store is read here. The encoder of `replaces` is taken over if it fits."""
        self._options = options
        stored = open_store(options.store, options.model)
        self._description = describe_store(stored, options.store)
        self._store = store = with_modern_senses(stored)
        self._space, self._inventory = store.space, store.space.inventory
        self.threads = options.threads or usable_cores()
        self._inherited = replaces._running_encoder() if replaces else None
        self._lexicon = Once(lambda: Lexicon(self._inventory))
        self._catalogue = Once(lambda: Catalogue(self._space, options.wordnet))
        self._nearest = Nearest(self._space)
        self._scheduler = Once(self._start_encoder)
        self._english = Once(self._start_english)
        self._languages = Once(self._open_languages)

    def __reduce__(self) -> tuple[type["Model"], tuple[Options]]:
        """Another process opens the store for itself."""
        return Model, (self._options,)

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
        return _answered(*self.answer([Request(text, targets, question)])).words()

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
        return _answered(*self.answer([Request(text, targets, question)])).embedded_words()

    def vector(self, key: str) -> np.ndarray:
        """Return a sense's unit vector."""
        return self._nearest.vector(self._row(key))

    def answer(self, requests: Iterable[Request]) -> list[Answer | MetaSenseError]:
        """Take many requests through the pipeline together. A bad one gets its error instead."""
        answers: list[Answer | MetaSenseError] = []
        waiting: dict[Pipeline, list[tuple[Answer, Segment]]] = defaultdict(list)
        for request in requests:
            check_wanted()
            try:
                catalogue = self._describer(request.question.translate)
                code = self._code(request.question.lang)
                pipeline = self._pipeline(code)
                text, segments, complaints = pipeline.look_up(request)
                warnings = self._warnings(
                    code, text.plain_text, has_targets=request.targets is not None
                )
            except MetaSenseError as error:
                answers.append(error)
                continue
            if request.question.translate and not self._inventory.first_own:
                warnings.append(_NO_TRANSLATIONS)
            warnings += [Notice(code="target_passed_over", message=why) for why in complaints]
            answers.append(
                answer := Answer(text.source, catalogue, warnings, (), text.given_tokens)
            )
            if len(text) > 1:
                answer.parts = _part_by_part(pipeline, segments)
            else:
                waiting[pipeline] += [(answer, segment) for segment in segments]
        for pipeline, pairs in waiting.items():
            for batch in in_batches(
                pairs, lambda pair: len(pair[0].text), CHARACTERS_IN_A_BATCH, len(pairs)
            ):
                decided = pipeline.run([segment for _, segment in batch])
                for (answer, _), decisions in zip(batch, decided, strict=True):
                    answer.parts = [decisions]
        return answers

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
        return (_answered(answer).words() for answer in self.stream(requests))

    def stream(self, requests: Iterable[Request]) -> Iterator[Answer | MetaSenseError]:
        """Answer any number of requests in order, with a batch of them on each core."""
        batches = in_batches(requests, Request.size, _CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE)
        return chain.from_iterable(map_in_threads(self.answer, batches, self.threads))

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
        catalogue, codes = self._describer(translate), (self._code(lang), self._code(lang2 or lang))
        first, second = (
            self._languages().pipeline(code) if any(codes) else self._english() for code in codes
        )
        naming = other = {"word": word, "lemma": lemma, "pos": pos}
        if word2 or first is not second:
            other = {"word": word2, "pos": pos}
        sides = Side(first, sentence1, span1, naming), Side(second, sentence2, span2, other)
        for text in (sentence1, sentence2):
            check_text("a sentence", text)
        texts = zip(codes, (sentence1, sentence2), strict=True)
        warnings = [
            one for code, text in texts for one in self._warnings(code, text, has_targets=True)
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
        catalogue = self._describer(translate)
        found = self._nearest.to_sense(self._row(key), k, pos, exclude, one_per_synset, modern)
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
        catalogue, pos, offensive = self._describer(translate), None, False
        if vector is not None and text is None and target is None:
            query = self._nearest.checked(vector)
        elif vector is None and text is not None and target is not None:
            pipeline, target = self._pipeline(self._code(lang)), as_target(target)
            question = Question(modern=modern, context=context, vectors=True)
            use, _ = read_use(pipeline, text, target, question, "its `start` and `end`")
            query, pos = np.asarray(use.vector), target.pos
            offensive = not use.reason and bool(self._inventory.is_offensive[use.senses[0][0]])
        else:
            raise InputError("Give either `text` and `target`, or `vector`.")
        found = self._nearest.to_vector(query, k, pos, [], one_per_synset, modern, offensive)
        return [catalogue.neighbour(*pair) for pair in found]

    def sense(self, key: str, *, translate: str | None = None) -> SenseDetails:
        """By a key (`bank%1:17:01::`), a name (`bank.n.01`) or a synset's id (`09213565-n`)."""
        return self._describer(translate).details(self._row(key))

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
        catalogue, wanted = self._describer(translate), parse_pos(pos) if pos else None
        if code := self._code(lang):
            foreign = self._languages().lexicon(code)
            rows = list(map(foreign.inventory.space_row, foreign.senses(lemma, wanted, modern)))
            meanings = (self._inventory.keys[row] for row in synset_meanings(rows, self._inventory))
            return [
                catalogue.details(row).model_copy(update={"meaning": meaning})
                for row, meaning in zip(rows, meanings, strict=True)
            ]
        return list(map(catalogue.details, self._lexicon().senses(lemma, wanted, modern)))

    def related(
        self, key: str, kind: str | None = None, *, translate: str | None = None
    ) -> list[RelatedSense]:
        """The senses that WordNet links to one: of one `kind`, such as "hypernym", or of all."""
        wanted = parse_relation(kind) if kind else None
        return self._describer(translate).related(self._row(key), wanted)

    def languages(self) -> dict[str, LanguageInfo]:
        """The other languages whose wordnets are on this machine, by code."""
        return self._languages().listing()

    def keep_to_one_thread(self, lang: str | None) -> None:
        """For a process that is one of several workers, each with a core of its own."""
        (
            self._languages().scheduler() if self._code(lang) else self._scheduler()
        ).keep_to_one_thread()

    def describe(self) -> StoreInfo:
        """What the store holds, and how it was made."""
        return self._description

    def preload(self, *, neighbours: bool = True) -> Summary:
        """Load now all that English would otherwise load on first use, and say what runs.

        Without `neighbours`, their index is still left to the first search.
        """
        if self._options.languages:
            self._languages().check_folder()
        with ThreadPoolExecutor(2) as pool:
            starting = pool.submit(self._running_encoder)
            indexing = pool.submit(self._nearest.index) if neighbours else None
            self._lexicon()
            has_definitions = self._catalogue().check()
            self.sense(self._inventory.keys[0])
            if indexing:
                indexing.result()
        encoder = None
        if scheduler := starting.result():
            self.disambiguate(_WARM_UP)
            spec, runtime = scheduler.encoder.spec, scheduler.encoder.runtime
            encoder = EncoderInfo(
                name=spec.name, revision=spec.revision, runtime=runtime, threads=self.threads
            )
        return Summary(self.describe(), encoder, has_definitions, self._inventory.modern > 0)

    @property
    def _reader(self) -> Reader:
        if (reader := self._store.default_reader) is None:
            raise NoEncoderError(
                "This store was trained with no corpus, so it has no encoder and cannot read "
                "text. It gives neighbours. To disambiguate, train again with --corpus."
            )
        return reader

    def _start_encoder(self) -> Scheduler:
        running, self._inherited = self._inherited, None
        fits_fast = self._inventory.modern > 0
        return start_encoder(
            self._reader, self._options, self.threads, running, offer_fast=fits_fast
        )

    def _running_encoder(self) -> Scheduler | None:
        return self._scheduler() if self._store.readers else None

    def _row(self, key: str) -> int:
        check_text("key", key)
        return self._inventory.resolve(key)

    def _start_english(self) -> Pipeline:
        # The encoder starts mostly outside the interpreter's lock, so the two overlap.
        with ThreadPoolExecutor(1) as pool:
            starting, lexicon = pool.submit(self._scheduler), self._lexicon()
            self._inventory.prepare()
        scheduler = starting.result()
        return Pipeline(
            self._space, self._reader, lexicon, scheduler.encoder.cutter, scheduler.encode
        )

    def _open_languages(self) -> "Languages":
        from metasense.app.engine.languages import Languages

        return Languages(self._store, self._options, self.threads, self._lexicon)

    def _code(self, lang: str | None) -> str | None:
        """None for English."""
        return None if lang is None or lang in ("", "en") else self._languages().code(lang)

    def _pipeline(self, code: str | None) -> Pipeline:
        return self._languages().pipeline(code) if code else self._english()

    def _warnings(self, code: str | None, text: str, *, has_targets: bool) -> list[Notice]:
        if code:
            warnings = self._languages().warnings(code, has_targets=has_targets)
            return warnings + wrong_language_warnings(text, code)
        return language_warnings(text)

    def _describer(self, translate: str | None) -> Catalogue:
        if not translate:
            return self._catalogue()
        return self._catalogue().translating(self._languages().translations(translate))
