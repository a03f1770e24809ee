"""The service beside its baselines, on the same sentences of ALL in one run."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from metasense.store.encoder.machine import usable_cores
from metasense.store.format.storage import ENGLISH_MODELS
from metasense.store.io.raganato import Document
from metasense.store.senses.inventory import parse_pos
from metasense.store.senses.wordnet import read_wordnet
from metasense.trainer.benchmarks.baselines import bert_seconds, nltk_lesk, pywsd_lesk
from metasense.trainer.benchmarks.models import (
    F1,
    RAW_RATE,
    TARGET_RATE,
    measure_model,
    measure_scaling,
)
from metasense.trainer.benchmarks.search import neighbour_speed
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table

Result = TypeVar("Result")
#: One pass for each candidate is so slow that only every so-manyth target is timed.
_CROSS_ENCODER_STRIDE = 15


def _apart(work: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Run in a fresh process, since torch and FAISS cannot share one everywhere."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments, **options).result()


def _calls_for_each_candidate(sentences: Sequence[Document], path: Path) -> list[list[str]]:
    wordnet = read_wordnet(path)
    definitions = [wordnet.synsets[at].definition for at in wordnet.synset_of_row]
    targets = [(sentence, token) for sentence in sentences for token in sentence.tagged]
    return [
        [
            f"{sentence.text} {token.lemma}: {definitions[row]}"
            for row in wordnet.inventory.senses(token.lemma, parse_pos(token.tag))
        ]
        for sentence, token in targets[::_CROSS_ENCODER_STRIDE]
    ]


def _baselines(
    sentences: Sequence[Document], wordnet: Path, device: str, pywsd: Path | None
) -> dict[str, dict[str, object]]:
    targets = sum(len(sentence.tagged) for sentence in sentences)
    large = _apart(bert_seconds, [[s.text] for s in sentences], device, large=True)
    calls = _calls_for_each_candidate(sentences, wordnet)
    cross_encoder = _apart(bert_seconds, calls, device, large=False)
    rows: dict[str, dict[str, object]] = {
        "the paper's bert-large, its encoder alone": {RAW_RATE: round(len(sentences) / large, 1)},
        "a bert-base pass for each candidate": {TARGET_RATE: round(len(calls) / cross_encoder, 1)},
    }
    lesks = {"NLTK's Lesk": nltk_lesk(sentences, wordnet)}
    lesks["pywsd's simple Lesk"] = pywsd_lesk(sentences, pywsd) if pywsd else None
    for name, result in lesks.items():
        if result:
            rows[name] = {TARGET_RATE: round(targets / result[1], 1), F1: percent(result[0])}
    return rows


def bench_serving(
    datasets: Datasets,
    store: Path,
    wordnet: Path,
    device: str,
    flags: Sequence[str],
    count: int,
    pywsd: Path | None,
) -> dict[str, Table]:
    """Of the model or the store that `flags` name; or else of each bundled English model."""
    every = [
        s for document in datasets.corpus("ALL").read() for s in document.sentences() if s.tagged
    ]
    shuffled = [every[at] for at in np.random.default_rng(0).permutation(len(every)).tolist()]
    sentences, long_text = shuffled[:count], " ".join(sentence.text for sentence in shuffled)
    choices = {store.stem: list(flags)}
    if not any(flag.startswith(("--store", "--model")) for flag in flags):
        choices = {name: [*flags, f"--model={name}"] for name in ENGLISH_MODELS}
    models = {
        name: measure_model(own, sentences, long_text)
        | (measure_scaling(own, sentences) if device == "cpu" else {})
        for name, own in choices.items()
    }
    measures = dict.fromkeys(measure for figures in models.values() for measure in figures)
    return {
        f"The service, on {usable_cores()} cores ({device})": {
            measure: {name: figures.get(measure) for name, figures in models.items()}
            for measure in measures
        },
        "Baselines": _baselines(sentences, wordnet, device, pywsd),
        "Each second": {
            "neighbour searches, against a flat FAISS scan": _apart(neighbour_speed, store)
        },
    }
