"""Between the engine and CuPy's sparse arrays, whose values stay on their GPU."""

import sys
from typing import Any

import numpy as np

from . import _engine
from ._gpu_arrays import can_run_on
from ._interrupts import on_this_thread
from ._memory import with_room
from ._options import real_of


def is_one(array: object) -> bool:
    sparse = sys.modules.get("cupyx.scipy.sparse")
    return bool(sparse and sparse.issparse(array))


def gpu_of(array: Any) -> int | None:
    gpu: int = array.data.device.id
    return gpu if can_run_on(gpu) else None


def borrowed(array: Any, name: str) -> _engine.Matrix | None:
    """None for one with a fault, which the host will name."""
    cupy = sys.modules["cupy"]
    with array.data.device:
        rows = _in_order(array)
        if rows is None or not cupy.isfinite(rows.data).all():
            return None
        values = cupy.ascontiguousarray(rows.data, np.float32 if rows.dtype == np.float32 else np.float64)
        arrays = values, cupy.ascontiguousarray(rows.indices, np.int32), rows.indptr.astype(np.int64)
        return on_this_thread(_engine.borrow_csr_on_gpu, name, _view_of(rows.shape, *arrays), arrays)


def filled_like(model: Any, matrix: _engine.Matrix) -> Any:
    """For a matrix on the model's GPU, in the given order."""
    cupy = sys.modules["cupy"]
    starts = np.concatenate([[0], np.cumsum(_engine.count_on_gpu(matrix), dtype=np.int64)])
    if starts[-1] > np.iinfo(np.int32).max:
        raise ValueError(f"the result has {starts[-1]} entries, more than CuPy can index: pass a spamm.Matrix")
    with model.data.device:
        values, columns = (with_room(cupy.empty, int(starts[-1]), kind) for kind in (real_of(matrix), np.int32))
        arrays = values, columns, cupy.asarray(starts)
        _engine.fill_csr_on_gpu(matrix, _view_of(matrix.shape, *arrays))
        return _in_format_of(model, matrix.shape, *arrays)


def on_pattern(pattern: Any, matrix: _engine.Matrix) -> Any:
    """For a matrix on the pattern's GPU."""
    cupy = sys.modules["cupy"]
    with pattern.data.device:
        rows = _in_order(pattern)
        if rows is None:
            raise ValueError("the pattern has an entry outside its shape")
        values = with_room(cupy.empty, rows.indices.size, real_of(matrix))
        arrays = values, rows.indices.astype(np.int32), rows.indptr.astype(np.int64)
        _engine.fill_pattern_on_gpu(matrix, _view_of(matrix.shape, *arrays))
        return _in_format_of(pattern, matrix.shape, *arrays)


def to_place_of(model: Any, rows: Any) -> Any:
    """From SciPy's compressed rows."""
    cupy = sys.modules["cupy"]
    with model.data.device:
        return _in_format_of(model, rows.shape, *map(cupy.asarray, (rows.data, rows.indices, rows.indptr)))


def _in_order(array: Any) -> Any:
    """As compressed rows whose columns ascend, or None if their indices are out of range."""
    rows = array.tocsr()
    starts, columns = rows.indptr, rows.indices
    if starts[0] != 0 or starts[-1] != columns.size or (starts[1:] < starts[:-1]).any():
        return None
    if columns.size and (columns.min() < 0 or columns.max() >= rows.shape[1]):
        return None
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def _view_of(shape: tuple[int, int], values: Any, columns: Any, starts: Any) -> _engine.GpuCsr:
    kind = "fp32" if values.dtype == np.float32 else "fp64"
    stream = sys.modules["cupy"].cuda.get_current_stream().ptr
    return _engine.GpuCsr(shape, values.data.ptr, columns.data.ptr, starts.data.ptr, kind, starts.device.id, stream)


def _in_format_of(model: Any, shape: tuple[int, int], values: Any, columns: Any, starts: Any) -> Any:
    sparse = sys.modules["cupyx.scipy.sparse"]
    rows = sparse.csr_matrix((values, columns, starts.astype(np.int32)), shape=shape)
    return rows if model.format == "dia" else rows.asformat(model.format)
