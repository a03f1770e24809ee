"""Stage 5: choose which mentions are answered, and give each a sense or a reason for having none.

Every rule that withholds a sense stands here.
"""

from bisect import bisect_right
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from metasense.store.lang.prose import Offsets, Prose, Role
from metasense.store.pipeline.batch import Batch, Mention, Segment
from metasense.store.pipeline.heads import COLUMN, WordClass
from metasense.store.pipeline.phrase_features import least_chances
from metasense.store.pipeline.reader import Reader
from metasense.store.pipeline.score import Scored
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory, Pos
from metasense.store.senses.usage import SURELY_OFFENSIVE

_NAME, _PROPER_NOUN = COLUMN[WordClass.NAME], COLUMN[WordClass.PROPER_NOUN]
_FUNCTION_WORD = COLUMN[WordClass.FUNCTION_WORD]
_LEAST_FIT_OF_A_PHRASE = 0.3
_MODERN_ADVICE = "Leave `modern` on (drop --no-modern) to get"


class Reason(StrEnum):
    """Why a word has no sense."""

    NOT_IN_INVENTORY = "not_in_inventory"
    WRONG_POS = "wrong_pos"
    NAME = "name"
    FUNCTION_WORD = "function_word"
    LOW_CONFIDENCE = "low_confidence"
    NO_SENSE_FITS = "no_sense_fits"


#: Each rule's reason and message, in the order in which `decide` tests them.
_RULES = [
    (Reason.FUNCTION_WORD, "It is a function word, which has no sense."),
    (Reason.NAME, "It reads as a name, which has no sense here."),
    (
        Reason.NOT_IN_INVENTORY,
        "The store has no vector for any of the {m.unranked} senses of {word!r}.",
    ),
    (Reason.WRONG_POS, "{inventory} has {word!r} as {other_parts}, not as {m.pos}."),
    (Reason.NOT_IN_INVENTORY, "{word!r} is not in {inventory}."),
    (Reason.NOT_IN_INVENTORY, f"{{word!r}} is not in {{inventory}}. {_MODERN_ADVICE} its sense."),
    (
        Reason.NO_SENSE_FITS,
        f"It is used in a modern sense that {{inventory}} lacks. {_MODERN_ADVICE} that.",
    ),
    (Reason.WRONG_POS, "It reads as {word_class}, but {inventory} has no such {m.form.written!r}."),
    (Reason.NO_SENSE_FITS, "None of its senses in {inventory} fits here."),
    (Reason.LOW_CONFIDENCE, "The best confidence, {confidence}, is below {least}."),
]

#: A sense's row in the space and its confidence, then the same for its meaning.
RankedSense = tuple[int, float, int, float]


class Decision(NamedTuple):
    """The answer for one word or phrase."""

    #: Its place among the batch's mentions.
    mention: int
    spans: tuple[Offsets, ...]
    sentence: Offsets
    lemma: str | None
    pos: Pos | None
    #: Best first. If there is no `reason`, the first is the word's sense.
    senses: list[RankedSense]
    reason: Reason | None = None
    message: str | None = None
    #: A unit vector in the senses' space, if the question asks for one.
    vector: np.ndarray | None = None


class _Ranking(NamedTuple):
    """The candidates that may be shown, each mention's best first."""

    #: Indices into the batch's candidates, and where each mention's begin.
    entries: np.ndarray
    bounds: np.ndarray
    #: For each candidate of the batch.
    confidences: np.ndarray
    #: For each mention: whether its best sense is a modern one that the caller has turned off.
    is_modern: np.ndarray
    #: For each mention: whether its capital has drawn it to a slur that it does not mean.
    is_name: np.ndarray


