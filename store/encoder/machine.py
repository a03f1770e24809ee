"""What this machine offers an encoder."""

import importlib.util
import os
import shutil
from contextlib import suppress
from pathlib import Path

from metasense.store.errors import ResourceError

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


def choose_device(wanted: str) -> str:
    """Resolve "auto" without importing torch on a machine that has no NVIDIA driver."""
    if wanted == "cpu":
        return wanted
    usable = False
    if importlib.util.find_spec("torch") and shutil.which("nvidia-smi"):
        import torch

        usable = torch.cuda.is_available()
    if wanted == "cuda" and not usable:
        raise ResourceError(
            "No CUDA device can be used. Install the `train` extra on a machine with an NVIDIA "
            "driver, or pass --device cpu."
        )
    return "cuda" if usable else "cpu"
