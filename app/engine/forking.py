"""Processes in place of threads, where the interpreter's lock would hold those back."""

import multiprocessing
import os
import sys
import threading

from metasense.app.engine.options import Options
from metasense.store.encoder.machine import choose_device


def may_fork(options: Options) -> bool:
    """Neither CUDA nor macOS's system libraries survive a fork."""
    return sys.platform == "linux" and choose_device(options.device) == "cpu"


def end_with_parent() -> None:
    """An orphan would keep hold of its parent's port or lock."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
