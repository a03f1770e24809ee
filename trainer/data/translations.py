"""Training samples in other languages, from the model-translated sentences."""

from collections import defaultdict
from collections.abc import Iterator

from metasense.store.lang.lexicon import Lexicon
from metasense.store.lang.wordnets import CORE_LANGUAGES, ForeignWordnet
from metasense.store.senses.inventory import Inventory
from metasense.trainer.data.annotations import (
    translated_sentences,
    written_files,
    written_sentences,
)
from metasense.trainer.data.samples import Label, Origin, Sample, proper_or_common


def _rivals(code: str, inventory: Inventory) -> dict[str, list[int]]:
    """For each synset of the bundled lexicon, return a sense of each other synset of its word."""
    core = ForeignWordnet(code, []).core
    by_word: dict[str, dict[str, int]] = defaultdict(dict)
    for own, rows in inventory.synset_to_rows.items():
        for word in core.get(synset := inventory.wordnet_synset(own), ()):
            by_word[word][synset] = rows[0]
    return {
        synset: [row for other, row in by_word[words[0]].items() if other != synset]
        for synset, words in core.items()
    }


def translated_samples(lexicon: Lexicon) -> Iterator[Sample]:
    inventory, originals = lexicon.inventory, defaultdict(list)
    for path in written_files():
        for sentence in written_sentences(path):
            originals[sentence.key].append(sentence)
    for code in CORE_LANGUAGES:
        rivals = _rivals(code, inventory)
        for number, (key, text, span) in translated_sentences(code):
            if (row := inventory.key_to_row.get(key)) is None:
                continue
            others = rivals.get(inventory.wordnet_synset(inventory.synsets[row]), ())
            label = Label(*span, proper_or_common(lexicon, row), (row,), candidates=(row, *others))
            _, english, place = originals[key][number - 1]
            original = Sample(Origin.WRITTEN, english, [Label(*place)])
            yield Sample(Origin.TRANSLATED, text, [label], original=original)
