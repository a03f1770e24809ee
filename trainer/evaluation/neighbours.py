"""Whether neighbours are about meaning or about spelling."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from metasense.store.senses.wordnet import WordNet
from metasense.trainer.evaluation.measures import percent

_SAMPLE = 1000


def _within_two_links(wordnet: WordNet, synset: int) -> set[int]:
    near = {target for _, target in wordnet.synsets[synset].links}
    return near | {target for step in near for _, target in wordnet.synsets[step].links}


def neighbour_scores(
    wordnet: WordNet, neighbours_of: Callable[[str], Iterable[str]]
) -> dict[str, object]:
    """Over a fixed sample of the senses of ambiguous single words, and their neighbours' keys.

    A neighbour is related if it is within two links in WordNet. It is a leak if it is not,
    and its synset spells the word, as `commercial_bank` does for the river's bank.
    """
    inventory = wordnet.inventory
    ambiguous = [
        row
        for row, (lemma, pos) in enumerate(
            zip(inventory.lemmas, inventory.parts_of_speech, strict=True)
        )
        if pos and lemma.isalpha() and len(inventory.senses(lemma, pos)) > 1
    ]
    related, leaked = [], []
    for row in np.random.default_rng(0).permutation(ambiguous)[:_SAMPLE].tolist():
        near = _within_two_links(wordnet, wordnet.synset_of_row[row])
        for key in neighbours_of(inventory.keys[row]):
            if (other := inventory.key_to_row.get(key)) is not None:
                lemmas = " ".join(
                    inventory.lemmas[r] for r in inventory.synset_to_rows[inventory.synsets[other]]
                )
                related.append(wordnet.synset_of_row[other] in near)
                leaked.append(
                    not related[-1] and inventory.lemmas[row] in re.split("[ _-]", lemmas)
                )
    return {"related": percent(np.array(related)), "spelling leak": percent(np.array(leaked))}
