"""Lets `multiprocessing` work in the sandbox. Python runs this file when it starts.

Python keeps its locks and its shared memory in /dev/shm. All bots would share that folder, so it
is closed, and this file puts them in the bot's own TMPDIR instead.
"""

import ctypes
import importlib
import mmap
import multiprocessing.context
import multiprocessing.heap
import os
from typing import Any

NATIVE: Any = importlib.import_module("_multiprocessing")
NATIVE_LOCK = NATIVE.SemLock
SEMAPHORE_BYTES = 64


def path_of(name: str) -> str:
    return os.path.join(os.environ["TMPDIR"], name.lstrip("/"))


class FileSemLock:
    """Python's own lock, on a semaphore that lies in a mapped file."""

    SEM_VALUE_MAX: int = NATIVE_LOCK.SEM_VALUE_MAX
    name: "str | None"

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        with open(path_of(name), "xb") as file:
            file.write(bytes(SEMAPHORE_BYTES))
        self._attach(kind, maxvalue, name)
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(self._native.handle), 1, value)
        if unlink:
            os.unlink(path_of(name))
            self.name = None

    def _attach(self, kind: int, maxvalue: int, name: str) -> None:
        with open(path_of(name), "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), SEMAPHORE_BYTES)
        address = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        self._native = NATIVE_LOCK._rebuild(address, kind, maxvalue, None)
        self.name = name

    @classmethod
    def _rebuild(cls, _handle: int, kind: int, maxvalue: int, name: str) -> "FileSemLock":
        lock = cls.__new__(cls)
        lock._attach(kind, maxvalue, name)
        return lock

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)


def use_files() -> None:
    heap: Any = multiprocessing.heap
    context: Any = multiprocessing.context
    NATIVE.SemLock = FileSemLock
    NATIVE.sem_unlink = lambda name: os.unlink(path_of(name))
    heap.Arena._dir_candidates = []
    # The fork server, which is the default from Python 3.14 on, would listen on a socket.
    context._default_context._default_context = multiprocessing.get_context("fork")


use_files()
