"""spamm.Matrix."""

import numpy as np
import pytest
import scipy.sparse

import spamm
from matrices import decaying, distance

A, B = decaying(200, 200), decaying(200, 200, seed=1)


@pytest.mark.parametrize(("dtype", "precision", "tolerance"), [("f8", "fp64", 1e-14), ("f4", "fp32", 1e-6)])
def test_a_chain(dtype, precision, tolerance):
    a, b = spamm.Matrix(A.astype(dtype)), spamm.Matrix(scipy.sparse.csr_array(B.astype(dtype)))
    got = -(np.float64(2) * a - a @ b / 4 + b * 3 + a + a)
    exact = -(4 * A - A @ B / 4 + 3 * B)
    assert (got.shape, got.precision, got.to_numpy().dtype) == ((200, 200), precision, dtype)
    assert distance(got.to_numpy(), exact) < tolerance
    assert np.array_equal(got.to_scipy().toarray(), got.to_numpy())
    for matrix, array in [(a, A), (got, exact), (a @ b, A @ B)]:
        assert matrix.trace() == pytest.approx(np.trace(array), abs=tolerance * np.linalg.norm(array))
        assert matrix.norm() == pytest.approx(np.linalg.norm(array))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("factor", [2, -1, -8, 0.5, 3, 0])
def test_a_multiple_is_the_same_matrix_wherever_it_is_used(dtype, factor):
    a, b = spamm.Matrix(A.astype(dtype)), spamm.Matrix(B.astype(dtype))
    array = factor * A.astype(dtype)
    loaded = spamm.Matrix(array)
    for use in (lambda x: x, lambda x: x - b, lambda x: b - 2 * x, lambda x: b @ x, lambda x: x / 3):
        assert np.array_equal(use(factor * a).to_numpy(), use(loaded).to_numpy())
    assert (factor * a).trace() == pytest.approx(np.trace(array, dtype="f8"))
    assert (factor * a).norm() == pytest.approx(loaded.norm())
    assert (factor * a).stored_tiles == loaded.stored_tiles


def test_memory_passes_only_from_matrices_that_are_gone():
    a = spamm.Matrix(A / 10)
    x, exact, kept = a, A / 10, []
    for step in range(12):
        x, exact = x @ a + a, exact @ A / 10 + A / 10
        if step % 3 == 0:
            kept += [(x, exact), (x @ a, exact @ A / 10)]
    assert all(distance(matrix.to_numpy(), array) < 1e-13 for matrix, array in kept)


def test_it_outlives_its_array_and_being_fetched():
    array = A[:70].copy()
    matrix = spamm.Matrix(array, tile=16)
    array[:] = 0
    assert np.array_equal(matrix.to_numpy(), A[:70])
    assert distance((matrix @ spamm.Matrix(B, tile=16)).to_numpy(), A[:70] @ B) < 1e-14
    assert np.array_equal(matrix.to_numpy(), A[:70])


@pytest.mark.parametrize(
    "options",
    [{"threshold": 0.1, "drop": 0.5}, {"threshold": 0.1, "precision": "mixed"}, {"ratio": 0.3}, {"error": 1e-3}],
)
def test_its_product_is_that_of_arrays(options):
    product = spamm.multiply(spamm.Matrix(A, tile=16), spamm.Matrix(B, tile=16), **options)
    assert product.tile == 16
    assert np.array_equal(product.to_numpy(), spamm.multiply(A, B, tile=16, **options))


@pytest.mark.parametrize("options", [{"tile": 64}, {"precision": "fp32"}, {"backend": "cpu"}, {"reorder": True}])
def test_the_second_operand_follows_the_first(options):
    places = np.random.default_rng(0).permutation(200)
    shuffled = B[np.ix_(places, places)]
    a, b = spamm.Matrix(A), spamm.Matrix(shuffled, **options)
    for got, exact in [(a @ b, A @ shuffled), (b @ a, shuffled @ A), (a - b, A - shuffled), (b + a, A + shuffled)]:
        assert got.precision == "fp64"
        assert distance(got.to_numpy(), exact) < 1e-7
    assert ((a @ b).tile, (b @ a).tile, (b + a).backend) == (a.tile, b.tile, b.backend)


def test_it_knows_its_tiles():
    assert repr(spamm.Matrix(np.eye(70), backend="cpu")) == "<spamm.Matrix 70x70, 3 tiles of 32, fp64 on cpu>"


def test_an_iteration_returns_one():
    assert (
        distance(spamm.inverse_root(spamm.Matrix(4 * np.eye(50)), error=1e-9).matrix.to_numpy(), np.eye(50) / 2) < 1e-9
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda a: a @ spamm.Matrix(B[:5]), "B needs 200 rows"),
        (lambda a: a - spamm.Matrix(B[:5, :5]), "cannot be added"),
        (lambda a: spamm.Matrix(B[:5]).trace(), "square"),
        (lambda a: a * float("nan"), "finite"),
        (lambda a: a * 1e200, "overflows"),
        (lambda a: a * 2.0**600, "overflows"),
        (lambda a: 2 * spamm.Matrix(B[:5]), "square"),
        (lambda a: spamm.Matrix(A * 1e30, precision="fp32") @ spamm.Matrix(A * 1e30, precision="fp32"), "overflows"),
        (lambda a: spamm.Matrix(A * 1e50, precision="fp32"), "fp64"),
        (lambda a: spamm.Matrix(A, precision="fp16"), "fp32 or fp64"),
        (lambda a: spamm.multiply(a, a, threshold=-1), "threshold"),
    ],
)
def test_bad_calls(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(spamm.Matrix(A))


def test_it_does_not_mix_with_arrays_in_operators():
    with pytest.raises(TypeError):
        A @ spamm.Matrix(A)
    with pytest.raises(TypeError):
        spamm.Matrix(A) * spamm.Matrix(A)
