"""The service beside its baselines, on the same sentences of ALL in one run."""

import json
import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from metasense.store.encoder.machine import usable_cores
from metasense.store.io.raganato import Document
from metasense.store.senses.inventory import parse_pos
from metasense.store.senses.wordnet import read_wordnet
from metasense.trainer.benchmarks.baselines import bert_seconds, nltk_lesk
from metasense.trainer.benchmarks.search import neighbour_speed
from metasense.trainer.benchmarks.service import Service, running_service
from metasense.trainer.data.datasets import Datasets
from metasense.trainer.evaluation.measures import percent
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.evaluation.wsd import GIVEN, request_body

Result = TypeVar("Result")
#: One pass for each candidate is so slow that only every so-manyth target is timed.
_CROSS_ENCODER_STRIDE = 15
_LONG_TEXT = 100_000


def _apart(work: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Run in a fresh process, since torch and FAISS cannot share one everywhere."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments, **options).result()


def _beside(ours: float, baseline: float, note: str = "") -> dict[str, object]:
    figures = {"ours": ours, "baseline": baseline, "ratio": ours / baseline}
    return {name: round(value, 1) for name, value in figures.items()} | {"note": note}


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


def _one_service(service: Service, sentences: Sequence[Document], long_text: str) -> Table:
    figures: dict[str, object] = {
        "seconds to ready": round(service.seconds_to_ready, 1),
        "peak MB when ready": service.peak_megabytes(),
    }
    replies, _ = service.tag_all([{"text": sentence.text} for sentence in sentences], 1)
    seconds = np.array([reply.seconds for reply in replies])
    figures["median ms for a sentence, one client"] = round(1000 * float(np.median(seconds)), 1)
    inside = sum(reply.encoder_seconds for reply in replies) / seconds.sum()
    figures["% of that time outside the encoder"] = round(100 * (1 - inside), 1)
    for size in (_LONG_TEXT // 10, _LONG_TEXT):
        reply = service.ask("/disambiguate", {"text": long_text[:size]})
        figures[f"seconds for {size:,} characters"] = round(reply.seconds, 2)
        figures[f"peak MB after {size:,} characters"] = service.peak_megabytes()
    return {name: {"measured": value} for name, value in figures.items()}


def bench_serving(
    datasets: Datasets, store: Path, wordnet: Path, device: str, flags: Sequence[str], count: int
) -> dict[str, Table]:
    every = [
        s for document in datasets.corpus("ALL").read() for s in document.sentences() if s.tagged
    ]
    shuffled = [every[at] for at in np.random.default_rng(0).permutation(len(every)).tolist()]
    sentences, clients = shuffled[:count], 2 * usable_cores()
    with running_service(flags) as service:
        alone = _one_service(service, sentences, " ".join(sentence.text for sentence in shuffled))
        _, raw_seconds = service.tag_all([{"text": s.text} for s in sentences], clients)
        replies, seconds = service.tag_all([request_body(s, GIVEN) for s in sentences], clients)
    tokens = [token for sentence in sentences for token in sentence.tagged]
    words = [word for reply in replies for word in json.loads(reply.body)["words"]]
    right = [
        bool(w["sense"]) and w["sense"]["key"] in t.keys for w, t in zip(words, tokens, strict=True)
    ]
    large = _apart(bert_seconds, [[s.text] for s in sentences], device, large=True)
    calls = _calls_for_each_candidate(sentences, wordnet)
    cross_encoder = _apart(bert_seconds, calls, device, large=False)
    rates = {
        "raw sentences, against bert-large's encoder alone": _beside(
            len(sentences) / raw_seconds, len(sentences) / large
        ),
        "targets, against a bert-base pass for each candidate": _beside(
            len(tokens) / seconds, len(calls) / cross_encoder
        ),
        "neighbour searches, against a flat FAISS scan": _apart(neighbour_speed, store),
    }
    if lesk := nltk_lesk(sentences, wordnet):
        note = f"F1 {percent(np.array(right))} against {percent(lesk[0])}"
        rates["targets, against NLTK's Lesk"] = _beside(
            len(tokens) / seconds, len(tokens) / lesk[1], note
        )
    return {f"Each second, on {usable_cores()} cores ({device})": rates, "The service": alone}
