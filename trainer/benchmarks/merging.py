"""NPMS at the paper's size, on synthetic values. It needs no data and no network."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from metasense.store.arrays import unit
from metasense.trainer.benchmarks.service import peak_megabytes
from metasense.trainer.evaluation.tables import Table
from metasense.trainer.merging.linear import padded_identities
from metasense.trainer.merging.pip_loss import PipLoss
from metasense.trainer.merging.running import merge_once
from metasense.trainer.merging.task import Task, lazy_pip
from metasense.trainer.recipe import MethodSettings
from metasense.trainer.sources.building import SenseFeatures
from metasense.trainer.sources.source import Source

SENSES, NOUNS, WIDTH = 206_941, 146_312, 2048
_STEPS = 30
_BLOCK = 10_000


def synthetic_sources(senses: int, width: int) -> list[Source]:
    """Three sources, of which the last has only as many senses as there are nouns."""
    random, sources = np.random.default_rng(0), []
    for name, count in (("a", senses), ("b", senses), ("nouns", senses * NOUNS // SENSES)):
        vectors = np.empty((count, width), np.float16)
        for first in range(0, count, _BLOCK):
            block = vectors[first : first + _BLOCK]
            block[:] = unit(random.random(block.shape, np.float32) - 0.45)
        sources.append(Source.of_rows(name, np.arange(count), vectors, senses))
    return sources


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - started


def _authors_block(sources: Sequence[Source], rows: np.ndarray, projection: torch.Tensor) -> None:
    """One block of the authors' step: PIP matrices of senses that all the sources share."""
    vectors = [torch.from_numpy(source.rows(rows)).to(projection) for source in sources]
    meta = torch.cat(vectors, dim=1) @ projection / len(sources)
    merged = meta @ meta.T
    torch.stack([torch.linalg.norm(x @ x.T - merged) for x in vectors]).sum().backward()


def bench_merging(device: str, senses: int = SENSES, width: int = WIDTH) -> dict[str, Table]:
    sources = synthetic_sources(senses, width)
    features, pip = SenseFeatures(sources, np.empty((senses, 0))), lazy_pip(sources, {}, device)
    task = Task(features, None, MethodSettings(steps=_STEPS), pip, device=device)
    one_pass, steps = _seconds(pip), _seconds(lambda: merge_once(task))
    peak = peak_megabytes()
    projection = torch.tensor(padded_identities(sources), device=device, requires_grad=True)
    ours = _seconds(lambda: pip()(projection).backward())
    tenth = PipLoss([source.only(np.arange(0, senses, 10)) for source in sources], {}, device)
    fewer = _seconds(lambda: tenth(projection).backward())
    shared = np.flatnonzero(sources[-1].index >= 0)
    block = _seconds(lambda: _authors_block(sources, shared[:_BLOCK], projection))
    blocks = max(1, len(shared) // _BLOCK)
    figures = {
        "seconds for the one pass over the sources": one_pass,
        f"seconds for {_STEPS} steps after it": steps,
        "peak MB": peak,
        "seconds for a step": ours,
        "seconds for a step with a tenth of the senses": fewer,
        f"seconds for one of the {blocks} blocks of the authors' step": block,
        f"our step's speed against {blocks} such blocks": blocks * block / ours,
    }
    title = f"Three synthetic sources, {senses:,} x {width} ({device})"
    return {
        title: {name: {"measured": value and round(value, 1)} for name, value in figures.items()}
    }
