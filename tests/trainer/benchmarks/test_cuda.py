"""`metasense bench --suite cuda`, with the CPU standing in for the card."""

import pytest

from metasense.app.cli.local_client import LocalClient
from metasense.trainer.benchmarks import cuda
from metasense.trainer.data.datasets import Datasets


def test_each_check_compares_two_runs(world, fast, monkeypatch):
    monkeypatch.setattr(cuda, "_SENSES", 500)
    datasets = Datasets(world.places.data)
    (rows,) = cuda.bench_cuda(datasets, lambda *_: LocalClient(fast), "cpu", ["fast"]).values()
    assert rows["tagging with fast"]["% of senses alike"] == 100
    for name in ("merging", "tuning"):
        assert rows[name]["cosine of the results"] == pytest.approx(1, abs=1e-3)
        assert rows[name]["seconds on CUDA"] > 0
