"""Between the engine's matrices and the arrays of NumPy and SciPy."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _engine, _gpu_arrays, _gpu_sparse
from ._interrupts import sized
from ._options import Real, real_of


def is_sparse(array: object) -> bool:
    return scipy.sparse.issparse(array) or _gpu_sparse.is_one(array)


def gpu_of(array: object) -> int | None:
    """The number of the GPU that holds an array, if the engine can run there."""
    return _gpu_sparse.gpu_of(array) if _gpu_sparse.is_one(array) else _gpu_arrays.gpu_of(array)


def borrowed(array: Any, name: str, gpu: int | None = None) -> _engine.Matrix:
    """Reads the array where it lies, if it can. One on any GPU but the given one is brought to the host."""
    if _gpu_sparse.is_one(array):
        _checked_type(array, name)
        on_gpu = _gpu_sparse.borrowed(array, name) if gpu is not None and gpu_of(array) == gpu else None
        return on_gpu or _borrowed_rows(array.get(), name)
    if gpu is not None and _gpu_arrays.gpu_of(array) == gpu:
        return _gpu_arrays.borrowed(array, name)
    if scipy.sparse.issparse(array):
        return _borrowed_rows(array, name)
    if np.ma.is_masked(array):
        raise ValueError(f"{name} has masked entries: say what they are, with its method filled()")
    if isinstance(array, np.ndarray) and array.dtype.kind == "c":
        return _of_parts(borrowed(array.real, name), borrowed(array.imag, name))
    dense = np.asarray(_gpu_arrays.to_host(array, name))
    real = _checked_type(dense, name)
    readable: Any = dense if dense.dtype == real and dense.flags.aligned else dense.astype(real)
    return sized(dense.shape, _engine.borrow_dense, name, readable)


def require_fit_for_complex(model: object) -> None:
    if not isinstance(model, np.ndarray) and not scipy.sparse.issparse(model):
        raise ValueError(f"a complex matrix goes only with arrays of NumPy or SciPy, not with a {type(model).__name__}")


def shaped_like(model: Any, matrix: _engine.Matrix) -> Any:
    """The entries as an array of the model's library, format and device."""
    if scipy.sparse.issparse(model):
        return sparse_class_for(model)(sparse_of(matrix))
    is_beside = matrix.gpu is not None and matrix.gpu == gpu_of(model)
    if _gpu_sparse.is_one(model):
        if is_beside and not matrix.is_reordered:
            return _gpu_sparse.filled_like(model, matrix)
        return _gpu_sparse.to_place_of(model, sparse_of(matrix))
    if is_beside:
        return _gpu_arrays.filled_like(model, matrix)
    dense = dense_of(matrix)
    return dense.view(np.matrix) if isinstance(model, np.matrix) else _gpu_arrays.to_place_of(model, dense)


def dense_of(matrix: _engine.Matrix) -> NDArray[Any]:
    if matrix.is_complex:
        return _as_complex(dense_of(sized(matrix.shape, _engine.pairs_of, matrix, None)))
    array: NDArray[np.floating] = np.empty(matrix.shape, real_of(matrix))
    sized(array.shape, _engine.fill_dense, matrix, array)
    return array


def sparse_of(matrix: _engine.Matrix, pattern: _engine.Matrix | None = None) -> "scipy.sparse.csr_array[Any]":
    if matrix.is_complex:
        pairs = sparse_of(sized(matrix.shape, _engine.pairs_of, matrix, pattern))
        entries: Any = _as_complex(pairs.data), pairs.indices[::2] // 2, pairs.indptr // 2
        return scipy.sparse.csr_array(entries, shape=matrix.shape)
    values, columns, starts = sized(matrix.shape, _engine.csr_of, matrix, pattern)
    # SciPy would widen the many columns to match the few starts.
    index = np.int32 if len(values) <= np.iinfo(np.int32).max else np.int64
    arrays: Any = values.astype(real_of(matrix), copy=False), columns, starts.astype(index, copy=False)
    return scipy.sparse.csr_array(arrays, shape=matrix.shape)


class Pattern:
    """The places at which a caller wants a result. It is checked before the long work."""

    def __init__(self, array: Any, shape: tuple[int, int]) -> None:
        if not is_sparse(array):
            raise ValueError(f"the pattern must be a sparse array of SciPy or CuPy, not a {type(array).__name__}")
        if tuple(array.shape) != shape:
            raise ValueError(f"the pattern has the shape {tuple(array.shape)}, but the result has {shape}")
        self._array = array
        self._on_host = None if _gpu_sparse.is_one(array) else _borrowed_rows(array, "the pattern")

    def taken_from(self, matrix: _engine.Matrix) -> Any:
        """Of the pattern's kind."""
        array = self._array
        if self._on_host:
            rows = sparse_of(matrix, self._on_host)
            return sparse_class_for(array)(rows.tobsr(array.blocksize) if array.format == "bsr" else rows)
        if matrix.is_complex:
            require_fit_for_complex(array)
        if matrix.gpu is not None and matrix.gpu == gpu_of(array):
            return _gpu_sparse.on_pattern(array, matrix)
        return _gpu_sparse.to_place_of(array, sparse_of(matrix, _borrowed_rows(array.get(), "the pattern")))


def sparse_class_for(model: Any) -> Any:
    """DIA stores a whole diagonal for one entry, and LIL and DOK several Python objects. SciPy, too, answers in CSR."""
    if model.format not in ("dia", "lil", "dok"):
        return type(model)
    return scipy.sparse.csr_matrix if isinstance(model, scipy.sparse.spmatrix) else scipy.sparse.csr_array


def _checked_type(array: Any, name: str) -> Real:
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, but its type is {array.dtype}")
    if array.ndim != 2:
        raise ValueError(f"{name} must have two dimensions, but its shape is {array.shape}")
    return np.float32 if array.dtype.kind == "f" and array.dtype.itemsize <= 4 else np.float64


def _as_complex(pairs: NDArray[Any]) -> NDArray[Any]:
    return pairs.view(np.result_type(pairs, np.complex64))


def _of_parts(real: _engine.Matrix, imaginary: _engine.Matrix) -> _engine.Matrix:
    return sized(real.shape, _engine.complex_of, real, imaginary)


def _borrowed_rows(array: Any, name: str) -> _engine.Matrix:
    if array.dtype.kind == "c":
        whole = array.tocsr()
        return _of_parts(_borrowed_rows(whole.real, name), _borrowed_rows(whole.imag, name))
    is_wide = _checked_type(array, name) is np.float64
    rows = array.tocsr()
    values = np.require(rows.data, np.float64, ["C", "A"])
    columns = np.require(rows.indices, np.int32 if rows.indices.itemsize <= 4 else np.int64, ["C", "A"])
    starts = np.require(rows.indptr, np.int64, ["C", "A"])
    return sized(rows.shape, _engine.borrow_csr, name, rows.shape, values, columns, starts, is_wide)
