"""The neighbour index beside an exact scan, on one thread."""

import time
from pathlib import Path

import numpy as np

from metasense.store.format.storage import read_store
from metasense.store.senses.index import SenseIndex

_QUERIES = 300


def neighbour_speed(store: Path) -> dict[str, object]:
    import faiss

    table = read_store(store).space.vectors
    vectors, index = table[:], SenseIndex(table)
    flat = faiss.IndexFlatIP(table.width)
    flat.add(vectors)
    faiss.omp_set_num_threads(1)
    queries = vectors[np.random.default_rng(0).integers(len(vectors), size=_QUERIES)]
    everything = np.ones(len(vectors), bool)
    started = time.perf_counter()
    exact = np.concatenate([flat.search(query[None], 10)[0] for query in queries])
    middle = time.perf_counter()
    found = np.stack([index.search(query, 10, everything)[1] for query in queries])
    ours, theirs = time.perf_counter() - middle, middle - started
    return {
        "ours": round(_QUERIES / ours),
        "baseline": round(_QUERIES / theirs, 1),
        "ratio": round(theirs / ours, 1),
        # Synonyms can have equal vectors, so a hit is judged by its cosine and not by its row.
        "note": f"recall@10 {np.mean(found >= exact[:, -1:] - 1e-5):.3f}",
    }
