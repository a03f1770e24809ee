"""What WordNet lends to a glossary that stands alone: better vectors, and unseen rivals."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from metasense.store.arrays import softmax, unit
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors

# These were chosen on other words than those of `metasense bench --suite teaching`.
#: A meaning of WordNet's that takes this share of a term is the term's twin, and no rival.
_TWIN_SHARE = 0.25
#: The weight of its twins' trained vectors in a term's own, with examples and without.
_BLEND_WITH_EXAMPLES, _BLEND_WITHOUT = 1.0, 1.0
#: How sharply a definition alone tells which of WordNet's senses it is.
_DEFINITION_TEMPERATURE = 20.0
#: The log-odds that a glossary's sense is given against any rival.
_HEAD_START = 1.0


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
            twins[row] = of_meaning >= min(_TWIN_SHARE, of_meaning.max() - 1e-6)
            blend = _BLEND_WITH_EXAMPLES if len(uses) else _BLEND_WITHOUT
            vectors[row] += blend * unit(shares @ senses)
        others = ~np.any(list(twins.values()), axis=0)
        for row, is_twin in twins.items():
            odds = prior[rows[others]] - prior[rows[is_twin]].max() - _HEAD_START
            key = inventory.keys[row]
            taught[key] = replace(
                taught[key], rivals=senses[others], rival_priors=tuple(odds.round(3).tolist())
            )
    return replace(glossary, vectors=SenseVectors.exact(vectors), taught=taught)
