"""Start a reader's encoder, having checked that it gives the vectors of training."""

import logging
from dataclasses import replace

import numpy as np

from metasense.app.engine.options import Options
from metasense.app.engine.scheduler import Scheduler
from metasense.store.encoder.encoder import Encoder
from metasense.store.encoder.hub import UnreachableError
from metasense.store.encoder.machine import choose_device
from metasense.store.encoder.spec import Runtime
from metasense.store.errors import ResourceError, StoreError
from metasense.store.pipeline.reader import Reader, probe

logger = logging.getLogger("metasense")
#: Sound int8 and float32 agree far better than this; overflowing int8 or other weights do not.
_LEAST_AGREEMENT = 0.9


def _fits(encoder: Encoder, reader: Reader) -> bool:
    if encoder.width != reader.reference.shape[1]:
        return False
    found = probe(encoder, reader.reading, reader.standardiser)
    return bool(np.einsum("ij,ij->i", found, reader.reference).min() >= _LEAST_AGREEMENT)


def start_encoder(
    reader: Reader, options: Options, threads: int, running: Scheduler | None, *, offer_fast: bool
) -> Scheduler:
    """`running` is kept in place of a second encoder if it fits the reader."""
    spec = reader.encoder
    if options.encoder:
        spec = replace(spec, name=options.encoder, revision=None)
    if running and running.encoder.spec == spec and _fits(running.encoder, reader):
        return running
    try:
        encoder = Encoder(spec, precision=options.precision, device=choose_device(options.device))
    except UnreachableError as error:
        if not offer_fast:
            raise
        raise ResourceError(f"{error} Or choose --model fast, which needs no download.") from error
    if _fits(encoder, reader):
        return Scheduler(encoder, threads)
    if encoder.runtime is Runtime.ONNX_INT8:
        del encoder
        encoder = Encoder(spec, precision="float32")
        if _fits(encoder, reader):
            logger.warning("int8 gives wrong vectors on this CPU, so float32 is used: slower.")
            return Scheduler(encoder, threads)
    raise StoreError(
        f"The store {options.store} does not fit the encoder {spec.name}: the vectors differ "
        f"from those of training. Use the weights of {reader.encoder.name} that made it."
    )
