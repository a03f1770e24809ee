"""The pairs that the WiC classifier is fitted on."""

import numpy as np

from metasense.store.format.modern import with_modern_senses
from metasense.store.lang.lexicon import Lexicon
from metasense.store.pipeline.encode import Contexts
from metasense.trainer.data.uses import Use, Uses
from metasense.trainer.readers.wic_head import pairs_of_uses


def test_pairs_are_drawn_from_wordnet_s_senses_and_pass_over_modern_ones(bundled, wordnet):
    store = with_modern_senses(bundled)
    inventory, reader = store.space.inventory, store.default_reader
    keys = [*2 * ["crane%1:05:00::"], "crane%1:06:00::", *2 * ["modern:tweet.v.social"]]
    items = [Use("", (inventory.key_to_row[key],), group) for group, key in enumerate(keys)]
    vectors = np.random.default_rng(0).normal(size=(2, 5, reader.standardiser.mean.shape[1]))
    uses = Uses(items, Contexts(*vectors))
    pairs = pairs_of_uses(uses, wordnet, Lexicon(inventory), reader.scorer(store.space), 0)
    assert pairs.same.tolist() == [True, False]
