"""Memory that is only kept for later must not make a call fail."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from . import _engine
from ._libraries import imported_libraries

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


def release_memory() -> None:
    """Frees the memory that the engine keeps on GPUs for later calls, which is at most 1/16 of each."""
    _engine.release_memory()


def with_room(function: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
    """Calls the function. If memory is short, and the engine, PyTorch or CuPy can give some back, calls it again."""
    try:
        return function(*arguments)
    except MemoryError:
        released = [_engine.release_memory(), *(library.release_cache() for library in imported_libraries())]
        if not any(released):
            raise
    return function(*arguments)
