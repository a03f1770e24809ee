"""One text's answer. It becomes Python objects for the library, and JSON for everyone else."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from json.encoder import encode_basestring
from operator import itemgetter

import numpy as np
from pydantic_core import to_json

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.results import EmbeddedWord, Notice, Word, WordList, WordSpan
from metasense.store.lang.prose import Offsets
from metasense.store.pipeline.decide import Decision


def _quoted(text: str | None) -> str:
    return "null" if text is None else encode_basestring(text)


@dataclass
class Answer:
    text: str
    catalogue: Catalogue
    warnings: list[Notice]
    #: The words, part by part. A long text's parts are read as they are taken, and only once.
    parts: Iterable[list[Decision]] = ()
    #: The spans of the tokens, if the text came as a list of them.
    given_tokens: list[Offsets] | None = None
    #: The ids of a corpus's targets, by their starts. Only the JSON has them.
    instances: Mapping[int, str] | None = None

    def _tokens(self, decision: Decision) -> list[int] | None:
        if (tokens := self.given_tokens) is None:
            return None
        return [
            number
            for start, end in decision.spans
            for number in range(
                bisect_right(tokens, start, key=itemgetter(1)),
                bisect_left(tokens, end, key=itemgetter(0)),
            )
        ]

    def word(self, decision: Decision) -> Word:
        senses, (start, end) = list(map(self.catalogue.scored, decision.senses)), decision.spans[0]
        return Word(
            text=self.text[start:end],
            start=start,
            end=end,
            lemma=decision.lemma,
            pos=decision.pos,
            sense=None if decision.reason else senses.pop(0),
            alternatives=senses,
            reason=decision.message,
            reason_code=decision.reason,
            spans=[WordSpan(start=start, end=end) for start, end in decision.spans],
            sentence=WordSpan(start=decision.sentence[0], end=decision.sentence[1]),
            tokens=self._tokens(decision),
        )

    def words(self) -> WordList[Word]:
        return WordList(map(self.word, chain.from_iterable(self.parts)), self.warnings)

    def embedded_words(self) -> WordList[EmbeddedWord]:
        decisions = chain.from_iterable(self.parts)
        words = (
            EmbeddedWord(**dict(self.word(one)), vector=np.asarray(one.vector)) for one in decisions
        )
        return WordList(words, self.warnings)

    def _word_json(self, decision: Decision) -> str:
        """Return what `word` gives, as JSON, without making the objects."""
        _, spans, sentence, lemma, pos, ranked, reason, message, _ = decision
        senses, (start, end) = list(map(self.catalogue.scored_json, ranked)), spans[0]
        sense, more = "null" if reason else senses.pop(0), ""
        if self.given_tokens is not None:
            more = f',"tokens":{self._tokens(decision)}'
        if self.instances:
            more += f',"instance":{_quoted(self.instances.get(start))}'
        parts = ",".join([f'{{"start":{start},"end":{end}}}' for start, end in spans])
        return (
            f'{{"text":{encode_basestring(self.text[start:end])},"start":{start},"end":{end},'
            f'"lemma":{_quoted(lemma)},"pos":{_quoted(pos)},"sense":{sense},'
            f'"alternatives":[{",".join(senses)}],"reason":{_quoted(message)},'
            f'"reason_code":{_quoted(reason)},"spans":[{parts}],'
            f'"sentence":{{"start":{sentence[0]},"end":{sentence[1]}}}{more}}}'
        )

    def words_json(self) -> Iterator[bytes]:
        """Yield the inside of the words' JSON array, a part at a time."""
        for at, part in enumerate(filter(None, self.parts)):
            yield (b"," if at else b"") + ",".join(map(self._word_json, part)).encode()

    def warnings_json(self) -> bytes:
        return to_json(self.warnings)

    def json(self) -> bytes:
        """Return the body that `/disambiguate` answers with."""
        return b'{"words":[%b],"warnings":%b}' % (b"".join(self.words_json()), self.warnings_json())