def _phrase_chances(batch: Batch, scored: Scored, is_future: np.ndarray) -> list[float]:
    """English words stay apart if they mark the future, or read as another part of speech."""
    lexicon, chances = batch.lexicon, scored.phrase_chances
    if batch.phrases and lexicon.language.is_english:
        whole, first, _ = batch.phrase_columns
        is_own = [max(phrase.rows) >= lexicon.inventory.first_own for phrase in batch.phrases]
        fits = (scored.scores.fit[whole] >= _LEAST_FIT_OF_A_PHRASE) | is_own
        chances = chances * (fits & ~is_future[first])
    found: list[float] = chances.tolist()
    return found


def _answered(
    batch: Batch, chances: list[float], reader: Reader, left_out: list[bool]
) -> list[list[int]]:
    """Return each segment's mentions in text order, with a phrase in place of its words."""
    found, done = [], 0
    needed = least_chances(batch, reader.phrase_head)
    for segment, first in zip(batch.segments, batch.firsts, strict=True):
        own, done = slice(done, done + len(segment.phrases)), done + len(segment.phrases)
        shown = batch.lexicon.inventory.rows_shown(segment.question.modern)
        kept, taken = _joined_phrases(segment, chances[own], needed[own], shown)
        kept += [at for token, at in segment.mention_of_token.items() if token not in taken]
        mentions = segment.mentions
        if segment.taps is None:
            kept = [at for at in kept if not left_out[first + at]]
        else:
            holder = {c: at for at in kept for span in mentions[at].spans for c in range(*span)}
            kept = [*range(segment.target_count), *(holder[c] for c in segment.taps if c in holder)]
        found.append([first + at for _, at in sorted((mentions[at].spans[0], at) for at in kept)])
    return found


def _joined_phrases(
    segment: Segment, chances: list[float], needed: list[float], shown: int
) -> tuple[list[int], set[int]]:
    """Return the phrases that are used as one lemma, longest first, and the tokens they take.

    One with no sense below the row `shown` stays apart, so that its words keep theirs.
    """
    phrases, joined, taken = segment.phrases, [], set[int]()
    for at in sorted(range(len(phrases)), key=lambda at: (-len(phrases[at].tokens), -chances[at])):
        tokens, _, rows = phrases[at]
        if chances[at] > needed[at] and min(rows) < shown and taken.isdisjoint(tokens):
            taken.update(tokens)
            joined.append(segment.first_phrase + at)
    return joined, taken


