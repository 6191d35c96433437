"""A matrix that stays on the device."""

from numbers import Real as RealNumber
from typing import Any, Literal

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _arrays, _engine
from ._interrupts import interruptibly
from ._options import Backend, Tile


class Matrix:
    """A matrix that is kept tile-sparse on the device, so that a chain of operations copies nothing to the host.

    `spamm.multiply(x, y, threshold=...)` skips products, and `x @ y` skips none. Square matrices also have `x + y`,
    `x - y`, `-x`, `2 * x`, `x / 2` and `x.trace()`. Both operands need the same tile, precision and back end.
    A Matrix never changes, and does not depend on the array that it was made from.

    Args:
        matrix: An array of any kind that the module takes, or a Matrix.
        tile: The edge of the square tiles.
        precision: By default fp32 for an array of 32-bit or narrower floats, and fp64 for any other.
        backend: By default the GPU where one works, and else the CPU.
    """

    __slots__ = ("_resident",)

    # Makes NumPy leave `numpy.float64(2) * x` to __rmul__.
    __array_ufunc__ = None

    def __init__(
        self,
        matrix: object,
        *,
        tile: Tile = 32,
        precision: Literal["fp32", "fp64"] | None = None,
        backend: Backend = "auto",
    ) -> None:
        source, real = source_of(matrix, "the matrix")
        kept_in = precision or precision_of(real)
        self._resident = interruptibly(_engine.Resident.load, source, tile, kept_in, backend)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self._resident.shape

    @property
    def tile(self) -> int:
        """The edge of the square tiles."""
        return self._resident.tile

    @property
    def precision(self) -> str:
        """Either "fp32" or "fp64"."""
        return self._resident.precision

    @property
    def backend(self) -> str:
        """Where it is kept: "cuda" or "cpu"."""
        return self._resident.backend

    @property
    def stored_tiles(self) -> int:
        """The number of tiles that are not zero."""
        return self._resident.stored_tiles

    def norm(self) -> float:
        """The Frobenius norm, to about seven digits. It is already known, so it costs nothing."""
        return self._resident.norm

    def trace(self) -> float:
        """The sum of the diagonal."""
        return interruptibly(self._resident.trace)

    def to_numpy(self) -> NDArray[np.floating]:
        """A dense copy on the host."""
        return _arrays.dense_of(*source_of(self, "the matrix"))

    def to_scipy(self) -> "scipy.sparse.csr_array[np.floating]":
        """A copy of the non-zero entries on the host."""
        return _arrays.sparse_of(*source_of(self, "the matrix"))

    def __matmul__(self, other: "Matrix") -> "Matrix":
        return product_on_device(self, other, 0.0, 0.0, mixed=False) if isinstance(other, Matrix) else NotImplemented

    def __add__(self, other: "Matrix") -> "Matrix":
        return self._plus(1.0, other) if isinstance(other, Matrix) else NotImplemented

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self._plus(-1.0, other) if isinstance(other, Matrix) else NotImplemented

    def __mul__(self, factor: float) -> "Matrix":
        if not _is_number(factor):
            return NotImplemented
        return _holding(interruptibly(self._resident.scaled, float(factor)))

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

    def _plus(self, factor: float, other: "Matrix") -> "Matrix":
        return _holding(interruptibly(self._resident.plus, factor, other._resident))


def precision_of(real: _arrays.Real) -> str:
    return "fp32" if real is np.float32 else "fp64"


def product_on_device(a: Matrix, b: Matrix, threshold: float, drop: float, *, mixed: bool) -> Matrix:
    return _holding(interruptibly(a._resident.times, b._resident, threshold, drop, mixed))


def source_of(matrix: object, name: str) -> tuple[_engine.Source, _arrays.Real]:
    """As for arrays, and for a Matrix too."""
    if isinstance(matrix, Matrix):
        return interruptibly(matrix._resident.fetch), np.float32 if matrix.precision == "fp32" else np.float64
    return _arrays.source_of(matrix, name)


def shaped_like(model: object, source: _engine.Source, real: _arrays.Real) -> Any:
    """As for arrays, and for a Matrix too."""
    if isinstance(model, Matrix):
        return _holding(interruptibly(_engine.Resident.load, source, model.tile, precision_of(real), model.backend))
    return _arrays.shaped_like(model, source, real)


def _holding(resident: _engine.Resident) -> Matrix:
    matrix = Matrix.__new__(Matrix)
    matrix._resident = resident
    return matrix


def _is_number(value: object) -> bool:
    return isinstance(value, RealNumber)
