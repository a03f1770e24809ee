"""The one way into the engine, for the routes, the command line and the library."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.encoder_start import start_encoder
from metasense.app.engine.language_check import language_warnings
from metasense.app.engine.once import Once
from metasense.app.engine.options import Options
from metasense.app.engine.question import DEFAULT_TOP_K, Question, check_count, check_text
from metasense.app.engine.results import Comparison, Neighbour, Notice, Sense, Word, WordList
from metasense.app.engine.scheduler import Answer, Item, Scheduler, map_in_threads
from metasense.app.engine.summary import EncoderInfo, StoreInfo, Summary, describe_store
from metasense.app.engine.tagger import Analysis, Tagger
from metasense.app.engine.targets import MentionFinder, Target, TargetLike, as_target
from metasense.app.engine.tokenised import read_tokens, with_token_numbers
from metasense.app.engine.verdicts import Judge
from metasense.store.encoder.machine import usable_cores
from metasense.store.errors import InputError, NoEncoderError, UnknownSenseError
from metasense.store.format.reader import Reader
from metasense.store.format.storage import open_store
from metasense.store.scoring.wic_features import vector_features, wic_features
from metasense.store.senses.index import SenseIndex
from metasense.store.senses.inventory import PARTS_OF_SPEECH, parse_pos
from metasense.store.senses.lexicon import Lexicon, fold
from metasense.store.text.prose import Prose
from metasense.store.text.rules import LATEST_RULES, TEXT_RULES

DEFAULT_K = 10
_CONTEXT_ONLY = " The comparison rests on the similarity of the contexts alone."


def check_ranking(top_k: int, min_confidence: float) -> None:
    Question(top_k, min_confidence)


class Model:
    """A loaded store. Get one from `metasense.load`. Threads may share it."""

    def __init__(self, options: Options, replaces: "Model | None" = None) -> None:
        """Only the store is read here. The encoder of `replaces` is taken over if it fits."""
        self._options = options
        self._store = store = open_store(options.store, options.model)
        self._space, self._inventory = store.space, store.space.inventory
        self._threads = options.threads or usable_cores()
        self._inherited = replaces._running_encoder() if replaces else None
        reader = store.default_reader
        rules = TEXT_RULES[reader.reading.text_rules] if reader else LATEST_RULES
        self._lexicon = Once(lambda: Lexicon(self._inventory, rules))
        self._catalogue = Once(lambda: Catalogue(self._space, options.wordnet))
        self._index = Once(lambda: SenseIndex(self._space.vectors))
        self._scheduler = Once(self._start_encoder)
        self._tagger = Once(
            lambda: Tagger(self._space, self._reader, self._lexicon(), self._scheduler())
        )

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
    ) -> WordList:
        """Senses for the targets, or for every content word, in text order.

        `text` may be a list of tokens. A target is a word, a (start, end) pair, a `Target`, or a
        dict of its fields. `top_k` counts the chosen sense and its alternatives together. A
        `prior` below 1 weakens the preference for common senses. Unless `strict`, a bad target
        gives a warning and not an error.
        """
        return self.answer(text, targets, Question(top_k, min_confidence, prior, strict))

    def answer(
        self, text: str | Sequence[str], targets: Iterable[TargetLike] | None, question: Question
    ) -> WordList:
        """`disambiguate`, for the routes."""
        if isinstance(text, list | tuple):
            tokenised = read_tokens(text, self._lexicon())
            words = self._words(tokenised, targets, question)
            return WordList(with_token_numbers(words, tokenised), words.warnings)
        check_text("text", text)
        return self._words(self._lexicon().read(str(text)), targets, question)

    def _words(
        self, prose: Prose, targets: Iterable[TargetLike] | None, question: Question
    ) -> WordList:
        tagger, judge = self._tagger(), self._judge()
        warnings = language_warnings(prose.plain.text)
        if targets is None:
            return WordList(judge.words(tagger.all_words(prose, question), question), warnings)
        if isinstance(targets, str | Target | dict) or not isinstance(targets, Iterable):
            targets = [targets]
        found = MentionFinder(tagger.lexicon, prose).find_all(targets, strict=question.strict)
        words: list[Word] = []
        if found.mentions:
            words += judge.words(tagger.chosen_words(prose, found.mentions, question), question)
        if found.places:
            words += judge.words(tagger.words_at(prose, found.places, question), question)
        warnings += [Notice(code="target_passed_over", message=why) for why in found.complaints]
        return WordList(sorted(words, key=lambda word: (word.start, word.end)), warnings)

    def disambiguate_many(
        self,
        texts: Iterable[str | Sequence[str]],
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
        prior: float = 1.0,
    ) -> Iterator[WordList]:
        """Stream each text's words in order, on every core, reading only a few texts ahead."""
        if isinstance(texts, str):
            raise InputError("texts is one string. Pass a list of them, or call disambiguate.")
        question = Question(top_k, min_confidence, prior)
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
    ) -> Comparison:
        """Whether `word` means the same in both sentences. If it occurs twice, give its span."""
        tagger, analyses = self._tagger(), []
        for number, (text, span) in enumerate([(sentence1, span1), (sentence2, span2)], 1):
            try:
                place = {} if span is None else as_target(span).model_dump(include={"start", "end"})
                target = as_target({"word": word, "lemma": lemma, "pos": pos, **place})
                analyses.append(self._one_use(text, target, f"span{number}"))
            except InputError as error:
                raise InputError(f"sentence{number}: {error}") from None
        beliefs = [tagger.belief(analysis) for analysis in analyses]
        words = [self._judge().words(analysis, Question())[0] for analysis in analyses]
        reader = self._reader
        if all(len(belief.rows) for belief in beliefs):
            features = wic_features(beliefs[0], beliefs[1], float(reader.context_head.temperature))
            logit = reader.wic_head.with_senses.logits(features)[0]
        else:
            logit = reader.wic_head.without_senses.logits(vector_features(*beliefs))[0]
            words = [
                use.model_copy(update={"reason": use.reason + _CONTEXT_ONLY}) if use.reason else use
                for use in words
            ]
        probability = round(float(1 + np.tanh(logit / 2)) / 2, 4)
        return Comparison(
            same_sense=probability >= 0.5,
            probability=probability,
            first=words[0],
            second=words[1],
            warnings=language_warnings(sentence1) or language_warnings(sentence2),
        )

    def neighbours(
        self,
        key: str,
        k: int = DEFAULT_K,
        *,
        pos: str | None = None,
        exclude: Literal["synset", "lemma"] | None = None,
    ) -> list[Neighbour]:
        """The k senses nearest to a key or a name, without the sense's own synset or lemma."""
        row, inventory = self._row(key), self._inventory
        if not self._space.covered[row]:
            raise UnknownSenseError(
                f"No source of this store had {inventory.keys[row]}, so it has no vector and no "
                "neighbours. Train with a source that has it."
            )
        if exclude == "synset":
            left_out = inventory.synset_to_rows[inventory.synsets[row]]
        elif exclude == "lemma":
            left_out = inventory.senses(inventory.lemmas[row])
        elif exclude is None:
            left_out = [row]
        else:
            raise InputError(f"exclude must be 'synset' or 'lemma', not {exclude!r}.")
        return self._nearest(self._space.vectors[np.array([row])][0], k, pos, left_out)

    def search(self, text: str, target: TargetLike, k: int = DEFAULT_K) -> list[Neighbour]:
        """The k senses of any lemma nearest to one use of a word, which WordNet need not have."""
        target = as_target(target)
        query = self._one_use(text, target, "its `start` and `end`").scores.matches.queries[0]
        return self._nearest(query, k, target.pos, [])

    def sense(self, key: str) -> Sense:
        """The sense with this key, such as `bank%1:17:01::`, or name, such as `bank.n.01`."""
        return self._catalogue().sense(self._row(key))

    def senses(self, lemma: str, pos: str | None = None) -> list[Sense]:
        """A lemma's senses in dictionary order. An inflected form gives its base forms'."""
        check_text("lemma", lemma)
        wanted = parse_pos(pos) if pos else None
        rows = self._inventory.senses(fold(lemma), wanted) or [
            row
            for row in self._lexicon().candidates(lemma)
            if wanted in (None, self._inventory.parts_of_speech[row])
        ]
        return list(map(self._catalogue().sense, rows))

    def map(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """Like `map`, and as lazy, in enough threads to keep this model's encoder busy."""
        return map_in_threads(work, items, self._threads + 1)

    def describe(self) -> StoreInfo:
        """What the store holds, and how it was made."""
        return describe_store(self._store, self._options.store)

    def preload(self) -> Summary:
        """Load now all that would otherwise load on first use, and say what runs."""
        with ThreadPoolExecutor(2) as pool:
            starting, indexing = pool.submit(self._running_encoder), pool.submit(self._index)
            self._lexicon()
            self.sense(self._inventory.keys[0])
            indexing.result()
        encoder = None
        if scheduler := starting.result():
            self._tagger()
            spec, runtime = scheduler.encoder.spec, scheduler.encoder.runtime
            encoder = EncoderInfo(
                name=spec.name, revision=spec.revision, runtime=runtime, threads=self._threads
            )
        return Summary(self.describe(), encoder, self._catalogue().has_definitions)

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
        return start_encoder(self._reader, self._options, self._threads, running)

    def _running_encoder(self) -> Scheduler | None:
        return self._scheduler() if self._store.readers else None

    def _row(self, key: str) -> int:
        check_text("key", key)
        return self._inventory.resolve(key)

    def _judge(self) -> Judge:
        return Judge(self._inventory, self._reader, self._catalogue())

    def _one_use(self, text: str, target: Target, span_name: str) -> Analysis:
        check_text("the text", text)
        tagger, prose = self._tagger(), self._lexicon().read(text)
        if target.at is not None:
            analysis = tagger.words_at(prose, [target.at], Question())
            if analysis is None or not analysis.mentions:
                raise InputError(f"There is no word at {target.at}. Point at one of its letters.")
            return analysis
        mentions = MentionFinder(self._lexicon(), prose).find(target)
        if len(mentions) > 1:
            places = ", ".join("{} to {}".format(*mention.spans[0]) for mention in mentions[:5])
            raise InputError(
                f"{target.word!r} occurs {len(mentions)} times ({places}). "
                f"Say which with {span_name}."
            )
        return tagger.chosen_words(prose, mentions, Question())

    def _nearest(
        self, query: np.ndarray, k: int, pos: str | None, left_out: list[int]
    ) -> list[Neighbour]:
        check_count("k", k)
        allowed = self._space.covered.copy()
        if pos:
            allowed &= self._inventory.pos_numbers == PARTS_OF_SPEECH.index(parse_pos(pos))
        allowed[left_out] = False
        rows, similarities = self._index().search(query, min(k, len(allowed)), allowed)
        return list(map(self._catalogue().neighbour, rows.tolist(), similarities.tolist()))
