"""Keeps Ctrl-C working during a call into the engine."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from . import _engine
from ._memory import with_room

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_SMALL_SIDE = 256
_SMALL_SIDE_ON_GPU = 8192


class _Worker:
    """One thread for all calls, because each thread that calls the engine gets a team of its own."""

    def __init__(self) -> None:
        self.renew()
        os.register_at_fork(after_in_child=self.renew)

    def renew(self) -> None:
        self.executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="spamm")


_worker = _Worker()
_by_signals = _engine.Stop(by_signals=True)
_only_with_python = _engine.Stop()


def interruptibly(function: Callable[[*_Arguments, _engine.Stop], _Result], *arguments: *_Arguments) -> _Result:
    """Calls a function of the engine, and stops it if a signal handler raises an exception meanwhile.

    Python runs those handlers on the main thread, and only between its own instructions. So that thread hands the call
    over and waits. Other threads have no handlers to run, and nor has the main one once Python is shutting down.
    """
    stop = _engine.Stop()
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():
        return with_room(function, *arguments, stop)
    settings = _engine.ThreadSettings()

    def in_its_place() -> _Result:
        settings.adopt()
        return function(*arguments, stop)

    try:
        return with_room(lambda: _worker.executor.submit(in_its_place).result())
    finally:
        stop.request()


def on_this_thread(function: Callable[[*_Arguments, _engine.Stop], _Result], *arguments: *_Arguments) -> _Result:
    """As `interruptibly`, for work on a GPU. Handing it over would take longer than a small product.

    On the main thread, the engine runs the signal handlers itself, while it waits for the GPU.
    """
    is_main = threading.get_ident() == threading.main_thread().ident
    return with_room(function, *arguments, _by_signals if is_main else _only_with_python)


def sized(
    shape: tuple[int, ...],
    function: Callable[[*_Arguments, _engine.Stop], _Result],
    *arguments: *_Arguments,
    on_gpu: bool = False,
) -> _Result:
    """Whichever of the two suits work on matrices of this shape. That on a small one is over before anyone can wait."""
    is_small = max(shape) <= (_SMALL_SIDE_ON_GPU if on_gpu else _SMALL_SIDE)
    return (on_this_thread if is_small else interruptibly)(function, *arguments)
