"""Between the engine's sources and the arrays of NumPy and SciPy."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _engine, _gpu_arrays
from ._interrupts import interruptibly
from ._options import Real


def source_of(matrix: Any, name: str, gpu: int | None = None) -> tuple[_engine.Source, Real]:
    """The entries, and the narrower of the two types that holds them. A dense array of that type is not copied.

    An array on the given GPU stays there. One on any other is brought to the host.
    """
    if gpu is not None and _gpu_arrays.gpu_of(matrix) == gpu:
        return _gpu_arrays.source_of(matrix, name)
    if scipy.sparse.issparse(matrix):
        return _sparse_source(matrix, name)
    if np.ma.is_masked(matrix):
        raise ValueError(f"{name} has masked entries: say what they are, with its method filled()")
    array = np.asarray(_gpu_arrays.to_host(matrix, name))
    real = _checked_type(array, name)
    return interruptibly(_engine.borrow_dense, name, np.require(array, real, "A")), real


def shaped_like(model: Any, source: _engine.Source, real: Real) -> Any:
    """The entries as an array of the model's library, format and device."""
    if scipy.sparse.issparse(model):
        return _sparse_class_for(model)(sparse_of(source, real))
    if isinstance(model, np.matrix):
        return dense_of(source, real).view(np.matrix)
    return _gpu_arrays.to_place_of(model, dense_of(source, real))


def dense_of(source: _engine.Source, real: Real) -> NDArray[np.floating]:
    array: NDArray[np.floating] = np.empty(source.shape, real)
    interruptibly(_engine.fill_dense, source, array)
    return array


def sparse_of(source: _engine.Source, real: Real) -> "scipy.sparse.csr_array[np.floating]":
    values, columns, starts = interruptibly(_engine.csr_of, source)
    # SciPy would widen the many columns to match the few starts.
    index = np.int32 if len(values) <= np.iinfo(np.int32).max else np.int64
    arrays: Any = values.astype(real, copy=False), columns, starts.astype(index, copy=False)
    return scipy.sparse.csr_array(arrays, shape=source.shape)


def _sparse_class_for(model: Any) -> Any:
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


def _sparse_source(matrix: Any, name: str) -> tuple[_engine.Source, Real]:
    real = _checked_type(matrix, name)
    rows = matrix.tocsr()
    values = np.require(rows.data, np.float64, ["C", "A"])
    columns = np.require(rows.indices, np.int32, ["C", "A"])
    starts = np.require(rows.indptr, np.int64, ["C", "A"])
    return interruptibly(_engine.copy_csr, name, rows.shape, values, columns, starts), real