def _first_of_each(values: np.ndarray, entries: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return the value of each mention's first entry, or zero where it has none."""
    found, has_any = np.zeros(len(bounds) - 1, values.dtype), bounds[1:] > bounds[:-1]
    found[has_any] = values[entries[bounds[:-1][has_any]]]
    return found


def _rank(
    batch: Batch, scored: Scored, inventory: Inventory, reads_as_name: np.ndarray
) -> _Ranking:
    scores, candidates = scored.scores, batch.candidates
    owners, order, bounds = candidates.owners, scores.ranking, candidates.bounds
    confidences = scores.shares * (scores.fit * (1 - scored.absence))[owners]
    allowed, is_name = np.ones(len(owners), bool), np.zeros(len(batch), bool)

    if (offensive := inventory.is_offensive[candidates.rows]).any():
        chance = np.bincount(owners, confidences * offensive, len(batch))
        has_others = np.bincount(owners, ~offensive, len(batch)) > 0
        leads, is_sure = _first_of_each(offensive, order, bounds), chance >= SURELY_OFFENSIVE
        allowed = ~offensive | ~has_others[owners]
        allowed[order[bounds[:-1][leads & is_sure]]] = True
        # WordNet spells some slurs as it does names, so a capital draws "Tom" and "Mick" to them.
        written = [mention.form.written for mention in batch.mentions]
        lower, upper = (np.array(list(map(is_, written))) for is_ in (str.islower, str.isupper))
        doubtful = np.where(has_others, reads_as_name, (chance < 0.5) | upper)
        is_name = leads & ~is_sure & ~lower & doubtful

    def ranked(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        entries = order[chosen[order]]
        return entries, owners[entries].searchsorted(np.arange(len(batch) + 1))

    shown = batch.spread([inventory.rows_shown(s.question.modern) for s in batch.segments])
    is_modern = np.zeros(len(batch), bool)
    if (hidden := candidates.rows >= shown[owners]).any():
        is_modern = _first_of_each(hidden, *ranked(allowed))
    return _Ranking(*ranked(allowed & ~hidden), confidences, is_modern, is_name)


def _marks_the_future(batch: Batch, classes: np.ndarray) -> np.ndarray:
    """Return, for each mention, the chance that it is the "going" of "going to" before a verb."""
    chances = np.zeros(len(batch))
    for segment, first in zip(batch.segments, batch.firsts, strict=True):
        places = segment.mention_of_token
        for token, at in places.items():
            if segment.mentions[at].form.folded == "going" and token + 2 in places:
                to, verb = segment.prose.tokens[token + 1 : token + 3]
                if to.form.lower() == "to":
                    is_verb = classes[first + places[token + 2], COLUMN[WordClass.VERB]]
                    chances[first + at] = max(is_verb, verb.form.lower() in ("be", "have", "do"))
    return chances


def _sentences(prose: Prose) -> list[Offsets]:
    """Return the span of each sentence, without the space and markup around it."""
    plain, found = prose.plain, list[Offsets]()
    text, source = plain.text, plain.source
    bounds = [*plain.starts.searchsorted(prose.sentence_starts).tolist(), len(text)]
    for lo, hi in pairwise(bounds):
        if sentence := text[lo:hi].strip():
            lo = text.index(sentence[0], lo)
            start, end = plain.starts.item(lo), plain.ends.item(lo + len(sentence) - 1)
            # The tokeniser gives a closing quotation mark to the sentence after it.
            if found and found[-1][1] == start and source[start] in '"”»' and sentence[1:].strip():
                found[-1] = found[-1][0], start + 1
                start = plain.starts.item(lo + len(sentence) - len(sentence[1:].lstrip()))
            found.append((start, end))
    return found or [(0, len(source))]


def decide(
    batch: Batch, scored: Scored, reader: Reader, inventory: Inventory, meanings: np.ndarray
) -> list[list[Decision]]:
    """Return each segment's answers. `meanings` has the row of each candidate's meaning."""
    head, candidates, mentions = reader.class_head, batch.candidates, batch.mentions
    classes, fit, unvouched = scored.classes.probabilities, scored.scores.fit, ~batch.vouched
    word_class = classes[:, :_FUNCTION_WORD].argmax(axis=1)
    is_sure = classes[:, :_FUNCTION_WORD].max(axis=1) >= scored.classes.sure_name
    ranking = _rank(batch, scored, inventory, is_sure & (word_class >= _NAME))
    confidences = ranking.confidences.round(4)
    best = _first_of_each(confidences, ranking.entries, ranking.bounds)
    least = batch.spread(
        [max(s.question.min_confidence, reader.least_confidence) for s in batch.segments]
    )

    roles = np.fromiter([mention.role for mention in mentions], int, len(mentions))
    is_target = np.arange(len(batch)) < batch.spread(
        [first + s.target_count for s, first in zip(batch.segments, batch.firsts, strict=True)]
    )
    is_symbol = (roles == Role.SYMBOL.value) & ~is_target
    grammar = np.where(roles == Role.EITHER.value, classes[:, _FUNCTION_WORD:].sum(axis=1), 0)
    grammar[roles == Role.FUNCTION_WORD.value] = 1
    grammar = np.maximum(grammar, future := _marks_the_future(batch, classes))
    is_future = future >= 0.5  # The word after its "to" is then answered as a verb.
    # A caller who points at a word expects a sense, so doubt is not enough there.
    is_grammar = grammar >= np.where(is_target, head.sure_function_word, head.likely_function_word)
    is_grammar |= is_future
    left_out = is_symbol | (grammar >= head.sure_function_word)

    has_none = (candidates.bounds[1:] == candidates.bounds[:-1]) | is_symbol
    may_be_named = _first_of_each(
        candidates.names_one_thing, scored.scores.ranking, candidates.bounds
    )
    is_name = ranking.is_name | ((word_class == _NAME) & (has_none | (is_sure & ~may_be_named)))
    is_name |= (word_class == _PROPER_NOUN) & (fit < 0.1)
    broken = [  # In the order of _RULES.
        unvouched & is_grammar,
        unvouched & is_name,
        has_none & [bool(mention.unranked) for mention in mentions],
        has_none & [bool(mention.other_parts) for mention in mentions],
        has_none,
        ranking.is_modern & (ranking.bounds[1:] == ranking.bounds[:-1]),
        ranking.is_modern,
        (best < reader.least_confidence) & (fit < 0.5) & (word_class < len(PARTS_OF_SPEECH)),
        fit * scored.absence > best + 1e-4,
        best < least,
        np.ones(len(batch), bool),
    ]
    rules = np.argmax(broken, axis=0).tolist()

    groups = np.unique(candidates.owners * len(inventory) + meanings, return_inverse=True)[1]
    together = np.bincount(groups, ranking.confidences)[groups].clip(max=1).round(4)
    columns = candidates.rows, confidences, meanings, together
    senses = list(zip(*(column[ranking.entries].tolist() for column in columns), strict=True))
    lexicon_rows, bounds = (
        candidates.lexicon_rows[ranking.entries].tolist(),
        ranking.bounds.tolist(),
    )
    lemmas, cite, found = batch.lexicon.inventory, batch.lexicon.language.cite, []
    chances = _phrase_chances(batch, scored, is_future)
    chosen = _answered(batch, chances, reader, left_out.tolist())
    for segment, answered in zip(batch.segments, chosen, strict=True):
        sentences, decisions = _sentences(segment.prose), []
        starts = [start for start, _ in sentences[1:]]
        for at in answered:
            mention, first = mentions[at], bounds[at]
            shown = senses[first : min(bounds[at + 1], first + segment.question.top_k)]
            lemma, pos = None, None
            if shown:
                lemma = cite(lemmas.citation(lexicon_rows[first]), mention.form.written)
                pos = lemmas.parts_of_speech[lexicon_rows[first]] or None
            sentence = sentences[bisect_right(starts, mention.spans[0][0])]
            decision = Decision(at, mention.spans, sentence, lemma, pos, shown)
            if rules[at] < len(_RULES):
                details = {"confidence": best[at], "least": least[at], "inventory": lemmas.version}
                decision = _withheld(decision, mention, rules[at], int(word_class[at]), details)
            decisions.append(decision)
        found.append(decisions)
    return found


def _withheld(
    decision: Decision, mention: Mention, rule: int, word_class: int, details: dict[str, object]
) -> Decision:
    """Turn a decision into one that has no sense, and says why."""
    reason, template = _RULES[rule]
    lemma, pos, senses = decision.lemma, decision.pos, decision.senses
    read_as = PARTS_OF_SPEECH[word_class] if word_class < len(PARTS_OF_SPEECH) else None
    if reason in (Reason.NAME, Reason.FUNCTION_WORD):
        lemma, pos, senses = mention.lemma, mention.pos, []
    elif reason in (Reason.NOT_IN_INVENTORY, Reason.WRONG_POS):
        lemma, pos = mention.lemma or mention.form.folded, mention.pos or read_as
        senses = senses if reason is Reason.WRONG_POS else []
    message = template.format(
        m=mention,
        word=mention.lemma or mention.form.written,
        other_parts=" and ".join(mention.other_parts),
        word_class=read_as,
        **details,
    )
    return decision._replace(lemma=lemma, pos=pos, senses=senses, reason=reason, message=message)
