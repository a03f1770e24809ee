"""What the phrase classifier sees of words that may be one lemma."""

from collections.abc import Sequence

import numpy as np

from metasense.store.scoring.candidates import Candidates
from metasense.store.scoring.heads import PhraseHead
from metasense.store.scoring.scorer import Scorer
from metasense.store.scoring.survey import Survey
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory
from metasense.store.senses.lexicon import Lexicon, Phrase, fold
from metasense.store.senses.usage import SURELY_OFFENSIVE
from metasense.store.text.closed_classes import PARTICLES


def has_particle(phrase: Phrase, survey: Survey, inventory: Inventory) -> bool:
    last = survey.prose.tokens[phrase.tokens[-1]]
    is_verb = any(inventory.parts_of_speech[row] == "verb" for row in phrase.rows)
    return len(phrase.tokens) == 2 and last.form.lower() in PARTICLES and is_verb


def is_unmistakable(phrase: Phrase, written: str, inventory: Inventory) -> bool:
    """A long phrase, one with "one's", or a name with the very capitals that WordNet gives it."""
    if len(phrase.tokens) > 3 or "one's" in inventory.lemmas[phrase.rows[0]]:
        return True
    spelled = written.replace(" ", "_")
    return not written.islower() and any(inventory.forms[row] == spelled for row in phrase.rows)


def least_chance(head: PhraseHead, survey: Survey, at: int, inventory: Inventory) -> float:
    """What the classifier must give the survey's phrase `at` for it to be joined."""
    phrase, sure = survey.phrases[at], None
    if inventory.is_offensive[list(phrase.rows)].all():
        sure = max(SURELY_OFFENSIVE, head.sure)
    elif is_unmistakable(phrase, survey.forms[survey.first_phrase + at], inventory):
        sure = head.sure_idiom
    elif has_particle(phrase, survey, inventory):
        sure = head.sure_particle
    elif inventory.parts_of_speech[phrase.rows[0]] == "noun":
        sure = head.sure_noun
    return sure or head.sure


def _shape(inventory: Inventory, written: str, rows: Sequence[int]) -> list[bool]:
    parts = {inventory.parts_of_speech[row] for row in rows}
    proper = all(inventory.has_capitals[row] for row in rows)
    folded, words = fold(written), len(written.split())
    return [
        *(pos in parts for pos in PARTS_OF_SPEECH),
        words == 1,
        words > 2,
        proper and written.islower(),
        proper and not written.islower(),
        any(inventory.lemmas[row] == folded for row in rows),
    ]


def phrase_features(
    survey: Survey, classes: np.ndarray, log_odds: np.ndarray, scorer: Scorer, lexicon: Lexicon
) -> np.ndarray:
    """A row for each of the survey's phrases. `classes` has one for each of its units."""
    inventory, phrases, words = lexicon.inventory, survey.phrases, survey.contexts.word
    whole = np.arange(survey.first_phrase, len(survey.forms))
    first, last = (np.array([survey.unit_of[p.tokens[end]] for p in phrases]) for end in (0, -1))
    shapes = np.array(
        [_shape(inventory, survey.forms[at], p.rows) for at, p in zip(whole, phrases, strict=True)]
    )
    # An idiom is meant where its own senses fit better than those of its words.
    units = np.concatenate([whole, first, last])
    forms = [survey.forms[at] for at in units]
    rows = [p.rows for p in phrases] + [lexicon.candidates(form) for form in forms[len(phrases) :]]
    candidates = Candidates.of(inventory, forms, rows)
    cosines = scorer.match(survey.contexts[units], candidates, classes[units]).cosines
    best = candidates.peaks(cosines).reshape(3, -1).T
    distances = np.array([(len(p.spans) > 1) * (p.tokens[-1] - p.tokens[0]) for p in phrases])
    fitting = [
        (classes[at, : len(PARTS_OF_SPEECH)] * shapes[:, :4]).sum(axis=1) for at in (first, last)
    ]
    columns = (
        *(words[whole], words[last], log_odds / 4, shapes / 2),
        *(best, 2 * (best[:, :1] - best[:, 1:]), classes[first] / 2, classes[last] / 2, *fitting),
        *(distances > 0, distances / 6, [has_particle(p, survey, inventory) / 2 for p in phrases]),
    )
    return np.column_stack(columns).astype(np.float32)
