"""Patterns, the entries that a sparse result leaves out, and the order that a call chooses."""

import numpy as np
import pytest
import scipy.sparse

import spamm
from gpu_libraries import CuPy
from matrices import distance, exact_density, insulator

SIZE = 700


def shuffled(*matrices):
    places = np.random.default_rng(3).permutation(matrices[0].shape[0])
    return [matrix[places][:, places] for matrix in matrices]


ORDERED = [np.where(abs(matrix) > 1e-9, matrix, 0.0) for matrix in insulator(SIZE)]
SYSTEMS = {"given": ORDERED, "reordered": shuffled(*ORDERED)}


def sparse(order):
    return [scipy.sparse.csr_array(matrix) for matrix in SYSTEMS[order]]


def exact(order):
    return exact_density(*SYSTEMS[order], SIZE // 2)


@pytest.mark.parametrize("order", SYSTEMS)
@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_array, spamm.Matrix])
def test_an_error_alone_lets_the_call_choose_the_order(order, kind):
    fock, overlap = (kind(matrix) for matrix in SYSTEMS[order])
    found = spamm.density(fock, overlap, occupied=SIZE // 2, error=1e-6, backend="cpu")
    assert found.order == order
    assert found.total_seconds > found.seconds
    matrix = found.matrix.to_numpy() if kind is spamm.Matrix else found.matrix
    assert distance(matrix, exact(order)) <= found.error_estimate <= 1e-6


@pytest.mark.parametrize("options", [{"error": 1e-4, "reorder": False}, {"threshold": 1e-6}])
def test_the_given_order_stays_where_it_is_asked_for_or_the_cut_depends_on_it(options):
    assert spamm.inverse_root(sparse("reordered")[1], backend="cpu", **options).order == "given"


def test_a_scattered_product_to_an_error_is_reordered_and_its_analysis_is_not():
    (a,) = shuffled(scipy.sparse.diags_array([1.0, 2.0, 3.0, 1.0], offsets=[-2, -1, 0, 1], shape=(3000, 3000)).tocsr())
    found = spamm.measure(a, error=1e-8, backend="cpu")
    assert found.order == "reordered"
    assert abs(found.matrix - a @ a).max() < 1e-7
    assert spamm.analyze(a, error=1e-8, backend="cpu").valid_products > 100 * found.valid_products


@pytest.mark.parametrize("reorder", [False, True])
def test_a_result_has_every_place_of_its_pattern_and_no_other(reorder):
    fock, overlap = sparse("reordered")
    far = scipy.sparse.random_array((SIZE, SIZE), density=0.01, rng=1)
    pattern = (abs(overlap) + far).tocsr()
    pattern.data[::2] = 0.0
    found = spamm.density(fock, overlap, occupied=SIZE // 2, error=1e-6, pattern=pattern, reorder=reorder).matrix
    assert np.array_equal(found.indptr, pattern.indptr)
    assert np.array_equal(found.indices, pattern.indices)
    assert not np.shares_memory(found.indices, pattern.indices)
    whole = exact("reordered")
    assert np.linalg.norm(found.data - whole[pattern.tocoo().coords]) < 1e-6 * np.linalg.norm(whole)


def test_a_pattern_in_blocks_keeps_their_size():
    fock, overlap = sparse("given")
    pattern = overlap.tobsr((5, 5))
    found = spamm.density(fock, overlap, occupied=SIZE // 2, error=1e-6, pattern=pattern).matrix
    assert found.blocksize == (5, 5)
    assert found.data.shape == pattern.data.shape


def test_a_matrix_with_an_order_of_its_own_is_analysed_in_that_and_lends_it_to_others():
    fock, overlap = (spamm.Matrix(matrix) for matrix in sparse("reordered"))
    density = spamm.density(fock, overlap, occupied=SIZE // 2, error=1e-8, reorder=True).matrix
    analysis = spamm.analyze(density, error=1e-6)
    assert analysis.order == "reordered"
    assert analysis.valid_products == spamm.measure(density, threshold=analysis.threshold).valid_products
    dense = density.to_numpy()
    assert distance(spamm.multiply(density, threshold=analysis.threshold).to_numpy(), dense @ dense) <= 1e-6

    complement = spamm.Matrix(np.eye(SIZE)) - density
    assert complement.stored_tiles == density.stored_tiles
    assert distance(complement.to_numpy(), np.eye(SIZE) - dense) < 1e-15


def test_a_pattern_may_be_untidy_and_gives_the_result_its_kind():
    pattern = scipy.sparse.csr_matrix(([True, False, True], [1, 0, 1], [0, 3, 3]), shape=(2, 2))
    root = spamm.inverse_root(np.diag([4.0, 1.0]), error=1e-9, pattern=pattern).matrix
    assert type(root) is scipy.sparse.csr_matrix
    assert (list(root.indices), list(root.data)) == ([0, 1], pytest.approx([0.5, 0.0]))


@pytest.mark.parametrize(("pattern", "cause"), [(np.eye(3), "sparse array"), (scipy.sparse.eye_array(4), "shape")])
def test_a_bad_pattern(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        spamm.inverse_root(np.eye(3), error=1e-6, pattern=pattern)


@pytest.mark.parametrize("error", [1e-2, 1e-5, 1e-9])
def test_a_sparse_result_leaves_out_what_the_error_can_spare(error):
    thin = spamm.density(*sparse("given"), occupied=SIZE // 2, error=error)
    whole = spamm.density(*SYSTEMS["given"], occupied=SIZE // 2, error=error)
    assert thin.matrix.nnz < 0.7 * np.count_nonzero(whole.matrix)
    assert whole.error_estimate < thin.error_estimate <= error
    assert distance(thin.matrix.toarray(), whole.matrix) <= thin.error_estimate - whole.error_estimate
    assert (thin.matrix != thin.matrix.T).nnz == 0


def test_columns_of_64_bits_are_checked_before_they_are_narrowed():
    a = scipy.sparse.eye_array(3, format="csr")
    a.indices, a.indptr = a.indices.astype(np.int64), a.indptr.astype(np.int64)
    assert (spamm.multiply(a, ratio=1) != a).nnz == 0
    a.indices[2] += 2**32
    with pytest.raises(ValueError, match="not from 0 to 2"):
        spamm.multiply(a, ratio=1)


@pytest.fixture
def on_gpu():
    CuPy()
    return pytest.importorskip("cupyx.scipy.sparse")


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_product_of_cupy_s_sparse_arrays_is_that_of_scipy_s(on_gpu, form, dtype):
    a, b = (matrix.astype(dtype)[:650] for matrix in sparse("given"))
    left, right = on_gpu.csr_matrix(a).asformat(form), on_gpu.csr_matrix(b.T)
    product = spamm.multiply(left, right, threshold=1e-5)
    assert (product.format, product.dtype) == (form, dtype)
    assert (product.get() != spamm.multiply(a, b.T, threshold=1e-5)).nnz == 0


@pytest.mark.parametrize("reorder", [False, True])
def test_a_density_matrix_of_cupy_s_sparse_arrays_is_that_of_scipy_s(on_gpu, reorder):
    fock, overlap = sparse("reordered")
    f, s = on_gpu.csr_matrix(fock), on_gpu.csr_matrix(overlap)
    options = {"occupied": SIZE // 2, "error": 1e-6, "reorder": reorder}
    for ours, theirs in [(None, None), (s, overlap)]:
        found = spamm.density(f, s, pattern=ours, **options).matrix
        assert on_gpu.issparse(found)
        assert (found.get() != spamm.density(fock, overlap, pattern=theirs, **options).matrix).nnz == 0


def test_a_fault_in_cupy_s_sparse_array_is_named(on_gpu):
    a = on_gpu.identity(40, format="csr")
    a.data[7] = np.nan
    with pytest.raises(ValueError, match="nan in row 7, column 7"):
        spamm.multiply(a, ratio=1)
