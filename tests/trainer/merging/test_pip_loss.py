import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from metasense.store.arrays import unit
from metasense.trainer.merging.pip_loss import PipLoss
from metasense.trainer.sources.source import Source

SENSES = 40


def random_sources(seed, shapes):
    random = np.random.default_rng(seed)
    sources = []
    for number, (width, count) in enumerate(shapes):
        rows = random.choice(SENSES, count, replace=False)
        vectors = unit(random.standard_normal((count, width)))
        sources.append(Source.of_rows(str(number), rows, vectors, SENSES))
    return sources


def direct_loss(sources, weights, projection):
    """The paper's formula, with its senses-by-senses matrices."""
    blocks = projection.split([source.width for source in sources])
    rows = [torch.from_numpy(source.rows(np.arange(SENSES))) for source in sources]
    present = [torch.from_numpy(source.index >= 0) for source in sources]
    total = sum(x @ p for x, p in zip(rows, blocks, strict=True))
    meta = total / torch.stack(present).sum(dim=0).clamp(min=1)[:, None]
    return sum(
        weights[source.name] * (x[has] @ x[has].T - meta[has] @ meta[has].T).square().sum()
        for source, x, has in zip(sources, rows, present, strict=True)
    )


@given(
    st.integers(0, 99),
    st.lists(
        st.tuples(st.integers(1, 9), st.sampled_from([1, 15, 30, SENSES])), min_size=1, max_size=4
    ),
    st.integers(1, 12),
)
def test_the_closed_form_and_its_gradient_equal_the_direct_formulas(seed, shapes, width):
    sources = random_sources(seed, shapes)
    weights = {"0": 1.0, "1": 0.3, "2": 0.0, "3": 2.0}
    start = np.random.default_rng(seed).standard_normal((sum(s.width for s in sources), width))
    projection = torch.tensor(start, requires_grad=True)
    closed, direct = (
        PipLoss(sources, weights)(projection),
        direct_loss(sources, weights, projection),
    )
    torch.testing.assert_close(closed, direct, rtol=1e-9, atol=1e-9)
    gradients = [torch.autograd.grad(loss, projection)[0] for loss in (closed, direct)]
    torch.testing.assert_close(*gradients, rtol=1e-9, atol=1e-9)


def test_the_loss_of_a_perfect_float32_projection_is_nil():
    loss = PipLoss(random_sources(0, [(8, SENSES)]), {})(torch.eye(8))
    assert abs(loss.item()) < 1e-9


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_gives_the_cpus_loss_and_gradient():
    sources, results = random_sources(0, [(8, SENSES), (5, 15)]), []
    for device in ("cpu", "cuda"):
        projection = torch.eye(13, 6, device=device, requires_grad=True)
        loss = PipLoss(sources, {}, device)(projection)
        results.append((loss.cpu(), torch.autograd.grad(loss, projection)[0].cpu()))
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)
