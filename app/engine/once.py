"""A heavy part that is made when it is first needed."""

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Part = TypeVar("Part")


class Once(Generic[Part]):
    def __init__(self, make: Callable[[], Part]) -> None:
        self._make = make
        # One for each process: a fork copies a held lock, but not the thread that would free it.
        self._locks: dict[int, threading.Lock] = {}
        self._made: list[Part] = []

    def __call__(self) -> Part:
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            if not self._made:
                self._made.append(self._make())
            return self._made[0]
