"""A complex matrix of NumPy or SciPy as a real one, in which a + ib is the block [[a, -b], [b, a]].

Sums, products and functions carry over. A Hermitian matrix becomes symmetric, and has each eigenvalue twice.
"""

from typing import Any

import numpy as np
import scipy.sparse

from ._arrays import is_sparse, sparse_class_for


def is_complex(array: Any) -> bool:
    return _is_on_host(array) and array.dtype.kind == "c"


def real_form(array: Any) -> Any:
    """Also of a real array, which is to meet a complex one."""
    if not _is_on_host(array):
        raise ValueError(f"a complex matrix goes only with arrays of NumPy or SciPy, not with a {type(array).__name__}")
    if array.ndim != 2:
        raise ValueError(f"a matrix must have two dimensions, but this has the shape {array.shape}")
    rows, cols = array.shape
    if is_sparse(array):
        given = array.tocsr()
        blocks: Any = _blocks_of(given.data), given.indices, given.indptr
        return scipy.sparse.bsr_array(blocks, shape=(2 * rows, 2 * cols)).tocsr()
    if np.ma.is_masked(array):
        raise ValueError("a matrix has masked entries: say what they are, with its method filled()")
    return _blocks_of(np.asarray(array)).swapaxes(1, 2).reshape(2 * rows, 2 * cols)


def from_real_form(real: Any, model: Any) -> Any:
    """The nearest complex matrix, of the model's kind. A sparse one has a place wherever its block has any."""
    rows, cols = real.shape[0] // 2, real.shape[1] // 2
    if is_sparse(real):
        blocks = real.tobsr((2, 2))
        blocks.sort_indices()
        arrays: Any = _numbers_of(blocks.data), blocks.indices, blocks.indptr
        return sparse_class_for(model)(scipy.sparse.csr_array(arrays, shape=(rows, cols)))
    numbers = _numbers_of(real.reshape(rows, 2, cols, 2).swapaxes(1, 2))
    return numbers.view(np.matrix) if isinstance(model, np.matrix) else numbers


def _is_on_host(array: object) -> bool:
    return isinstance(array, np.ndarray) or scipy.sparse.issparse(array)


def _blocks_of(numbers: Any) -> Any:
    numbers = numbers if numbers.dtype.kind in "fc" else numbers.astype(float)
    return np.stack([numbers.real, -numbers.imag, numbers.imag, numbers.real], axis=-1).reshape(*numbers.shape, 2, 2)


def _numbers_of(blocks: Any) -> Any:
    return (blocks[..., 0, 0] + blocks[..., 1, 1] + 1j * (blocks[..., 1, 0] - blocks[..., 0, 1])) / 2
