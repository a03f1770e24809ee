"""The tuning run: a start by least squares, then gradient steps that survive a kill."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from metasense.store.encoder.encoder import Encoder, config_of
from metasense.store.encoder.own_weights import OwnWeights
from metasense.store.encoder.spec import EncoderSpec
from metasense.store.errors import ResourceError
from metasense.store.io.files import read_cached, write_cached
from metasense.store.pipeline.encode import Contexts, averaging
from metasense.store.pipeline.heads import ContextHead, Standardiser
from metasense.store.pipeline.reader import Reader
from metasense.trainer.data.corpus_encoder import fit_standardiser
from metasense.trainer.data.encoding_cache import CachedEncoder
from metasense.trainer.data.parsing import has_bfloat16
from metasense.trainer.merging.optimisation import Checkpoint
from metasense.trainer.recipe import TuningSettings
from metasense.trainer.tuning.layers import TopLayers
from metasense.trainer.tuning.student import Batch, Student
from metasense.trainer.tuning.windows import TrainingWindow

_BATCHES_FOR_THE_START = 50
_RIDGE = 1.0
_WARM_UP = 0.06
_HEAD_LEARNING_RATE = 3e-4
_STEPS_BETWEEN_CHECKPOINTS = 100


@dataclass(frozen=True)
class Tuned:
    encoder: EncoderSpec
    standardiser: Standardiser
    #: With the teacher's prior, and not yet calibrated.
    context_head: ContextHead

    def save(self, path: Path) -> None:
        own = {f"own/{name}": array for name, array in self.encoder.own.arrays.items()}
        arrays: dict[str, Any] = own | asdict(self.standardiser) | asdict(self.context_head)
        np.savez(file := io.BytesIO(), **arrays)
        write_cached(path, file.getbuffer())

    @classmethod
    def read(cls, path: Path, untuned: EncoderSpec) -> "Tuned | None":
        """Return None if the file is missing or damaged."""
        if (content := read_cached(path)) is None:
            return None
        arrays = dict(np.load(io.BytesIO(content)))
        own = {name[4:]: arrays.pop(name) for name in list(arrays) if name.startswith("own/")}
        standardiser = Standardiser(arrays.pop("mean"), arrays.pop("deviation"))
        head = ContextHead(
            *(arrays[name] for name in ("projection", "temperature", "cue_weights", "prior"))
        )
        return cls(replace(untuned, own=OwnWeights(own)), standardiser, head)


def _batches(
    windows: Sequence[TrainingWindow], pieces: int, *seed: int
) -> list[list[TrainingWindow]]:
    """Windows of a like length go together, so that little is padding."""
    random = np.random.default_rng(seed)
    lengths = np.array([len(window.ids) for window in windows])
    batches: list[list[TrainingWindow]] = [[]]
    for at in np.lexsort((random.random(len(lengths)), lengths)).tolist():
        if batches[-1] and (len(batches[-1]) + 1) * (lengths[at] + 2) > pieces:
            batches.append([])
        batches[-1].append(windows[at])
    return [batches[at] for at in random.permutation(len(batches))]


def _kept_states(windows: Sequence[TrainingWindow]) -> list[np.ndarray]:
    return [window.states for window in windows if window.states is not None]


def _start(
    cache: CachedEncoder, batches: Sequence[Sequence[TrainingWindow]], teacher: ContextHead
) -> tuple[Standardiser, ContextHead]:
    """Map the untuned encoder's vectors onto the teachers' queries by ridge regression."""

    def read(batch: Sequence[TrainingWindow]) -> Contexts:
        parts = []
        encoded = _kept_states(batch) or cache.encode([one.ids for one in batch])
        for one, states in zip(batch, encoded, strict=True):
            ranges = one.word_ranges, one.sentence_ranges
            parts.append(Contexts(*(averaging(r, len(states)) @ states[:, 0] for r in ranges)))
        return Contexts.join(parts)

    contexts = Contexts.join(list(cache.map(read, batches, "Fitting the first projection")))
    standardiser = fit_standardiser(contexts)
    contexts = standardiser(contexts)
    inputs = np.concatenate([contexts.word, contexts.sentence], axis=1)
    wanted = np.concatenate([one.teacher_queries for batch in batches for one in batch])
    # Sentences are far fewer than words, so their half needs the firmer hand.
    penalty = np.diag(np.repeat([_RIDGE, 10 * _RIDGE], contexts.word.shape[1]))
    projection = np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ wanted.astype(np.float32))
    return standardiser, replace(teacher, projection=projection.astype(np.float32))


def _layer_range(spec: EncoderSpec, settings: TuningSettings) -> tuple[int, int]:
    last = spec.layers[0] % (config_of(spec)["num_hidden_layers"] + 1)
    if len(spec.layers) > 1 or settings.top_layers > last:
        raise ResourceError(
            "A tuned reader reads one layer, and tunes at most those up to it. "
            "Change encoder.layers or tuning.top_layers."
        )
    return last - settings.top_layers, last


def _prepared(
    frozen: Encoder, batches: Sequence[Sequence[TrainingWindow]], device: str
) -> Iterator[Batch]:
    """The next batch passes the frozen layers while this one is trained on."""

    def prepare(windows: Sequence[TrainingWindow]) -> Batch:
        if kept := _kept_states(windows):
            return Batch.of(windows, kept, 0, device)
        states = frozen.encode_wrapped([window.ids for window in windows])
        return Batch.of(windows, states, len(frozen.cutter.opening), device)

    with ThreadPoolExecutor(1) as pool:
        futures = (pool.submit(prepare, windows) for windows in batches)
        for current, _ in pairwise(chain(futures, [None])):
            if current:
                yield current.result()


def tune(
    untuned: CachedEncoder,
    windows: Sequence[TrainingWindow],
    senses: np.ndarray,
    reader: Reader,
    settings: TuningSettings,
    seed: int,
    device: str,
    checkpoints: Path,
) -> Tuned:
    """`senses` has each fold's sense vectors. `reader` gives the prior and the temperature."""
    spec = untuned.encoder.spec
    first, last = _layer_range(spec, settings)
    epochs = [
        _batches(windows, settings.pieces_in_a_batch, seed, epoch)
        for epoch in range(int(np.ceil(settings.epochs)))
    ]
    steps = max(1, round(settings.epochs * len(epochs[0])))
    batches = [batch for epoch in epochs for batch in epoch][:steps]
    standardiser, start = reader.standardiser, reader.context_head
    if reader.encoder != spec:
        standardiser, start = _start(untuned, epochs[0][:_BATCHES_FOR_THE_START], start)

    torch.manual_seed(seed)
    half = has_bfloat16(device)
    layers = TopLayers(spec, first, last, settings.rank, torch.bfloat16 if half else torch.float32)
    student = Student(layers, standardiser, start, senses, settings).to(device).train()
    tuned = [parameter for parameter in layers.parameters() if parameter.requires_grad]
    small = [student.log_temperature, *student.class_head.parameters()]
    optimiser = torch.optim.AdamW(
        [
            {"params": tuned, "lr": settings.learning_rate},
            {"params": [student.projection], "lr": _HEAD_LEARNING_RATE},
            {"params": small, "lr": 10 * _HEAD_LEARNING_RATE, "weight_decay": 0},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps, 1)
    )
    checkpoint = Checkpoint(checkpoints, "tuning", student, optimiser, schedule)
    done = checkpoint.restore()

    # The frozen layers run as they will be served, which on a CPU is also the quickest way.
    frozen = Encoder(replace(spec, layers=(first,)), device=device)
    bar = tqdm(
        _prepared(frozen, batches[done:], device), "Tuning", steps, initial=done, mininterval=10
    )
    for step, batch in enumerate(bar, done + 1):
        torch.manual_seed(seed + step)
        loss = student(batch, half)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        bar.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
        if step % _STEPS_BETWEEN_CHECKPOINTS == 0 or step == steps:
            checkpoint.save(step)
    return Tuned(replace(spec, own=layers.own_weights()), standardiser, student.context_head())
