"""What this machine offers an encoder."""

import importlib.util
import os
import shutil
from pathlib import Path

from metasense.store.errors import ResourceError


def usable_cores() -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores or 1, round(int(quota) / int(period))))
    except (OSError, ValueError):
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
