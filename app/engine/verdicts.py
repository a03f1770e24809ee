"""From the model's probabilities to answers: a sense, or the reason for giving none."""

from typing import NamedTuple

import numpy as np

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.results import Reason, ScoredSense, Word
from metasense.app.engine.tagger import Analysis
from metasense.app.engine.targets import Mention
from metasense.store.scoring.heads import COLUMN, WordClass
from metasense.store.senses.inventory import PARTS_OF_SPEECH
from metasense.store.senses.lexicon import Lexicon, fold
from metasense.store.text.prose import Role

_CLASSES = tuple(WordClass)


class Objection(NamedTuple):
    reason: Reason
    message: str


_NAME = Objection(Reason.NAME, "It reads as a name, which has no sense here.")
_FUNCTION_WORD = Objection(Reason.FUNCTION_WORD, "It is a function word, which has no sense.")


class Judge:
    def __init__(self, lexicon: Lexicon, catalogue: Catalogue) -> None:
        self._inventory = lexicon.inventory
        self._role = lexicon.rules.role
        self._catalogue = catalogue

    def words(self, analysis: Analysis | None, top_k: int, min_confidence: float) -> list[Word]:
        if analysis is None:
            return []
        scores, candidates = analysis.scores, analysis.scores.matches.candidates
        fit = np.where([mention.vouched for mention in analysis.mentions], 1.0, scores.fit)
        rows = candidates.rows[scores.ranking].tolist()
        confidences = (scores.shares * fit[candidates.owners])[scores.ranking].round(4).tolist()
        classes = scores.matches.classes[:, : COLUMN[WordClass.FUNCTION_WORD]].argmax(axis=1)
        words = []
        for mention, first, column in zip(
            analysis.mentions, candidates.bounds.tolist(), classes.tolist(), strict=False
        ):
            best = slice(first, first + min(top_k, len(mention.rows)))
            ranked = list(map(self._catalogue.scored, rows[best], confidences[best]))
            objection = self._objection(mention, _CLASSES[column], rows[best])
            if objection is None and ranked[0].confidence < min_confidence:
                objection = Objection(
                    Reason.LOW_CONFIDENCE,
                    f"The best confidence, {ranked[0].confidence}, is below {min_confidence}.",
                )
            words.append(_word(analysis.text, mention, column, ranked, objection))
        return words

    def _objection(
        self, mention: Mention, word_class: WordClass, rows: list[int]
    ) -> Objection | None:
        inventory = self._inventory
        if not mention.vouched:
            if self._role(mention.form) is Role.FUNCTION_WORD:
                return _FUNCTION_WORD
            if word_class is WordClass.NAME and not (rows and inventory.names_one_thing[rows[0]]):
                return _NAME
        if rows:
            return None
        word = repr(mention.lemma or mention.form)
        if mention.unranked:
            return Objection(
                Reason.NOT_IN_INVENTORY,
                f"The store has no vector for any of the {mention.unranked} senses of {word}.",
            )
        if mention.other_parts:
            has = " and ".join(mention.other_parts)
            return Objection(
                Reason.WRONG_POS, f"{inventory.version} has {word} as {has}, not as {mention.pos}."
            )
        return Objection(Reason.NOT_IN_INVENTORY, f"{word} is not in {inventory.version}.")


def _word(
    text: str, mention: Mention, column: int, ranked: list[ScoredSense], objection: Objection | None
) -> Word:
    lemma, pos, sense = mention.lemma, mention.pos, None
    match objection and objection.reason:
        case None:
            sense, *ranked = ranked
            lemma, pos = sense.lemma, sense.pos
        case Reason.LOW_CONFIDENCE:
            lemma, pos = ranked[0].lemma, ranked[0].pos
        case Reason.NAME | Reason.FUNCTION_WORD:
            ranked = []
        case _:
            lemma = lemma or fold(mention.form)
            pos = pos or (PARTS_OF_SPEECH[column] if column < len(PARTS_OF_SPEECH) else None)
    return Word(
        text=text[mention.start : mention.end],
        start=mention.start,
        end=mention.end,
        lemma=lemma,
        pos=pos,
        sense=sense,
        alternatives=ranked,
        reason=objection.message if objection else None,
    )
