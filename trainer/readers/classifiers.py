"""Fit the small classifiers that a store holds."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from metasense.store.pipeline.heads import Classifier

_BATCH = 256
_LEAST_STEPS = 300


def _array(tensor: torch.Tensor) -> np.ndarray:
    return np.ascontiguousarray(tensor.detach().cpu().numpy(), np.float32)


def fit_network(
    features: np.ndarray, labels: np.ndarray, classes: int, hidden: int, seed: int
) -> Classifier:
    """For features that are unit vectors, or of a like size."""
    torch.manual_seed(seed)
    width, gain = features.shape[1], 8.0
    direct, inner = nn.Linear(width, classes), nn.Linear(width, hidden)
    output = nn.Linear(hidden, classes, bias=False)
    optimiser = torch.optim.AdamW(
        nn.ModuleList([direct, inner, output]).parameters(), weight_decay=0.1
    )
    steps = max(_LEAST_STEPS, 3 * len(labels) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.003, total_steps=steps)
    for batch in np.random.default_rng(seed).integers(len(labels), size=(steps, _BATCH)):
        inputs = gain * torch.from_numpy(features[batch]).float()
        logits = direct(inputs) + output(functional.dropout(inner(inputs).relu(), 0.2))
        optimiser.zero_grad()
        functional.cross_entropy(logits, torch.from_numpy(labels[batch]).long()).backward()
        optimiser.step()
        schedule.step()
    return Classifier(
        _array(gain * direct.weight.T),
        _array(direct.bias),
        _array(gain * inner.weight.T),
        _array(inner.bias),
        _array(output.weight.T),
    )


def fit_logistic(features: np.ndarray, labels: np.ndarray, penalty: float = 0.003) -> Classifier:
    """Logistic regression by Newton's method. A constant feature gets no weight."""
    mean, deviation = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-3)
    design = np.column_stack([(features - mean) / deviation, np.ones(len(features))])
    weights = np.zeros(design.shape[1])
    for _ in range(25):
        predicted = (1 + np.tanh(design @ weights / 2)) / 2
        gradient = design.T @ (predicted - labels) / len(labels) + penalty * weights
        curvature = (design.T * (predicted * (1 - predicted))) @ design / len(labels)
        weights -= np.linalg.solve(curvature + penalty * np.eye(len(weights)), gradient)
    direct = weights[:-1] / deviation
    empty = np.empty(0, np.float32)
    return Classifier(
        direct[:, None].astype(np.float32),
        np.array([weights[-1] - mean @ direct], np.float32),
        empty.reshape(len(direct), 0),
        empty,
        empty.reshape(0, 1),
    )
