"""From the model's probabilities to answers: a sense, or the reason for giving none."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from metasense.app.engine.question import Question
from metasense.app.engine.reading.tagger import Analysis
from metasense.app.engine.reading.targets import Mention
from metasense.app.engine.results import Reason, ScoredSense, Word, WordSpan
from metasense.app.engine.scheduler import check_wanted
from metasense.store.format.reader import Reader
from metasense.store.scoring.heads import COLUMN, WordClass
from metasense.store.senses.inventory import PARTS_OF_SPEECH
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.usage import SURELY_OFFENSIVE
from metasense.store.text.prose import Role

_WORDS_BETWEEN_CHECKS = 500
_CLASSES = tuple(WordClass)


class Objection(NamedTuple):
    reason: Reason
    message: str


_NAME = Objection(Reason.NAME, "It reads as a name, which has no sense here.")
_FUNCTION_WORD = Objection(Reason.FUNCTION_WORD, "It is a function word, which has no sense.")


class _Belief(NamedTuple):
    """What the model makes of one mention."""

    word_class: WordClass
    #: Whether that class is likely enough, if it is a name, to take its senses away.
    is_sure: bool
    #: That its class is one that it has senses of; and that, even so, its sense is none of them.
    fit: float
    absence: float


def _is_a_name(mention: Mention, belief: _Belief, chance: float, has_others: bool) -> bool:
    """Say whether a word whose best sense is a slur, with this `chance`, is rather a name.

    WordNet spells some slurs as it does names, so a capital alone draws "Tom" and "Mick" to them.
    """
    if mention.vouched or mention.form.islower() or chance >= SURELY_OFFENSIVE:
        return False
    if has_others:
        return belief.is_sure and belief.word_class in (WordClass.NAME, WordClass.PROPER_NOUN)
    return chance < 0.5 or mention.form.isupper()


class Judge:
    def __init__(
        self, lexicon: Lexicon, reader: Reader, scored: Callable[[int, float], ScoredSense]
    ) -> None:
        self._lexicon, self._inventory = lexicon, lexicon.inventory
        self._reader = reader
        self._scored = scored

    def words(self, analysis: Analysis | None, question: Question) -> list[Word]:
        if analysis is None:
            return []
        scores, candidates = analysis.scores, analysis.scores.matches.candidates
        has_one = (scores.fit * (1 - analysis.absence))[candidates.owners]
        rows = candidates.rows[scores.ranking].tolist()
        confidences = (scores.shares * has_one)[scores.ranking].round(4).tolist()
        offensive = self._inventory.is_offensive[rows].tolist()
        content = analysis.classes.probabilities[:, : COLUMN[WordClass.FUNCTION_WORD]]
        beliefs = map(
            _Belief,
            map(_CLASSES.__getitem__, content.argmax(axis=1).tolist()),
            (content.max(axis=1) >= analysis.classes.sure_name).tolist(),
            scores.fit.tolist(),
            (scores.fit * analysis.absence).tolist(),
        )
        hidden = self._inventory.rows_shown(question.modern)
        words: list[Word] = []
        for mention, first, belief in zip(
            analysis.mentions, candidates.bounds.tolist(), beliefs, strict=False
        ):
            if not len(words) % _WORDS_BETWEEN_CHECKS:
                check_wanted()
            own = range(first, first + len(mention.rows))
            objection = self._to_the_word(mention, belief, rows[own.start : own.stop])
            allowed: Sequence[int] = own
            if slurs := [at for at in own if offensive[at]]:
                chance = sum(confidences[at] for at in slurs)
                if len(slurs) < len(own):
                    is_meant = slurs[0] == first and chance >= SURELY_OFFENSIVE
                    shown = [first] if is_meant else []
                    allowed = [at for at in own if at in shown or not offensive[at]]
                if slurs[0] == first and _is_a_name(mention, belief, chance, len(slurs) < len(own)):
                    objection = objection or _NAME
            best = [at for at in allowed if rows[at] < hidden][: question.top_k]
            ranked = [self._scored(rows[at], confidences[at]) for at in best]
            if not objection and rows[allowed[0]] >= hidden:
                objection = self._to_a_modern_sense(mention, has_others=bool(best))
            objection = objection or self._to_the_sense(
                mention, belief, ranked[0].confidence, question.min_confidence
            )
            lemma = self._inventory.citation(rows[best[0]]) if best else None
            words.append(self._word(analysis.text, mention, belief, lemma, ranked, objection))
        return words

    def _to_the_word(self, mention: Mention, belief: _Belief, rows: list[int]) -> Objection | None:
        inventory = self._inventory
        if not mention.vouched:
            if mention.role is Role.FUNCTION_WORD:
                return _FUNCTION_WORD
            if belief.word_class is WordClass.NAME:
                if not rows or (belief.is_sure and not inventory.names_one_thing[rows[0]]):
                    return _NAME
            elif belief.word_class is WordClass.PROPER_NOUN and belief.fit < 0.1:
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

    def _to_a_modern_sense(self, mention: Mention, *, has_others: bool) -> Objection:
        version, advice = self._inventory.version, "Ask with `modern` (--modern) to get"
        if has_others:
            message = f"It is used in a modern sense that {version} lacks. {advice} that."
            return Objection(Reason.NO_SENSE_FITS, message)
        word = mention.lemma or mention.form
        return Objection(
            Reason.NOT_IN_INVENTORY, f"{word!r} is not in {version}. {advice} its sense."
        )

    def _to_the_sense(
        self, mention: Mention, belief: _Belief, confidence: float, wanted: float
    ) -> Objection | None:
        least, version = self._reader.least_confidence, self._inventory.version
        if confidence < least and belief.fit < 0.5 and belief.word_class in PARTS_OF_SPEECH:
            return Objection(
                Reason.WRONG_POS,
                f"It reads as {belief.word_class}, but {version} has no such {mention.form!r}.",
            )
        if belief.absence > confidence + 1e-4:
            return Objection(Reason.NO_SENSE_FITS, f"None of its senses in {version} fits here.")
        if confidence < max(least, wanted):
            return Objection(
                Reason.LOW_CONFIDENCE,
                f"The best confidence, {confidence}, is below {max(least, wanted)}.",
            )
        return None

    def _word(
        self,
        text: str,
        mention: Mention,
        belief: _Belief,
        best_lemma: str | None,
        ranked: list[ScoredSense],
        objection: Objection | None,
    ) -> Word:
        lemma, pos, sense = mention.lemma, mention.pos, None
        match objection and objection.reason:
            case None:
                sense, *ranked = ranked
                lemma, pos = best_lemma, sense.pos
            case Reason.LOW_CONFIDENCE | Reason.NO_SENSE_FITS:
                lemma, pos = best_lemma, ranked[0].pos
            case Reason.NAME | Reason.FUNCTION_WORD:
                ranked = []
            case _:
                lemma = lemma or self._lexicon.fold(mention.form)
                pos = pos or next((p for p in PARTS_OF_SPEECH if p == belief.word_class), None)
        start, end = mention.spans[0]
        return Word(
            text=text[start:end],
            start=start,
            end=end,
            lemma=lemma,
            pos=pos,
            sense=sense,
            alternatives=ranked,
            reason=objection and objection.message,
            reason_code=objection and objection.reason,
            spans=[WordSpan(start=start, end=end) for start, end in mention.spans],
        )
