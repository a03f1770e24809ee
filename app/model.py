"""The engine behind the routes, the command line and the library."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from metasense.app.parts import Parts
from metasense.app.results import Comparison, Neighbour, Sense, Word
from metasense.app.scheduler import map_in_threads
from metasense.app.tagger import Analysis
from metasense.app.targets import MentionFinder, Target, TargetLike, as_target
from metasense.app.verdicts import Judge
from metasense.store.errors import InputError, UnknownSenseError
from metasense.store.inventory import parse_pos
from metasense.store.lexicon import fold
from metasense.store.wic_features import context_features, wic_features

DEFAULT_TOP_K = 3
DEFAULT_K = 10
_CONTEXT_ONLY = " The comparison rests on the similarity of the contexts alone."


def _check_text(name: str, text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} must be a string, not {type(text).__name__}.")


def _check_count(name: str, count: object) -> None:
    if not isinstance(count, int | np.integer) or count < 1:
        raise InputError(f"{name} must be a whole number from 1 up, not {count!r}.")


def check_ranking(top_k: int, min_confidence: float) -> None:
    _check_count("top_k", top_k)
    if not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence must be from 0 to 1, not {min_confidence}.")


class Model:
    """A loaded store. Get one from `metasense.load`. Threads may share it."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._inventory = parts.store.inventory

    def disambiguate(
        self,
        text: str,
        targets: Iterable[TargetLike] | None = None,
        *,
        top_k: int = DEFAULT_TOP_K,
        min_confidence: float = 0.0,
    ) -> list[Word]:
        """Senses for the targets, or for every content word, in text order.

        A target is a word, a (start, end) pair, a `Target`, or a dict of its fields. `top_k`
        counts the chosen sense and its alternatives together.
        """
        _check_text("text", text)
        check_ranking(top_k, min_confidence)
        tagger = self._parts.tagger()
        if targets is None:
            analysis = tagger.all_words(text)
        else:
            if isinstance(targets, str | Target | dict) or not isinstance(targets, Iterable):
                targets = [targets]
            mentions = MentionFinder(self._parts.lexicon(), text).find_all(targets)
            analysis = tagger.chosen_words(text, mentions) if mentions else None
        return self._judge().words(analysis, top_k, min_confidence)

    def disambiguate_many(
        self, texts: Iterable[str], *, top_k: int = DEFAULT_TOP_K, min_confidence: float = 0.0
    ) -> Iterator[list[Word]]:
        """Stream each text's words in order, on every core, reading only a few texts ahead."""
        if isinstance(texts, str):
            raise InputError("texts is one string. Pass a list of them, or call disambiguate.")
        return map_in_threads(
            lambda text: self.disambiguate(text, top_k=top_k, min_confidence=min_confidence),
            texts,
            self._parts.threads + 1,
        )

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
        tagger, analyses = self._parts.tagger(), []
        for number, (text, span) in enumerate([(sentence1, span1), (sentence2, span2)], 1):
            try:
                place = {} if span is None else as_target(span).model_dump(include={"start", "end"})
                target = as_target({"word": word, "lemma": lemma, "pos": pos, **place})
                analyses.append(self._one_use(text, target, f"span{number}"))
            except InputError as error:
                raise InputError(f"sentence{number}: {error}") from None
        beliefs = [tagger.belief(analysis) for analysis in analyses]
        words = [self._judge().words(analysis, DEFAULT_TOP_K, 0.0)[0] for analysis in analyses]
        tagging = self._parts.tagging
        if all(len(belief.rows) for belief in beliefs):
            features = wic_features(beliefs[0], beliefs[1], float(tagging.context.temperature))
            logit = tagging.wic.with_senses.logits(features)[0]
        else:
            logit = tagging.wic.without_senses.logits(context_features(*beliefs))[0]
            words = [
                use.model_copy(update={"reason": use.reason + _CONTEXT_ONLY}) if use.reason else use
                for use in words
            ]
        probability = round(float(1 + np.tanh(logit / 2)) / 2, 4)
        return Comparison(
            same_sense=probability >= 0.5, probability=probability, first=words[0], second=words[1]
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
        if not self._parts.store.covered[row]:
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
        return self._nearest(self._parts.store.vectors[np.array([row])][0], k, pos, left_out)

    def search(self, text: str, target: TargetLike, k: int = DEFAULT_K) -> list[Neighbour]:
        """The k senses of any lemma nearest to one use of a word, which WordNet need not have."""
        target = as_target(target)
        query = self._one_use(text, target, "its `start` and `end`").queries[0]
        return self._nearest(query, k, target.pos, [])

    def sense(self, key: str) -> Sense:
        """The sense with this key, such as `bank%1:17:01::`, or name, such as `bank.n.01`."""
        return self._parts.catalogue().sense(self._row(key))

    def senses(self, lemma: str, pos: str | None = None) -> list[Sense]:
        """A lemma's senses in dictionary order. An inflected form gives its base forms'."""
        _check_text("lemma", lemma)
        wanted = parse_pos(pos) if pos else None
        rows = self._inventory.senses(fold(lemma), wanted) or [
            row
            for row in self._parts.lexicon().candidates(lemma)
            if wanted in (None, self._inventory.parts_of_speech[row])
        ]
        return list(map(self._parts.catalogue().sense, rows))

    def _row(self, key: str) -> int:
        _check_text("key", key)
        return self._inventory.resolve(key)

    def _judge(self) -> Judge:
        return Judge(self._inventory, self._parts.catalogue())

    def _one_use(self, text: str, target: Target, span_name: str) -> Analysis:
        _check_text("the text", text)
        tagger = self._parts.tagger()
        mentions = MentionFinder(self._parts.lexicon(), text).find(target)
        if len(mentions) > 1:
            places = ", ".join(f"{mention.start} to {mention.end}" for mention in mentions[:5])
            raise InputError(
                f"{target.word!r} occurs {len(mentions)} times ({places}). "
                f"Say which with {span_name}."
            )
        return tagger.chosen_words(text, mentions)

    def _nearest(
        self, query: np.ndarray, k: int, pos: str | None, left_out: list[int]
    ) -> list[Neighbour]:
        _check_count("k", k)
        allowed = self._parts.store.covered.copy()
        if pos:
            allowed &= self._parts.pos_of_row() == parse_pos(pos)
        allowed[left_out] = False
        rows, similarities = self._parts.index().search(query, min(k, len(allowed)), allowed)
        return list(map(self._parts.catalogue().neighbour, rows.tolist(), similarities.tolist()))
