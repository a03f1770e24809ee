"""How good a glossary can be: every WordNet sense, placed as a glossary's senses are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from metasense.store.hdf5 import read_store
from metasense.store.lexicon import Lexicon
from metasense.store.vectors import SenseVectors
from metasense.store.wordnet import read_wordnet
from metasense.trainer.corpus import read_gold
from metasense.trainer.datasets import Datasets
from metasense.trainer.development import Scored
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.glossary_store import Placer
from metasense.trainer.uses import corpus_uses, standardised


def bench_gloss_only(
    datasets: Datasets, store: Path, wordnet_path: Path, device: str
) -> dict[str, Table]:
    documents, wordnet = datasets.corpus("ALL").read(), read_wordnet(wordnet_path)
    seen = {key for keys in read_gold(datasets.corpus("semcor").keys).values() for key in keys}
    placer, lexicon = Placer(read_store(store), device), Lexicon(wordnet.inventory)
    vectors = SenseVectors.exact(placer.project(placer.from_definitions(wordnet)))
    uses = corpus_uses(documents, lexicon, placer.reader, "Encoding ALL", names=True)
    head = replace(placer.tagging.context, prior=np.zeros(len(vectors), np.float32))
    correct = Scored.of(
        standardised(placer.tagging.standardiser, uses), lexicon, vectors, head
    ).correct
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
