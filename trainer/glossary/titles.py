"""Place a term that has only a title, such as "financial institution", by the title's own words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from metasense.store.arrays import softmax, unit
from metasense.store.lang.english import fold
from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.prose import Role
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors

# These were fitted on senses whose model-written sentences the space had not seen.
#: The weight of the words' trained vectors in the term's own.
_WEIGHT = 1.8
#: How sharply the term's first vector tells which sense of each word is meant.
_TEMPERATURE = 10.0
#: A longer definition is placed well enough by the encoders.
_MOST_WORDS = 5


def _senses_of_words(title: str, lemma: str, lexicon: Lexicon) -> Iterator[Sequence[int]]:
    """Yield the senses of each phrase and word, but the term itself, which tells nothing."""
    tokens, taken = lexicon.read(title).tokens, set[int]()
    for phrase in sorted(lexicon.phrases(tokens), key=lambda phrase: -len(phrase.tokens)):
        if taken.isdisjoint(phrase.tokens):
            taken.update(phrase.tokens)
            if lexicon.inventory.lemmas[phrase.rows[0]] != lemma:
                yield phrase.rows
    for at, token in enumerate(tokens):
        if at not in taken and token.role is Role.CONTENT and fold(token.form) != lemma:
            yield lexicon.candidates(token.form)


def with_titles_read(glossary: SenseSpace, wordnet: Scorer) -> SenseSpace:
    """Move each term that has a short definition and no examples towards its words' senses."""
    inventory, vectors = glossary.inventory, glossary.vectors[:].copy()
    titles = {
        row: title
        for row, key in enumerate(inventory.keys)
        if len((title := glossary.definitions[key]).split()) <= _MOST_WORDS
        and not glossary.taught[key].examples
    }
    if not titles:
        return glossary
    lexicon, prior = Lexicon(wordnet.space.inventory), wordnet.context_head.prior
    for row, title in titles.items():
        total = np.zeros_like(vectors[row])
        for own in filter(None, _senses_of_words(title, inventory.lemmas[row], lexicon)):
            senses = wordnet.space.vectors[rows := np.array(own)]
            total += softmax(_TEMPERATURE * senses @ vectors[row] + prior[rows]) @ senses
        vectors[row] += _WEIGHT * unit(total)
    return replace(glossary, vectors=SenseVectors.exact(vectors))
