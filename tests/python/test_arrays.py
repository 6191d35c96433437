"""What goes in comes out, and what cannot go in is refused."""

import numpy as np
import pytest
import scipy.sparse

import spamm
from matrices import decaying, distance

A, B = decaying(150, 300), decaying(300, 70, seed=1)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    records = np.zeros(array.shape, [("pad", "u1"), ("value", "f8")])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "by rows": np.ascontiguousarray,
    "by columns": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 3, axis=1)[:, ::3],
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "unaligned": unaligned,
    "big-endian": lambda x: x.astype(">f8"),
    "long double": lambda x: x.astype(np.longdouble),
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_numpy_in_any_layout(layout):
    product = spamm.multiply(layout(A), layout(B), threshold=0)
    assert type(product) is np.ndarray
    assert distance(product, A @ B) < 1e-14


def test_broadcast_and_integer_arrays():
    ones = np.broadcast_to(1.0, (3, 40))
    assert spamm.multiply(ones, np.full((40, 2), 2), ratio=1).tolist() == [[80, 80]] * 3


@pytest.mark.parametrize(
    ("left", "right", "precision", "computed", "returned"),
    [
        ("f4", "f4", None, "fp32", "f4"),
        ("f2", "f4", None, "fp32", "f4"),
        ("f4", "f8", None, "fp64", "f8"),
        ("f4", "f4", "fp64", "fp64", "f8"),
        ("f8", "f8", "bf16", "bf16", "f8"),
    ],
)
def test_the_precision_follows_the_arrays_and_the_result_loses_nothing(left, right, precision, computed, returned):
    found = spamm.measure(A.astype(left), B.astype(right), ratio=1, precision=precision)
    assert (found.precision, found.matrix.dtype) == (computed, returned)


@pytest.mark.parametrize("name", ["csr_array", "csc_array", "coo_array", "bsr_array", "csr_matrix"])
def test_scipy_keeps_its_class(name):
    kind = getattr(scipy.sparse, name)
    product = spamm.multiply(kind(A), B, threshold=0)
    assert type(product) is kind
    assert distance(product.toarray(), A @ B) < 1e-14


@pytest.mark.parametrize("family", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["dia", "lil", "dok"])
def test_formats_that_would_blow_up_come_back_as_csr(layout, family):
    size = 4000
    diagonal = getattr(scipy.sparse, f"{layout}_{family}")(scipy.sparse.diags_array(np.arange(1.0, size + 1)))
    shuffle = scipy.sparse.eye_array(size, format="csr")[np.random.default_rng(0).permutation(size)]
    product = spamm.multiply(diagonal, shuffle, threshold=0)
    assert type(product) is getattr(scipy.sparse, f"csr_{family}")
    assert (product.data.size, (product != diagonal @ shuffle).nnz) == (size, 0)


def test_a_numpy_matrix_comes_back_as_one():
    product = spamm.multiply(A.view(np.matrix), B, threshold=0)
    assert type(product) is np.matrix
    assert distance(np.asarray(product), A @ B) < 1e-14


def test_unsorted_and_repeated_entries_are_summed_and_left_as_they_are():
    matrix = scipy.sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    assert spamm.multiply(matrix, np.eye(2), threshold=0).toarray().tolist() == [[2, 5], [0, 0]]
    assert matrix.indices.tolist() == [1, 0, 1]


def test_a_product_that_no_dense_array_could_hold_stays_sparse():
    size = 1_000_000
    product = spamm.multiply(
        scipy.sparse.coo_array(([3.0, 2.0], ([0, size - 1], [size - 1, 4])), (size, size)), ratio=1
    )
    assert (product.shape, product.row.tolist(), product.col.tolist(), product.data) == ((size, size), [0], [4], [6])


def test_an_empty_sparse_product():
    assert spamm.multiply(scipy.sparse.csr_array((40, 40)), threshold=0).nnz == 0


def with_column(column):
    matrix = scipy.sparse.csr_array(np.eye(2))
    matrix.indices[1] = column
    return matrix


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.array([[1, np.nan], [0, 1]]), "A has an entry that is not finite: nan in row 0, column 1"),
        (scipy.sparse.csr_array([[1, 0], [np.inf, 1]]), "not finite: inf in row 1, column 0"),
        ("a.npy", "real numbers"),
        (np.ones(4), "two dimensions"),
        (np.ones((0, 0)), "each side must be from 1"),
        (np.ones((2, 3)), "B needs 3 rows"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
        (with_column(2), "column 2, which is not from 0 to 1"),
        (with_column(-1), "column -1"),
    ],
)
def test_bad_matrices(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        spamm.multiply(matrix, ratio=1)
