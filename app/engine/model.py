"""The one way into the engine, for the routes, the command line and the library."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Literal

from metasense.app.engine.catalogue import Catalogue, parse_relation
from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.nearest import Nearest
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.question import DEFAULT_TOP_K, Question, check_text
from metasense.app.engine.reading.comparing import Side, compare
from metasense.app.engine.reading.interpreter import Interpreter
from metasense.app.engine.reading.language_check import language_warnings
from metasense.app.engine.reading.tagger import Tagger
from metasense.app.engine.reading.targets import TargetLike, as_target
from metasense.app.engine.results import (
    Comparison,
    Neighbour,
    RelatedSense,
    SenseDetails,
    WordList,
)
from metasense.app.engine.scheduler import Answer, Item, Scheduler, map_in_threads
from metasense.app.engine.summary import (
    EncoderInfo,
    LanguageInfo,
    StoreInfo,
    Summary,
    describe_store,
)
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import InputError, NoEncoderError
from metasense.store.format.modern import with_modern_senses
from metasense.store.format.reader import Reader
from metasense.store.format.storage import open_store
from metasense.store.senses.inventory import parse_pos
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.usage import Usage
from metasense.store.text.prose import Text

if TYPE_CHECKING:
    from metasense.app.engine.languages import Languages

DEFAULT_K = 10
_WARM_UP = "The crew picked the rope up."


class Model:
    """A loaded store. Get one from `metasense.load`. Threads may share it.

    Where a method takes them: `lang` is the language of its text or lemma; `translate` gives each
    sense its words in a language; and `modern` lets the bundled modern senses be answers.
    """

    def __init__(self, options: Options, replaces: "Model | None" = None) -> None:
        """Only the store is read here. The encoder of `replaces` is taken over if it fits."""
        self._options = options
        stored = open_store(options.store, options.model)
        self._description = describe_store(stored, options.store)
        self._store = store = with_modern_senses(stored)
        self._space, self._inventory = store.space, store.space.inventory
        self._threads = options.threads or usable_cores()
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
        text: Text | Sequence[str],
        targets: Iterable[TargetLike] | None = None,
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
        strict: bool = True,
        modern: bool = False,
        lang: str | None = None,
        translate: str | None = None,
    ) -> WordList:
        """Senses for the targets, or for every content word, in text order.

        `text` may be a list of tokens. A target is a word, a (start, end) pair, a `Target`, or a
        dict of its fields. `top_k` counts the chosen sense and its alternatives together. A
        `prior` below 1 weakens the preference for common senses. Unless `strict`, a bad target
        gives a warning and not an error.
        """
        question = Question(top_k, min_confidence, prior, strict, None, modern, lang, translate)
        return self.answer(text, targets, question)

    def answer(
        self, text: Text | Sequence[str], targets: Iterable[TargetLike] | None, question: Question
    ) -> WordList:
        """`disambiguate`, for the routes."""
        self._check_modern(question.modern)
        catalogue = self._describer(question.translate)
        return self._interpreter(question.lang).answer(text, targets, question, catalogue)

    def disambiguate_many(
        self,
        texts: Iterable[str | Sequence[str]],
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
        modern: bool = False,
        lang: str | None = None,
        translate: str | None = None,
    ) -> Iterator[WordList]:
        """Stream each text's words in order, on every core, reading only a few texts ahead."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError("texts must be a list of texts. For one text, call disambiguate.")
        question = Question(top_k, min_confidence, prior, True, None, modern, lang, translate)
        return self.map(lambda text: self.answer(text, None, question), texts)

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
        modern: bool = False,
        lang: str | None = None,
        lang2: str | None = None,
        word2: str | None = None,
        translate: str | None = None,
    ) -> Comparison:
        """Whether `word` means the same in both sentences. If it occurs twice, give its span.

        `sentence2` may be in another language, `lang2`, and have another word, `word2`.
        """
        self._check_modern(modern)
        catalogue, codes = self._describer(translate), (self._code(lang), self._code(lang2 or lang))
        first, second = (
            self._languages().interpreter(code) if any(codes) else self._english() for code in codes
        )
        naming = other = {"word": word, "lemma": lemma, "pos": pos}
        if word2 or first is not second:
            other = {"word": word2, "pos": pos}
        sides = Side(first, sentence1, span1, naming), Side(second, sentence2, span2, other)
        return compare(sides, Question(modern=modern), catalogue)

    def neighbours(
        self,
        key: str,
        k: int = DEFAULT_K,
        *,
        pos: str | None = None,
        exclude: Literal["synset", "lemma"] | None = None,
        one_per_synset: bool = False,
        modern: bool = False,
        translate: str | None = None,
    ) -> list[Neighbour]:
        """The k senses nearest to a key or a name, without the sense's own synset or lemma."""
        self._check_modern(modern)
        catalogue = self._describer(translate)
        found = self._nearest.to_sense(self._row(key), k, pos, exclude, one_per_synset, modern)
        return [catalogue.neighbour(*pair) for pair in found]

    def search(
        self,
        text: str,
        target: TargetLike,
        k: int = DEFAULT_K,
        *,
        one_per_synset: bool = False,
        modern: bool = False,
        lang: str | None = None,
        translate: str | None = None,
    ) -> list[Neighbour]:
        """The k senses of any lemma nearest to one use of a word, which WordNet need not have."""
        self._check_modern(modern)
        catalogue, target = self._describer(translate), as_target(target)
        interpreter, question = self._interpreter(lang), Question(modern=modern)
        use = interpreter.one_use(text, target, "its `start` and `end`", question)
        sense = interpreter.judge(catalogue).words(use, question)[0].sense
        query, offensive = (
            use.scores.matches.queries[0],
            Usage.OFFENSIVE in (sense.usage if sense else ()),
        )
        found = self._nearest.to_vector(query, k, target.pos, [], one_per_synset, modern, offensive)
        return [catalogue.neighbour(*pair) for pair in found]

    def sense(self, key: str, *, translate: str | None = None) -> SenseDetails:
        """By a key (`bank%1:17:01::`), a name (`bank.n.01`) or a synset's id (`09213565-n`)."""
        return self._describer(translate).details(self._row(key))

    def senses(
        self,
        lemma: str,
        pos: str | None = None,
        *,
        modern: bool = False,
        lang: str | None = None,
        translate: str | None = None,
    ) -> list[SenseDetails]:
        """A lemma's senses in dictionary order. An inflected form gives its base forms'."""
        check_text("lemma", lemma)
        self._check_modern(modern)
        catalogue, wanted = self._describer(translate), parse_pos(pos) if pos else None
        if code := self._code(lang):
            foreign = self._languages().lexicon(code)
            rows = foreign.inventory.english_rows[foreign.senses(lemma, wanted, modern)].tolist()
        else:
            rows = self._lexicon().senses(lemma, wanted, modern)
        return list(map(catalogue.details, rows))

    def related(
        self, key: str, kind: str | None = None, *, translate: str | None = None
    ) -> list[RelatedSense]:
        """The senses that WordNet links to one: of one `kind`, such as "hypernym", or of all."""
        wanted = parse_relation(kind) if kind else None
        return self._describer(translate).related(self._row(key), wanted)

    def languages(self) -> dict[str, LanguageInfo]:
        """The other languages whose wordnets are on this machine, by code."""
        return self._languages().listing()

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """Like `map`, and as lazy, in enough threads to keep this model's encoder busy."""
        return map_in_threads(work, items, self._threads + 1)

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
                name=spec.name, revision=spec.revision, runtime=runtime, threads=self._threads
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
            self._reader, self._options, self._threads, running, offer_fast=fits_fast
        )

    def _running_encoder(self) -> Scheduler | None:
        return self._scheduler() if self._store.readers else None

    def _row(self, key: str) -> int:
        check_text("key", key)
        return self._inventory.resolve(key)

    def _start_english(self) -> Interpreter:
        # The encoder starts mostly outside the interpreter's lock, so the two overlap.
        with ThreadPoolExecutor(1) as pool:
            starting, lexicon = pool.submit(self._scheduler), self._lexicon()
            self._inventory.prepare()
        tagger = Tagger(self._space, self._reader, lexicon, starting.result())
        return Interpreter(tagger, lambda text, _: language_warnings(text))

    def _open_languages(self) -> "Languages":
        from metasense.app.engine.languages import Languages

        return Languages(self._store, self._options, self._threads)

    def _code(self, lang: str | None) -> str | None:
        """None for English."""
        return None if lang is None or lang in ("", "en") else self._languages().code(lang)

    def _interpreter(self, lang: str | None) -> Interpreter:
        return (
            self._languages().interpreter(code) if (code := self._code(lang)) else self._english()
        )

    def _describer(self, translate: str | None) -> Catalogue:
        if not translate:
            return self._catalogue()
        return self._catalogue().translating(self._languages().translations(translate))

    def _check_modern(self, modern: bool) -> None:
        if modern and not self._inventory.modern:
            raise InputError(
                "The modern senses go only with the bundled sense space and today's readers. "
                "Drop `modern`, or choose --model base."
            )
