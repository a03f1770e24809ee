"""What this machine offers an encoder."""

import importlib.util
import logging
import os
import shutil
from functools import cache

from metasense.store.errors import ResourceError, first_line

logger = logging.getLogger("metasense")
#: Room for the 1.4 GB of the largest bundled encoder, and for a batch.
_LEAST_FREE_BYTES = 3 * 10**9
_MOST_CORES = "LOKY_MAX_CPU_COUNT"
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's CPU quota."""
    from loky import cpu_count

    return int(cpu_count())


def keep_to_cores(count: int | None) -> None:
    """Limit our encoders, and the numerical libraries that have not been imported yet."""
    if count:
        os.environ |= dict.fromkeys([_MOST_CORES, *_THREAD_COUNTS], str(count))


def _cuda_fault() -> str | None:
    """Say why the card that torch sees cannot run an encoder, if it cannot."""
    import torch

    try:
        # A card that torch has no kernels for fails only when one is run.
        torch.ones(1, device="cuda").add(1).item()
        free = torch.cuda.mem_get_info()[0]
    except RuntimeError as error:
        return first_line(error)
    return f"only {free // 10**6} MB of its memory is free" if free < _LEAST_FREE_BYTES else None


def _sees_a_card() -> bool:
    """torch is not imported on a machine that has no NVIDIA driver."""
    if not (importlib.util.find_spec("torch") and shutil.which("nvidia-smi")):
        return False
    import torch

    return torch.cuda.is_available()


@cache
def choose_device(wanted: str) -> str:
    """Resolve "auto" to "cuda" or "cpu". The answer holds for the whole process."""
    if wanted == "cpu" or (wanted == "auto" and not _sees_a_card()):
        return "cpu"
    if not _sees_a_card():
        raise ResourceError(
            "No CUDA device can be used. Install the `train` extra on a machine with an NVIDIA "
            "driver, or pass --device cpu."
        )
    if (fault := _cuda_fault()) is None:
        return "cuda"
    if wanted == "cuda":
        raise ResourceError(
            f"The GPU cannot be used ({fault}). Free its memory or install a torch that is built "
            "for it, or pass --device cpu."
        )
    logger.warning("The GPU cannot be used (%s), so the CPU is.", fault)
    return "cpu"
