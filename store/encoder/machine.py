"""What this machine offers an encoder."""

import importlib.util
import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from metasense.store.errors import ResourceError, first_line

logger = logging.getLogger("metasense")
#: Room for the 1.4 GB of the largest bundled encoder, and for a batch.
_LEAST_FREE_BYTES = 3 * 10**9
_CGROUPS = Path("/sys/fs/cgroup")
#: The files that give a quota and its period: under cgroup v2, then under v1.
_QUOTA_FILES = (
    ("cpu.max",),
    ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"),
    ("cpu,cpuacct/cpu.cfs_quota_us", "cpu,cpuacct/cpu.cfs_period_us"),
)


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((_CGROUPS / n).read_text() for n in names).split())
            if quota > 0:
                return max(1, min(cores or 1, round(quota / period)))
    return cores or 1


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
