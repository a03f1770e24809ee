"""How good a glossary can be: every WordNet sense, placed as a glossary's senses are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.format.storage import read_store
from metasense.store.pipeline.scorer import Scorer
from metasense.store.senses.vectors import SenseVectors
from metasense.store.senses.wordnet import read_wordnet
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.uses import corpus_uses
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.predictions import Predictions
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.glossary.placing import Placer


def bench_definitions_only(
    datasets: Datasets, store: Path, wordnet_path: Path, device: str
) -> dict[str, Table]:
    documents, wordnet = datasets.corpus("ALL").read(), read_wordnet(wordnet_path)
    seen, base = datasets.semcor_keys(), read_store(store)
    placer = Placer(base, wordnet, device)
    vectors = SenseVectors.exact(placer.project(placer.from_definitions()))
    uses = corpus_uses(documents, placer.encoder, "Encoding ALL", names=True)
    head = replace(placer.reader.context_head, prior=np.zeros(len(vectors), np.float32))
    space = replace(base.space, inventory=wordnet.inventory, vectors=vectors)
    scorer = Scorer(space, head)
    correct = Predictions.of(uses, placer.encoder.lexicon, scorer).correct
    keys = wordnet.inventory.keys
    unseen = np.array([not any(keys[row] in seen for row in use.gold) for use in uses.items])
    return {
        "F1": {
            "definitions alone": {
                "ALL": percent(correct),
                "not in SemCor": percent(correct[unseen]),
            }
        }
    }
