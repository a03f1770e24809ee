"""All that it takes to read one language with one reader."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metasense.app.engine.catalogue import Catalogue
from metasense.app.engine.question import Question, check_text
from metasense.app.engine.reading.tagger import Analysis, Tagger
from metasense.app.engine.reading.targets import MentionFinder, Target, TargetLike
from metasense.app.engine.reading.tokenised import read_tokens, with_token_numbers
from metasense.app.engine.reading.verdicts import Judge
from metasense.app.engine.results import Notice, ScoredSense, Word, WordList
from metasense.store.errors import InputError
from metasense.store.scoring.wic_features import Belief
from metasense.store.text.prose import PlainText, Prose, Text


@dataclass(frozen=True)
class Interpreter:
    tagger: Tagger
    #: What to say of a text; told also whether it came with targets.
    notices: Callable[[str, bool], list[Notice]]
    #: From the rows of another language's inventory to the store's.
    store_rows: np.ndarray | None = None

    def answer(
        self,
        text: Text | Sequence[str],
        targets: Iterable[TargetLike] | None,
        question: Question,
        catalogue: Catalogue,
    ) -> WordList:
        if isinstance(text, list | tuple):
            tokenised = read_tokens(text, self.tagger.lexicon)
            words = self._words(tokenised, targets, question, catalogue)
            return WordList(with_token_numbers(words, tokenised), words.warnings)
        if not isinstance(text, PlainText):
            check_text("text", text)
            text = str(text)
        return self._words(self.tagger.lexicon.read(text), targets, question, catalogue)

    def _words(
        self,
        prose: Prose,
        targets: Iterable[TargetLike] | None,
        question: Question,
        catalogue: Catalogue,
    ) -> WordList:
        tagger, judge = self.tagger, self.judge(catalogue)
        warnings = self.notices(prose.plain.text, targets is not None)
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

    def judge(self, catalogue: Catalogue) -> Judge:
        def scored(row: int, confidence: float) -> ScoredSense:
            return catalogue.scored(row if rows is None else int(rows[row]), confidence)

        rows = self.store_rows
        return Judge(self.tagger.lexicon, self.tagger.reader, scored)

    def one_use(self, text: str, target: Target, span_name: str, question: Question) -> Analysis:
        check_text("the text", text)
        tagger, prose = self.tagger, self.tagger.lexicon.read(text)
        if target.at is not None:
            analysis = tagger.words_at(prose, [target.at], question)
            if analysis is None or not analysis.mentions:
                raise InputError(f"There is no word at {target.at}. Point at one of its letters.")
            return analysis
        mentions = MentionFinder(tagger.lexicon, prose).find(target)
        if len(mentions) > 1:
            places = ", ".join("{} to {}".format(*mention.spans[0]) for mention in mentions[:5])
            raise InputError(
                f"{target.word!r} occurs {len(mentions)} times ({places}). "
                f"Say which with {span_name}."
            )
        return tagger.chosen_words(prose, mentions, question)

    def synsets(self, rows: Iterable[int]) -> list[str]:
        return [self.tagger.lexicon.inventory.synsets[row] for row in rows]

    def belief(self, analysis: Analysis) -> Belief:
        """With synsets in place of rows, which mean the same in every language."""
        belief = self.tagger.belief(analysis)
        return replace(belief, rows=np.array(self.synsets(belief.rows.tolist()), str))
