"""The parts of one loaded store, and the way from requests to answers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TYPE_CHECKING

from metasense.app.engine.answer import Answer
from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.language_check import language_warnings, wrong_language_warnings
from metasense.app.engine.nearest import Nearest
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.results import (
    Notice,
)
from metasense.app.engine.scheduler import Scheduler, check_wanted, in_batches, map_in_threads
from metasense.app.engine.summary import (
    EncoderInfo,
    Summary,
    describe_store,
)
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import MetaSenseError, NoEncoderError
from metasense.store.format.modern import with_modern_senses
from metasense.store.format.storage import open_store
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.batch import Segment
from metasense.store.pipeline.decide import Decision
from metasense.store.pipeline.pipeline import Pipeline
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.request import Request, check_text
from metasense.store.pipeline.tokenise import CHARACTERS_IN_A_BATCH

if TYPE_CHECKING:
    from metasense.app.engine.languages import Languages

#: `stream` reads so much of its texts at once.
_CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE = 8000, 64
_WARM_UP = "The crew picked the rope up."
_NO_TRANSLATIONS = Notice(
    code="no_translations",
    message="A glossary's senses have no translations. Give them a column, which comes back in "
    "`fields`.",
)


def _part_by_part(pipeline: Pipeline, segments: Iterable[Segment]) -> Iterator[list[Decision]]:
    for segment in segments:
        check_wanted()
        yield from pipeline.run([segment])


class Engine:
    """The routes, corpus jobs, spaCy and `Model` all ask this. Each part loads on first use."""

    def __init__(self, options: Options, replaces: "Engine | None" = None) -> None:
        """Only the store is read here. The encoder of `replaces` is taken over if it fits."""
        self.options = options
        stored = open_store(options.store, options.model)
        self.description = describe_store(stored, options.store)
        self._store = store = with_modern_senses(stored)
        self.space, self.inventory = store.space, store.space.inventory
        self.threads = options.threads or usable_cores()
        self._inherited = replaces._running_encoder() if replaces else None
        self.lexicon = Once(lambda: Lexicon(self.inventory))
        self._catalogue = Once(lambda: Catalogue(self.space, options.wordnet))
        self.nearest = Nearest(self.space)
        self._scheduler = Once(self._start_encoder)
        self.english = Once(self._start_english)
        self.languages = Once(self._open_languages)

    def answer(self, requests: Iterable[Request]) -> list[Answer | MetaSenseError]:
        """Take many requests through the pipeline together. A bad one gets its error instead."""
        answers: list[Answer | MetaSenseError] = []
        waiting: dict[Pipeline, list[tuple[Answer, Segment]]] = defaultdict(list)
        for request in requests:
            check_wanted()
            try:
                catalogue = self.describer(request.question.translate)
                code = self.code(request.question.lang)
                pipeline = self.pipeline(code)
                text, segments, complaints = pipeline.look_up(request)
                warnings = self.warnings(
                    code, text.plain_text, has_targets=request.targets is not None
                )
            except MetaSenseError as error:
                answers.append(error)
                continue
            if request.question.translate and not self.inventory.first_own:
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

    def stream(self, requests: Iterable[Request]) -> Iterator[Answer | MetaSenseError]:
        """Answer any number of requests in order, with a batch of them on each core."""
        batches = in_batches(requests, Request.size, _CHARACTERS_AT_ONCE, _TEXTS_AT_ONCE)
        return chain.from_iterable(map_in_threads(self.answer, batches, self.threads))

    def keep_to_one_thread(self, lang: str | None) -> None:
        """For a process that is one of several workers, each with a core of its own."""
        scheduler = self.languages().scheduler() if self.code(lang) else self._scheduler()
        scheduler.keep_to_one_thread()

    def preload(self, *, neighbours: bool = True) -> Summary:
        if self.options.languages:
            self.languages().check_folder()
        with ThreadPoolExecutor(2) as pool:
            starting = pool.submit(self._running_encoder)
            indexing = pool.submit(self.nearest.index) if neighbours else None
            self.lexicon()
            has_definitions = self._catalogue().check()
            self._catalogue().details(0)
            if indexing:
                indexing.result()
        encoder = None
        if scheduler := starting.result():
            self.answer([Request(_WARM_UP)])
            spec, runtime = scheduler.encoder.spec, scheduler.encoder.runtime
            encoder = EncoderInfo(
                name=spec.name, revision=spec.revision, runtime=runtime, threads=self.threads
            )
        return Summary(self.description, encoder, has_definitions, self.inventory.modern > 0)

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
        fits_fast = self.inventory.modern > 0
        return start_encoder(
            self._reader, self.options, self.threads, running, offer_fast=fits_fast
        )

    def _running_encoder(self) -> Scheduler | None:
        return self._scheduler() if self._store.readers else None

    def row(self, key: str) -> int:
        check_text("key", key)
        return self.inventory.resolve(key)

    def _start_english(self) -> Pipeline:
        # The encoder starts mostly outside the interpreter's lock, so the two overlap.
        with ThreadPoolExecutor(1) as pool:
            starting, lexicon = pool.submit(self._scheduler), self.lexicon()
            self.inventory.prepare()
        scheduler = starting.result()
        return Pipeline(
            self.space, self._reader, lexicon, scheduler.encoder.cutter, scheduler.encode
        )

    def _open_languages(self) -> "Languages":
        from metasense.app.engine.languages import Languages

        return Languages(self._store, self.options, self.threads, self.lexicon, self._catalogue)

    def code(self, lang: str | None) -> str | None:
        """None for English."""
        return None if lang is None or lang in ("", "en") else self.languages().code(lang)

    def pipeline(self, code: str | None) -> Pipeline:
        return self.languages().pipeline(code) if code else self.english()

    def warnings(self, code: str | None, text: str, *, has_targets: bool) -> list[Notice]:
        if code:
            warnings = self.languages().warnings(code, has_targets=has_targets)
            return warnings + wrong_language_warnings(text, code)
        return language_warnings(text)

    def describer(self, translate: str | None) -> Catalogue:
        return self.languages().catalogue(translate) if translate else self._catalogue()
