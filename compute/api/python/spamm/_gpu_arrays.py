"""Between the engine and the arrays of PyTorch and CuPy. On a GPU, the engine reads and writes them where they lie."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._interrupts import on_this_thread
from ._libraries import Library, library_of
from ._memory import with_room
from ._options import real_of

can_run_on = functools.cache(_engine.can_run_on)


def gpu_of(matrix: object) -> int | None:
    """The number of the GPU that holds a dense array, if the engine can run there."""
    library = library_of(matrix)
    gpu = library.gpu_of(matrix) if library else None
    return gpu if gpu is not None and can_run_on(gpu) else None


def borrowed(matrix: Any, name: str) -> _engine.Matrix:
    """For an array that has a `gpu_of`. Waits for the work that is queued on its library's current stream."""
    library = _known_library(matrix)
    if library.is_complex(matrix):
        raise ValueError(f"{name} must hold real numbers, but its type is {matrix.dtype}")
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, but its shape is {tuple(matrix.shape)}")
    array = matrix if library.is_readable(matrix) else library.readable_copy(matrix)
    view = library.view_of(array, library.stream_on(library.gpu_of(array)))
    return on_this_thread(_engine.borrow_on_gpu, name, view, array)


def filled(library: Library, gpu: int, matrix: _engine.Matrix) -> Any:
    """A copy of a matrix on that GPU, written in the order of the library's current stream."""
    array = with_room(library.empty, matrix.shape, real_of(matrix), gpu)
    _engine.fill_on_gpu(matrix, library.view_of(array, library.stream_on(gpu)))
    return array


def filled_like(model: object, matrix: _engine.Matrix) -> Any:
    library = _known_library(model)
    return filled(library, library.gpu_of(model), matrix)


def quick_product(
    a: Any, b: Any, threshold: float, drop: float, tile: int, precision: str | None, named_gpu: int | None
) -> tuple[Any, list[str]] | None:
    """The product of two arrays on one GPU, with its warnings. None for all that needs the general call."""
    library = library_of(a)
    if not (library and (gpu := library.gpu_of(a)) is not None and can_run_on(gpu) and library.is_readable(a)):
        return None
    if named_gpu not in (None, gpu):
        return None
    if b is not a and not (library_of(b) is library and library.gpu_of(b) == gpu and library.is_readable(b)):
        return None
    stream = library.stream_on(gpu)
    left = library.view_of(a, stream)
    right = left if b is a else library.view_of(b, stream)
    is_wide = left.is_wide or right.is_wide
    precision = precision or ("fp64" if is_wide else "fp32")
    real = np.float64 if is_wide or precision in ("fp64", "mixed") else np.float32
    product = with_room(library.empty, (a.shape[0], b.shape[1]), real, gpu)
    result = library.view_of(product, stream)
    try:
        warnings = on_this_thread(_engine.multiply_in_place, left, right, result, threshold, drop, tile, precision)
    except TypeError:  # The general call names the option.
        return None
    return None if warnings is None else (product, warnings)


def to_host(matrix: Any, name: str) -> Any:
    """A NumPy array for an array of either library. Anything else comes back as it is."""
    library = library_of(matrix)
    return library.to_host(matrix, name) if library else matrix


def to_place_of(model: Any, array: NDArray[np.floating]) -> Any:
    """The array in the model's library and on its device. For any other model it comes back as it is."""
    library = library_of(model)
    return library.to_place_of(model, array) if library else array


def _known_library(array: object) -> Library:
    library = library_of(array)
    if library is None:
        raise TypeError(f"a {type(array).__name__} is no array of PyTorch or CuPy")
    return library
