"""What the phrase classifier sees of words that may be one lemma."""

from collections.abc import Sequence

import numpy as np

from metasense.store.lang.closed_classes import PARTICLES
from metasense.store.lang.english import fold
from metasense.store.lang.lexicon import Phrase
from metasense.store.pipeline.batch import Batch
from metasense.store.pipeline.heads import PhraseHead
from metasense.store.pipeline.scorer import Matches
from metasense.store.senses.inventory import PARTS_OF_SPEECH, Inventory
from metasense.store.senses.usage import SURELY_OFFENSIVE


def have_particles(batch: Batch) -> list[bool]:
    """Say of each phrase whether it is a verb and its particle."""
    parts, lasts = batch.lexicon.inventory.parts_of_speech, batch.phrase_columns.last.tolist()
    return [
        len(phrase.tokens) == 2
        and batch.mentions[last].form.folded in PARTICLES
        and any(parts[row] == "verb" for row in phrase.rows)
        for phrase, last in zip(batch.phrases, lasts, strict=True)
    ]


def is_unmistakable(phrase: Phrase, written: str, inventory: Inventory) -> bool:
    """A long phrase, one with "one's", or a name with the very capitals that WordNet gives it."""
    if len(phrase.tokens) > 3 or "one's" in inventory.lemmas[phrase.rows[0]]:
        return True
    spelled = written.replace(" ", "_")
    return not written.islower() and any(inventory.forms[row] == spelled for row in phrase.rows)


def least_chances(batch: Batch, head: PhraseHead) -> list[float]:
    """Return the probability that each phrase needs in order to be joined."""
    inventory, found = batch.lexicon.inventory, []
    wholes = batch.phrase_columns.whole.tolist()
    for phrase, whole, has_particle in zip(
        batch.phrases, wholes, have_particles(batch), strict=True
    ):
        if all(inventory.is_offensive[row] for row in phrase.rows):
            found.append(max(SURELY_OFFENSIVE, head.sure))
        elif len(phrase.spans) > 1 and batch.lexicon.language.prefixes:
            found.append(-1.0)  # Its place in the clause has settled it.
        elif is_unmistakable(phrase, batch.mentions[whole].form.written, inventory):
            found.append(head.sure_idiom)
        elif has_particle:
            found.append(head.sure_particle)
        else:
            is_noun = inventory.parts_of_speech[phrase.rows[0]] == "noun"
            found.append(head.sure_noun if is_noun else head.sure)
    return found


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
    batch: Batch, matches: Matches, classes: np.ndarray, log_odds: np.ndarray
) -> np.ndarray:
    """Return a row for each phrase. `matches` and `classes` are of all the batch's mentions."""
    inventory, phrases, words = batch.lexicon.inventory, batch.phrases, matches.words
    whole, first, last = batch.phrase_columns
    written = (batch.mentions[at].form.written for at in whole.tolist())
    shapes = np.array([_shape(inventory, w, p.rows) for w, p in zip(written, phrases, strict=True)])
    # An idiom is meant where its own senses fit better than those of its words.
    best = matches.candidates.peaks(matches.cosines)[np.column_stack([whole, first, last])]
    distances = np.array([(len(p.spans) > 1) * (p.tokens[-1] - p.tokens[0]) for p in phrases])
    fitting = [
        (classes[at, : len(PARTS_OF_SPEECH)] * shapes[:, :4]).sum(axis=1) for at in (first, last)
    ]
    columns = (
        *(words[whole], words[last], log_odds / 4, shapes / 2),
        *(best, 2 * (best[:, :1] - best[:, 1:]), classes[first] / 2, classes[last] / 2, *fitting),
        *(distances > 0, distances / 6, np.array(have_particles(batch)) / 2),
    )
    return np.column_stack(columns).astype(np.float32)
