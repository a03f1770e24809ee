"""Every check that needs a GPU: the same work on the card and on the CPU, with its times."""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from metasense.store.arrays import unit
from metasense.store.format.storage import ENGLISH_MODELS, bundled_model, read_store
from metasense.store.io.raganato import Document
from metasense.trainer.benchmarks.merging import synthetic_sources
from metasense.trainer.data.corpus_encoder import CorpusEncoder
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.data.samples import corpus_sample
from metasense.trainer.evaluation.client import Client
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.merging.running import merge_once
from metasense.trainer.merging.task import Task, lazy_pip
from metasense.trainer.recipe import MethodSettings, TuningSettings
from metasense.trainer.sources.building import SenseFeatures
from metasense.trainer.tuning.loop import tune
from metasense.trainer.tuning.windows import Teacher, make_windows

Result = TypeVar("Result")
_SENSES, _WIDTH, _STEPS = 20_000, 256, 20


def _on_both(work: Callable[[str], Result], card: str) -> tuple[list[Result], dict[str, object]]:
    results, times = [], dict[str, object]()
    for name, device in (("the CPU", "cpu"), ("CUDA", card)):
        started = time.perf_counter()
        results.append(work(device))
        times[f"seconds on {name}"] = round(time.perf_counter() - started, 2)
    return results, times


def _tagging(
    client_of: Callable[[str], Client], documents: Sequence[Document], card: str
) -> dict[str, object]:
    clients = {device: client_of(device) for device in ("cpu", card)}
    for client in clients.values():
        client.disambiguate({"text": "The encoder loads."})

    def keys(device: str) -> dict[tuple[str, int], str | None]:
        return {
            (document.id, word["start"]): word["sense"] and word["sense"]["key"]
            for document in documents
            for word in clients[device].disambiguate({"text": document.text})
        }

    (on_cpu, on_card), times = _on_both(keys, card)
    alike = np.array([on_card.get(place) == key for place, key in on_cpu.items()])
    return times | {"% of senses alike": percent(alike)}


def _merged(device: str) -> np.ndarray:
    sources = synthetic_sources(_SENSES, _WIDTH)
    features, pip = SenseFeatures(sources, np.empty((_SENSES, 0))), lazy_pip(sources, {}, device)
    return merge_once(
        Task(features, None, MethodSettings(steps=_STEPS), pip, device=device)
    ).projection


def _tuning_step(documents: Sequence[Document], device: str) -> np.ndarray:
    """Return how a short run moves `fast`'s projection. Nothing is kept."""
    store = read_store(bundled_model("fast"))
    reader, settings = store.readers["fast"], TuningSettings(top_layers=2, teachers=("fast",))
    encoder = CorpusEncoder.of(reader, store.space.inventory, device)
    shard = [corpus_sample(document, 0, encoder.lexicon) for document in documents]
    windows = make_windows([shard], encoder, [Teacher(reader, encoder)], settings)
    with tempfile.TemporaryDirectory() as folder:
        senses = store.space.vectors[:][None]
        tuned = tune(encoder.cache, windows, senses, reader, settings, 0, device, Path(folder))
    return np.asarray(tuned.context_head.projection - reader.context_head.projection)


def bench_cuda(
    datasets: Datasets, client_of: Callable[[str, str], Client], card: str, models: Sequence[str]
) -> dict[str, Table]:
    documents = datasets.corpus("semeval2007").read()
    rows = {
        f"tagging with {name}": _tagging(partial(client_of, name), documents, card)
        for name in models or ENGLISH_MODELS
    }
    for name, work in (("merging", _merged), ("tuning", partial(_tuning_step, documents))):
        (on_cpu, on_card), times = _on_both(work, card)
        cosine = unit(on_cpu.ravel()) @ unit(on_card.ravel())
        rows[name] = times | {"cosine of the results": round(float(cosine), 4)}
    return {"CUDA beside the CPU": rows}
