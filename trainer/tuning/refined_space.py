"""Fit a sense space, and the counts of its senses, to our own written and labelled uses."""

from dataclasses import dataclass, replace

import numpy as np

from metasense.store.pipeline.reader import Reader
from metasense.store.senses.space import SenseSpace
from metasense.store.senses.vectors import SenseVectors
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.samples import Origin
from metasense.trainer.data.training_set import Shard, TrainingSet, fold_of, tagged_uses
from metasense.trainer.tuning.sense_vectors import Evidence, moved_vectors

#: A sense that is labelled n times gains this much of log(1 + n / 0.7) in its logit.
_COUNT_WEIGHT = 0.4
_FOLDS = 4


@dataclass(frozen=True)
class RefinedSpace:
    """Both spaces hold the modern senses. `trial` has not seen the held-back sentences."""

    trial: SenseSpace
    final: SenseSpace
    #: For each fold of the uses, the vectors that the other folds give. Encoders are tuned against
    #: these, since a use is too easy for vectors that were fitted to it.
    unseen_by_fold: np.ndarray
    #: For each of WordNet's senses, what its count adds to its prior.
    gains: np.ndarray


def counted(reader: Reader, gains: np.ndarray, space: SenseSpace) -> Reader:
    head = replace(reader.context_head, prior=reader.context_head.prior + gains)
    return replace(reader, context_head=head).extended(space.inventory, len(gains))


def refine_space(space: SenseSpace, base: Reader, data: TrainingSet, device: str) -> RefinedSpace:
    labelled, known = data.take({Origin.LABELLED: 1}), base.known_senses
    gold = [w.gold[0] for shard in labelled for one in shard for w in one.labels if w.gold]
    counts = np.bincount(gold, minlength=len(space.inventory))
    gains = (_COUNT_WEIGHT * np.log1p(counts / 0.7)).astype(np.float32)
    # A modern sense's prior follows its word's commonest, so its weight takes up the difference.
    reader = counted(base, gains[:known], space)
    wanted = base.extended(space.inventory, known).context_head.prior + gains
    factors = np.exp(wanted - reader.context_head.prior).tolist()
    taught = {
        space.inventory.keys[row]: replace(sense, weight=round(sense.weight * factors[row], 4))
        for row, sense in space.taught_by_row.items()
    }
    scorer = reader.scorer(space := replace(space, taught=taught))
    encoder = CorpusEncoder.of(base, space.inventory, device)

    def evidence(shards: list[Shard]) -> Evidence:
        uses = tagged_uses(shards, encoder, "Reading our uses")
        return Evidence.of(uses, encoder.lexicon, scorer)

    shards, examples = labelled + data.take({Origin.WRITTEN: 1}), Evidence.of_taught(scorer)
    folds = [evidence([s for s in shards if fold_of(s, _FOLDS) == at]) for at in range(_FOLDS)]
    held_back = evidence([shard for shard in data.held_back if shard[0].origin is Origin.WRITTEN])

    old, decoded = space.vectors, space.vectors[:]

    def fitted(*some: Evidence) -> SenseSpace:
        vectors = moved_vectors(scorer, [examples, *some])
        rows = np.flatnonzero(abs(vectors - decoded).max(axis=1) > 1e-4)
        values = old.values.copy()
        values[rows] = SenseVectors(values[:0], old.levels).extended(vectors[rows]).values
        return replace(space, vectors=replace(old, values=values))

    others = (fitted(*folds[:at], *folds[at + 1 :]).vectors[:] for at in range(_FOLDS))
    by_fold = np.stack([vectors.astype(np.float16) for vectors in others])
    return RefinedSpace(fitted(*folds), fitted(*folds, held_back), by_fold, gains[:known])
