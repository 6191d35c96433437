"""A matrix that stays on the device."""

import importlib
import math
from collections.abc import Callable
from numbers import Real as RealNumber
from typing import Any, Literal, TypeVar, TypeVarTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _arrays, _engine, _gpu_arrays, _libraries
from ._interrupts import on_this_thread, sized
from ._options import Backend, Tile, engine_options

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_SKIP_NOTHING = engine_options(threshold=0.0)


class Matrix:
    """A matrix that is kept tile-sparse on the device, so that a chain of operations copies nothing to the host.

    `spamm.multiply(x, y, threshold=...)` skips products, and `x @ y` skips none. Square matrices also have `x + y`,
    `x - y`, `-x`, `2 * x`, `x / 2` and `x.trace()`. A second operand with another tile, device or order is copied.
    A Matrix never changes, and does not depend on the array that it was made from.

    Args:
        matrix: An array of any kind that the module takes, or a Matrix.
        tile: The edge of the square tiles.
        precision: By default fp32 for an array of 32-bit or narrower floats, and fp64 for any other.
        backend: By default the GPU where one works, and else the CPU.
        gpu: The number of the GPU. By default the one that holds the array, or else the thread's current one.
        reorder: Keeps it in an order that gathers its large entries. Every copy has the given order.
    """

    # The entries on the device, and a factor that they have yet to be multiplied by.
    __slots__ = ("_term",)
    _term: tuple[_engine.Matrix, float]

    # Makes NumPy leave `numpy.float64(2) * x` to __rmul__.
    __array_ufunc__ = None

    def __init__(
        self,
        matrix: object,
        *,
        tile: Tile = 32,
        precision: Literal["fp32", "fp64"] | None = None,
        backend: Backend = "auto",
        gpu: int | None = None,
        reorder: bool | None = None,
    ) -> None:
        options = options_for(matrix, tile=tile, precision=precision, backend=backend, gpu=gpu, reorder=reorder)
        given = matrix_of(matrix, "the matrix", options.gpu)
        self._term = sized(given.shape, _engine.keep, given, options), 1.0

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self._term[0].shape

    @property
    def tile(self) -> int:
        """The edge of the square tiles."""
        return self._term[0].tile

    @property
    def precision(self) -> str:
        """Either "fp32" or "fp64"."""
        return self._term[0].precision

    @property
    def backend(self) -> str:
        """Where it is kept: "cuda" or "cpu"."""
        return "cpu" if self.gpu is None else "cuda"

    @property
    def gpu(self) -> int | None:
        """The number of the GPU that keeps it, or None on the CPU."""
        return self._term[0].gpu

    @property
    def stored_tiles(self) -> int:
        """The number of tiles that are not zero."""
        return self._term[0].stored_tiles

    def norm(self) -> float:
        """The Frobenius norm, to about seven digits. It is already known, so it costs nothing."""
        resident, factor = self._term
        return abs(factor) * resident.norm

    def trace(self) -> float:
        """The sum of the diagonal."""
        resident, factor = self._term
        return factor * _called(resident, _engine.trace, resident)

    def to_numpy(self) -> NDArray[np.floating]:
        """A dense copy on the host."""
        return _arrays.dense_of(self._resident)

    def to_scipy(self) -> "scipy.sparse.csr_array[np.floating]":
        """A copy of the non-zero entries on the host."""
        return _arrays.sparse_of(self._resident)

    def to_torch(self) -> Any:
        """A dense copy as a PyTorch tensor, on the GPU or CPU that keeps the matrix."""
        torch = importlib.import_module("torch")
        on_gpu = self._copy_on_gpu(_libraries.wrapped(_libraries.PyTorch, torch))
        return torch.from_numpy(self.to_numpy()) if on_gpu is None else on_gpu

    def to_cupy(self) -> Any:
        """A dense copy as a CuPy array, on the GPU that keeps the matrix, or else on the current one."""
        cupy = importlib.import_module("cupy")
        on_gpu = self._copy_on_gpu(_libraries.wrapped(_libraries.CuPy, cupy))
        return cupy.asarray(self.to_numpy()) if on_gpu is None else on_gpu

    def __matmul__(self, other: "Matrix") -> "Matrix":
        return chained(self, other, _SKIP_NOTHING) if isinstance(other, Matrix) else NotImplemented

    def __add__(self, other: "Matrix") -> "Matrix":
        return self._plus(1.0, other) if isinstance(other, Matrix) else NotImplemented

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self._plus(-1.0, other) if isinstance(other, Matrix) else NotImplemented

    def __mul__(self, factor: float) -> "Matrix":
        if not _is_number(factor):
            return NotImplemented
        factor = float(factor)
        resident, waiting = self._term
        if _can_wait(resident, waiting * factor):
            return holding(resident, waiting * factor)
        resident = self._resident
        return holding(_called(resident, _engine.sum, factor, resident, 0.0, None))

    def __rmul__(self, factor: float) -> "Matrix":
        return self.__mul__(factor)

    def __truediv__(self, divisor: float) -> "Matrix":
        return self * (1.0 / float(divisor)) if _is_number(divisor) else NotImplemented

    def __neg__(self) -> "Matrix":
        return self * -1.0

    def __repr__(self) -> str:
        rows, cols = self.shape
        tiles = f"{self.stored_tiles} tiles of {self.tile}"
        return f"<spamm.Matrix {rows}x{cols}, {tiles}, {self.precision} on {self.backend}>"

    @property
    def _resident(self) -> _engine.Matrix:
        """With no factor left waiting."""
        resident, factor = self._term
        if factor != 1.0:
            resident = _called(resident, _engine.sum, factor, resident, 0.0, None)
            self._term = resident, 1.0
        return resident

    def _plus(self, sign: float, other: "Matrix") -> "Matrix":
        (left, of_left), (right, of_right) = self._term, other._term
        return holding(_called(left, _engine.sum, of_left, left, sign * of_right, right))

    def _copy_on_gpu(self, library: _libraries.Library) -> Any:
        gpu = self.gpu
        if gpu is None:
            return None
        return _gpu_arrays.filled(library, gpu, self._resident)


