"""From the model's probabilities to answers: a sense, or the reason for giving none."""

from metasense.app.catalogue import Catalogue
from metasense.app.results import ScoredSense, Word
from metasense.app.tagger import Analysis
from metasense.app.targets import Mention
from metasense.store.function_words import is_function_word
from metasense.store.heads import FUNCTION_WORD, NAME
from metasense.store.inventory import PARTS_OF_SPEECH, Inventory
from metasense.store.lexicon import fold

_NAME = "It reads as a name, which has no sense here."
_FUNCTION_WORD = "It is a function word, which has no sense."


class Judge:
    def __init__(self, inventory: Inventory, catalogue: Catalogue) -> None:
        self._inventory = inventory
        self._catalogue = catalogue

    def words(self, analysis: Analysis | None, top_k: int, min_confidence: float) -> list[Word]:
        if analysis is None:
            return []
        candidates, order = analysis.candidates, analysis.ranking
        rows = candidates.rows[order].tolist()
        confidences = (analysis.shares * analysis.fit[candidates.owners])[order].round(4).tolist()
        classes = analysis.classes[:, :FUNCTION_WORD].argmax(axis=1).tolist()
        words = []
        for mention, first, word_class in zip(
            analysis.mentions, candidates.bounds.tolist(), classes, strict=False
        ):
            best = slice(first, first + min(top_k, len(mention.rows)))
            ranked = list(map(self._catalogue.scored, rows[best], confidences[best]))
            written = analysis.text[mention.start : mention.end]
            reason = self._objection(mention, written, word_class, rows[best])
            words.append(_word(mention, written, word_class, ranked, reason, min_confidence))
        return words

    def _objection(
        self, mention: Mention, written: str, word_class: int, rows: list[int]
    ) -> str | None:
        inventory = self._inventory
        if not (mention.lemma or mention.pos):
            if is_function_word(written):
                return _FUNCTION_WORD
            if word_class == NAME and not (rows and inventory.names_one_thing[rows[0]]):
                return _NAME
        if rows:
            return None
        word = repr(mention.lemma or written)
        if mention.unranked:
            return f"The store has no vector for any of the {mention.unranked} senses of {word}."
        if mention.other_parts:
            has = " and ".join(mention.other_parts)
            return f"{inventory.version} has {word} as {has}, not as {mention.pos}."
        return f"{word} is not in {inventory.version}."


def _word(
    mention: Mention,
    written: str,
    word_class: int,
    ranked: list[ScoredSense],
    reason: str | None,
    min_confidence: float,
) -> Word:
    lemma, pos, sense = mention.lemma, mention.pos, None
    if reason is None:
        lemma, pos = ranked[0].lemma, ranked[0].pos
        if ranked[0].confidence >= min_confidence:
            sense, ranked = ranked[0], ranked[1:]
        else:
            reason = f"The best confidence, {ranked[0].confidence}, is below {min_confidence}."
    elif reason in (_NAME, _FUNCTION_WORD):
        ranked = []
    else:
        lemma = lemma or fold(written)
        pos = pos or (None if word_class == NAME else PARTS_OF_SPEECH[word_class])
    return Word(
        text=written,
        start=mention.start,
        end=mention.end,
        lemma=lemma,
        pos=pos,
        sense=sense,
        alternatives=ranked,
        reason=reason,
    )
