"""Choose senses for mentions, and find the mentions of raw text, in one pass of the encoder."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metasense.app.engine.question import Question
from metasense.app.engine.reading.targets import Mention
from metasense.app.engine.scheduler import Scheduler, check_wanted
from metasense.store.arrays import softmax
from metasense.store.format.reader import Reader
from metasense.store.scoring.candidates import Candidates
from metasense.store.scoring.class_features import SpellingFeatures, word_count
from metasense.store.scoring.contexts import Contexts, Passage
from metasense.store.scoring.phrase_features import least_chance, phrase_features
from metasense.store.scoring.scorer import Scores
from metasense.store.scoring.survey import Survey
from metasense.store.scoring.wic_features import Belief
from metasense.store.scoring.word_classes import WordClasses, word_classes
from metasense.store.senses.lexicon import Lexicon
from metasense.store.senses.space import SenseSpace
from metasense.store.text.prose import Offsets, Prose, Role

#: No phrase reaches further than this from any of its words, nor does a rival of that phrase.
_TOKENS_AROUND_A_TAP = 16
#: Prose has more than four, or as many bytes in another script. Digits and noise can have under
#: one, and then only the pieces near words are read, which bounds the encoder's work.
_CHARACTERS_FOR_A_PIECE = 3


@dataclass(frozen=True)
class Analysis:
    """The model's view of a text's mentions."""

    text: str
    mentions: Sequence[Mention]
    scores: Scores
    classes: WordClasses
    #: For each mention, the probability that its sense is none of its candidates.
    absence: np.ndarray


class Tagger:
    def __init__(
        self,
        space: SenseSpace,
        reader: Reader,
        lexicon: Lexicon,
        scheduler: Scheduler,
        hints: Callable[[Prose, Sequence[Offsets]], np.ndarray] | None = None,
    ) -> None:
        self.reader = reader
        self.lexicon = lexicon
        self._scheduler = scheduler
        self._hints = hints
        self._space = space
        self._scorer = reader.scorer(space)
        self._spelling = SpellingFeatures(lexicon)
        self._has_gaps = not space.covered.all()

    def _read(self, prose: Prose, spans: Sequence[Offsets], *, strict: bool) -> Contexts:
        cutter, reading = self._scheduler.encoder.cutter, self.reader.reading
        plain, source = prose.plain, prose.plain.source
        size = len(source if self.lexicon.is_english else source.encode(errors="replace"))
        most = reading.windows.longest + size // _CHARACTERS_FOR_A_PIECE
        passage = Passage(
            cutter, reading, plain, prose.sentence_starts, spans, strict=strict, most_pieces=most
        )
        return self.reader.standardiser(passage.read(self._scheduler.encode))

    def _classes(
        self, prose: Prose, spans: Sequence[Offsets], forms: Sequence[str], contexts: Contexts
    ) -> WordClasses:
        spelling = self._spelling(prose, spans, forms)
        return word_classes(self.reader.class_head, prose, spans, forms, contexts.word, spelling)

    def chosen_words(
        self, prose: Prose, mentions: Sequence[Mention], question: Question
    ) -> Analysis:
        question.check_size([len(mention.rows) for mention in mentions])
        spans, head = [mention.spans[0] for mention in mentions], self.reader.class_head
        prose = prose.showing(spans)
        contexts = self._read(prose, spans, strict=question.strict)
        classes = self._classes(prose, spans, [mention.form for mention in mentions], contexts)
        if head.likely_function_word is not None:
            # A caller who points at a word expects a sense, so doubt is not enough here.
            sure = classes.function_word_chance >= head.sure_function_word
            mentions = list(map(Mention.as_function_word_if, mentions, sure.tolist()))
        return self._analyse(prose, mentions, contexts, classes, question)

    def all_words(self, prose: Prose, question: Question) -> Analysis | None:
        """Every word that may be a content word, with a phrase as one where it is used as one."""
        survey = Survey.of(prose, self.lexicon)
        check_wanted()
        question.check_size([len(self.lexicon.candidates(form)) for form in survey.forms])
        return self._surveyed(survey, question, None)

    def words_at(self, prose: Prose, places: Sequence[int], question: Question) -> Analysis | None:
        """What `all_words` gives at these characters, and function words too."""
        tokens, starts = prose.tokens, [token.start for token in prose.tokens]
        runs: list[range] = []
        for tapped in sorted(bisect_right(starts, place) - 1 for place in places):
            lo, hi = tapped, tapped + 1
            while lo > max(0, tapped - _TOKENS_AROUND_A_TAP) and tokens[lo].gap.count("\n") < 2:
                lo -= 1
            last = min(len(tokens), tapped + _TOKENS_AROUND_A_TAP)
            while hi < last and tokens[hi].gap.count("\n") < 2:
                hi += 1
            if runs and lo <= runs[-1].stop:
                lo = runs.pop().start
            runs.append(range(max(lo, 0), hi))
        question.check_size([question.top_k] * len(places))
        return self._surveyed(Survey.of(prose, self.lexicon, runs), question, places)

    def _surveyed(
        self, survey: Survey, question: Question, places: Sequence[int] | None
    ) -> Analysis | None:
        if not survey.spans:
            return None
        prose, head = survey.prose, self.reader.class_head
        survey = survey.with_contexts(self._read(prose, survey.spans, strict=False))
        classes = self._classes(prose, survey.spans, survey.forms, survey.contexts)
        inventory = self._space.inventory
        shown = inventory.rows_shown(question.modern)
        mentions, taken = self._phrase_mentions(survey, classes.probabilities, shown)
        chances = classes.function_word_chance.tolist()
        likely = head.likely_function_word or head.sure_function_word
        for at, unit in survey.unit_of.items():
            if at in taken:
                continue
            start, end, form, _, role = prose.tokens[at]
            as_written = self.lexicon.candidates(form)
            rows = as_written or self.lexicon.misspelt(form)
            if role is Role.SYMBOL:
                rows = tuple(row for row in rows if inventory.first_own <= row < shown)
            doubtful = role is Role.EITHER or (
                role is Role.SYMBOL and head.likely_function_word is None
            )
            left_out = (
                role is Role.FUNCTION_WORD
                or (role is Role.SYMBOL and not rows)
                or (doubtful and chances[unit] >= head.sure_function_word)
            )
            if places is not None or not left_out:
                mention = Mention(((start, end),), form, rows, role, is_misspelt=not as_written)
                mentions[unit] = mention.as_function_word_if(chances[unit] >= likely)
        units = sorted(mentions, key=survey.spans.__getitem__)
        if places is not None:
            holder = {at: unit for unit in units for s in mentions[unit].spans for at in range(*s)}
            units = [holder[place] for place in places if place in holder]
        chosen = np.array(units, np.int64)
        kept = [mentions[unit] for unit in units]
        return self._analyse(prose, kept, survey.contexts[chosen], classes[chosen], question)

    def _phrase_mentions(
        self, survey: Survey, classes: np.ndarray, shown: int
    ) -> tuple[dict[int, Mention], set[int]]:
        """The phrases that are used as one lemma, by unit, and the tokens that they take.

        One with no sense below the row `shown` stays apart, so that its words keep theirs.
        """
        mentions: dict[int, Mention] = {}
        taken: set[int] = set()
        if not (phrases := survey.phrases):
            return mentions, taken
        head, inventory = self.reader.phrase_head, self._space.inventory
        log_odds = head.log_odds[[phrase.rows[0] for phrase in phrases]]
        features = phrase_features(survey, classes, log_odds, self._scorer, self.lexicon)
        chances = softmax(head.classifier.logits(features))[:, 1].tolist()
        by_chance = head.sure_particle is not None
        for at in sorted(
            range(len(phrases)), key=lambda at: (-len(phrases[at].tokens), -chances[at] * by_chance)
        ):
            phrase, unit = phrases[at], survey.first_phrase + at
            meant = chances[at] > least_chance(head, survey, at, inventory)
            if meant and min(phrase.rows) < shown and taken.isdisjoint(phrase.tokens):
                taken.update(phrase.tokens)
                mentions[unit] = Mention(
                    phrase.spans, survey.forms[unit], phrase.rows, Role.CONTENT
                )
        return mentions, taken

    def _analyse(
        self,
        prose: Prose,
        mentions: Sequence[Mention],
        contexts: Contexts,
        classes: WordClasses,
        question: Question,
    ) -> Analysis:
        check_wanted()
        if self._has_gaps:
            mentions = list(map(self._without_gaps, mentions))
        if not self.lexicon.is_english:
            mentions = list(map(self._without_slurs, mentions))
        forms, rows = [m.form for m in mentions], [m.rows for m in mentions]
        candidates = Candidates.of(self._space.inventory, forms, rows)
        words, head = word_count(prose), self.reader.context_head
        # A short sentence that is whole has all the context that it was meant to have.
        is_whole = words > 1 and prose.plain.text.rstrip(" \"')")[-1:] in (".", "!", "?")
        hints = self._hints(prose, [m.spans[0] for m in mentions]) if self._hints else None
        scores = self._scorer.weigh(
            self._scorer.match(contexts, candidates, classes.probabilities, hints),
            head.for_text(0 if is_whole else words, question.prior),
            np.array([mention.vouched for mention in mentions], bool),
        )
        absence = np.zeros(len(mentions))
        # Neither a few words nor a misspelt one fit any sense well, whatever the inventory has.
        if self.reader.absence_head and words > 2:
            absence = self._scorer.absence(scores, self.reader.absence_head)
            absence[[mention.is_misspelt for mention in mentions]] = 0
        return Analysis(prose.plain.source, mentions, scores, classes, absence)

    def _without_slurs(self, mention: Mention) -> Mention:
        """Other wordnets link everyday words to slurs, so there a word has one only if it must."""
        offensive = self._space.inventory.is_offensive
        neutral = tuple(row for row in mention.rows if not offensive[row])
        return replace(mention, rows=neutral) if 0 < len(neutral) < len(mention.rows) else mention

    def _without_gaps(self, mention: Mention) -> Mention:
        rows = tuple(row for row in mention.rows if self._space.covered[row])
        return replace(mention, rows=rows, unranked=len(mention.rows) - len(rows))

    def belief(self, analysis: Analysis) -> Belief:
        """Of an analysis that has one mention."""
        return self._scorer.belief(analysis.scores, 0)
