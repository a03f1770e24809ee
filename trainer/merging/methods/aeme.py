"""AEME: a linear autoencoder for each source. Each source is rebuilt from the codes' average."""

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from metasense.trainer.merging.linear import as_merger
from metasense.trainer.merging.task import Merger, Task
from metasense.trainer.sources.source import side_by_side

PROJECTS = True
_LEAST_STEPS = 200


def merge(task: Task) -> Merger:
    sources, settings = task.features.sources, task.settings
    random = np.random.default_rng(task.seed)
    present = np.stack([source.index >= 0 for source in sources], axis=1)
    senses, widths = np.flatnonzero(present.any(axis=1)), [source.width for source in sources]
    start = random.standard_normal((sum(widths), task.width), np.float32) / sum(widths) ** 0.5
    encoders, decoders = (torch.tensor(start, device=task.device, requires_grad=True) for _ in "ed")
    optimiser = torch.optim.Adam([encoders, decoders], settings.learning_rate)
    steps = settings.steps or max(
        _LEAST_STEPS, settings.epochs * len(senses) // settings.batch_size
    )
    for _ in tqdm(range(steps), "Training AEME", mininterval=1):
        rows = random.choice(senses, min(settings.batch_size, len(senses)), replace=False)
        vectors = torch.from_numpy(side_by_side(sources, rows)).to(task.device)
        known = torch.from_numpy(np.repeat(present[rows], widths, axis=1)).to(task.device)
        rebuilt = functional.normalize(vectors @ encoders) @ decoders.T
        optimiser.zero_grad()
        ((rebuilt - vectors) * known).square().sum(dim=1).mean().backward()
        optimiser.step()
    return as_merger(task, encoders.detach().cpu().numpy())
