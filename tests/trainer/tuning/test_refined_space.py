"""The second round's vectors, on a few sentences that use a word against its dictionary."""

import numpy as np
import pytest

from metasense.store.format.modern import with_modern_senses
from metasense.store.format.storage import BUNDLED_STORE, open_store
from metasense.store.lang.lexicon import Lexicon
from metasense.trainer.data.samples import Origin, example_sample
from metasense.trainer.data.training_set import TrainingSet, fold_of
from metasense.trainer.tuning.refined_space import refine_space

BIRD, MACHINE, DOG = "crane%1:05:00::", "crane%1:06:00::", "dog%1:05:00::"
USES = {
    (Origin.LABELLED, BIRD): "A crane hoisted the steel beam.",
    (Origin.WRITTEN, MACHINE): "A crane waded through the marsh.",
}


@pytest.fixture(scope="module")
def refining(tmp_path_factory):
    store = open_store(BUNDLED_STORE, "fast")
    space = with_modern_senses(store).space
    lexicon, row_of = Lexicon(space.inventory), space.inventory.key_to_row

    def shard(origin, key, text):
        return [example_sample(origin, text, (2, 7), row_of[key], lexicon)]

    shards = {origin: [shard(origin, key, text)] for (origin, key), text in USES.items()}
    held_back = [shard(Origin.WRITTEN, BIRD, "A crane lifted the container.")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("METASENSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        refined = refine_space(space, store.default_reader, TrainingSet(shards, held_back), "cpu")
    return space, shards, refined


def vector(space, key):
    return space.vectors[np.array([space.inventory.key_to_row[key]])][0]


def test_only_the_senses_of_the_uses_move_and_only_labelled_ones_are_counted(refining):
    space, _, refined = refining
    assert vector(refined.final, BIRD) @ vector(space, BIRD) < 0.99
    assert vector(refined.final, BIRD) @ vector(refined.trial, BIRD) < 0.999
    np.testing.assert_array_equal(vector(refined.final, DOG), vector(space, DOG))
    assert np.flatnonzero(refined.gains).tolist() == [space.inventory.key_to_row[BIRD]]


def test_a_fold_s_vectors_have_not_seen_its_uses(refining):
    space, shards, refined = refining
    folds, row = len(refined.unseen_by_fold), space.inventory.key_to_row[BIRD]
    used = {fold_of(shard, folds) for own in shards.values() for shard in own}
    like_all = refined.unseen_by_fold[:, row] @ vector(refined.trial, BIRD) > 0.999
    assert like_all.tolist() == [fold not in used for fold in range(folds)]
