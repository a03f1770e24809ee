"""What WordNet lends to a glossary that stands alone: better vectors, and unseen rivals."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from metasense.store.arrays import softmax, unit
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors

# These were chosen on other words than those of `metasense bench --suite teaching`.
#: A meaning of WordNet's is a term's twin, and no rival, at these odds against the likeliest.
_TWIN_ODDS = 0.5
#: The weight of its twins' trained vectors in a term's own, with examples and without.
_BLEND, _BLEND_WITHOUT = 1.2, 2.3
#: How sharply a definition alone tells which of WordNet's senses it is.
_DEFINITION_TEMPERATURE = 10.0
#: The log-odds that a term is given against any rival, with examples and without.
_HEAD_START, _HEAD_START_WITHOUT = -0.6, 2.5
#: A glossary that has several senses of a word more likely has all that matter.
_FOR_MORE_TERMS = 3.5


def _shares(wordnet: Scorer, rows: np.ndarray, vector: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """Return how far a term is each of these senses, by its examples or else by its vector."""
    senses, head = wordnet.space.vectors[rows], wordnet.context_head
    if len(uses):
        return np.asarray(softmax(head.temperature * uses @ senses.T + head.prior[rows]).mean(0))
    return softmax(_DEFINITION_TEMPERATURE * senses @ vector)


def with_rivals(glossary: SenseSpace, wordnet: Scorer) -> SenseSpace:
    """Give each term the vectors of those senses of its word that the glossary leaves out."""
    inventory, vectors, taught = glossary.inventory, glossary.vectors[:].copy(), {**glossary.taught}
    known, prior, terms = wordnet.space.inventory, wordnet.context_head.prior, defaultdict(list)
    for row, word in enumerate(zip(inventory.lemmas, inventory.parts_of_speech, strict=True)):
        terms[word].append(row)
    for word, own in terms.items():
        if not len(rows := np.array([row for row in known.senses(*word) if not known.is_own(row)])):
            continue
        senses, meanings = wordnet.space.vectors[rows], known.meaning_rows[rows]
        twins = {}
        for row in own:
            uses = taught[inventory.keys[row]].queries
            shares = _shares(wordnet, rows, vectors[row], uses)
            of_meaning = (meanings[:, None] == meanings) @ shares
            twins[row] = of_meaning >= _TWIN_ODDS * of_meaning.max()
            if len(uses):
                vectors[row] += _BLEND * unit(shares @ senses)
            elif not inventory.forms[row].isupper():  # WordNet has few of an abbreviation's senses.
                vectors[row] += _BLEND_WITHOUT * shares @ senses
        others = ~np.any(list(twins.values()), axis=0)
        for row, is_twin in twins.items():
            key = inventory.keys[row]
            head_start = _HEAD_START if len(taught[key].queries) else _HEAD_START_WITHOUT
            head_start += _FOR_MORE_TERMS * np.log(len(own))
            odds = prior[rows[others]] - prior[rows[is_twin]].max() - head_start
            taught[key] = replace(
                taught[key], rivals=senses[others], rival_priors=tuple(odds.round(3).tolist())
            )
    return replace(glossary, vectors=SenseVectors.exact(vectors), taught=taught)