def chained(a: Matrix, b: Matrix, options: _engine.Options) -> Matrix:
    """Their product at a threshold, with as little Python around it as can be."""
    left = a._resident
    return holding(_called(left, _engine.multiply, left, b._resident, options, False).matrix)


def matrix_of(matrix: object, name: str, gpu: int | None = None) -> _engine.Matrix:
    """As for arrays, and for a Matrix too."""
    return matrix._resident if isinstance(matrix, Matrix) else _arrays.borrowed(matrix, name, gpu)


def options_for(matrix: object, **given: object) -> _engine.Options:
    """Unless they name another place, work on a matrix that lies on a GPU is done there."""
    options = engine_options(**given)
    if options.gpu is None and options.backend != "cpu":
        options.gpu = matrix.gpu if isinstance(matrix, Matrix) else _arrays.gpu_of(matrix)
    return options


def _called(
    resident: _engine.Matrix, method: Callable[[*_Arguments, _engine.Stop], _Result], *arguments: *_Arguments
) -> _Result:
    if resident.gpu is None:
        return sized(resident.shape, method, *arguments)
    return on_this_thread(method, *arguments)


def _can_wait(resident: _engine.Matrix, factor: float) -> bool:
    """Whether a factor can neither round nor fail. It is then left to the next sum, so `2 * x - y` is one pass."""
    rows, cols = resident.shape
    is_exact = abs(factor) >= 1.0 and abs(math.frexp(factor)[0]) == 0.5
    return rows == cols and is_exact and abs(factor) * resident.norm < 1e38


def holding(resident: _engine.Matrix, factor: float = 1.0) -> Matrix:
    matrix = Matrix.__new__(Matrix)
    matrix._term = resident, factor
    return matrix


def _is_number(value: object) -> bool:
    return isinstance(value, RealNumber)
