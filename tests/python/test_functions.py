"""Each option reaches the engine, and each figure comes back."""

import tomllib
import typing
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import spamm
from matrices import decaying, distance, exact_density, insulator

A, B = decaying(400, 500), decaying(500, 300, seed=1)
FOCK, OVERLAP = insulator(200)


def tile_products(tile):
    def norms(x):
        starts = [np.arange(0, side, tile) for side in x.shape]
        return np.sqrt(np.add.reduceat(np.add.reduceat(x * x, starts[0], axis=0), starts[1], axis=1))

    return norms(A)[:, :, None] * norms(B)


def assert_has_what_it_declares(result):
    assert {name for name in typing.get_type_hints(type(result)) if name[0] != "_"} <= set(dir(result))


@pytest.mark.parametrize("precision", ["fp32", "fp64", "mixed"])
def test_an_error_is_met_without_waste(precision):
    assert 1e-4 / 3 < distance(spamm.multiply(A, B, error=1e-4, precision=precision), A @ B) <= 1e-4


def test_the_workload_counts_the_valid_products():
    found = spamm.analyze(A, B, threshold=0.01, tile=16)
    workload = (tile_products(16) >= 0.01).sum(axis=1)
    assert np.array_equal(found.workload, workload)
    assert (found.valid_products, found.m, found.k, found.n, found.tile) == (workload.sum(), 400, 500, 300, 16)
    assert np.array_equal(
        spamm.analyze(scipy.sparse.csr_array(A), B, threshold=0.01, tile=16).workload.toarray(), workload
    )
    assert_has_what_it_declares(found)


def test_a_ratio_and_a_maximum_error():
    assert spamm.analyze(A, B, ratio=0.25).valid_ratio == pytest.approx(0.25, abs=1e-3)
    assert 0 < np.linalg.norm(spamm.multiply(A, B, max_error=1e-3) - A @ B) <= 1e-3


def test_a_measurement_includes_what_is_dropped():
    found = spamm.measure(A, B, threshold=0, drop=0.1, backend="cpu")
    assert found.error_relative == pytest.approx(distance(found.matrix, A @ B))
    assert found.drop_error == pytest.approx(found.error_frobenius)
    assert found.drop_error > 0
    assert_has_what_it_declares(found)
    probed = spamm.measure(A, B, threshold=0, drop=0.1, measure="probe")
    assert probed.error_max is None
    assert probed.error_relative == pytest.approx(found.error_relative, rel=0.3)


def test_reordering_saves_work_and_keeps_the_given_order():
    order = np.random.default_rng(0).permutation(400)
    shuffled = decaying(400, 400, length=3.0)[np.ix_(order, order)]
    found = spamm.measure(shuffled, max_error=1e-6, reorder=True)
    assert found.valid_products < spamm.analyze(shuffled, max_error=1e-6).valid_products / 2
    assert np.linalg.norm(found.matrix - shuffled @ shuffled) <= 1e-6


def test_one_triangle_gives_the_square_of_a_symmetric_matrix_and_of_no_other():
    uneven = decaying(400, 400, length=3.0)
    even = uneven + uneven.T
    found = spamm.measure(even, error=1e-8, symmetric=True)
    assert found.symmetric
    assert np.array_equal(found.matrix, found.matrix.T)
    assert np.linalg.norm(found.matrix - even @ even) <= 1e-8 * np.linalg.norm(even @ even)
    with pytest.raises(ValueError, match="A is not symmetric"):
        spamm.multiply(uneven, threshold=0, symmetric=True)
    with pytest.raises(ValueError, match="B is not A"):
        spamm.multiply(even, 2 * even, threshold=0, symmetric=True)


def test_the_engine_warns_through_python():
    with pytest.warns(RuntimeWarning, match="fp16 rounds") as heard:
        spamm.multiply(np.array([[1, 1e-20], [0, 1]]), ratio=1, precision="fp16")
    assert heard[0].filename == __file__


@pytest.mark.parametrize("overlap", [OVERLAP, None], ids=["overlap", "identity"])
def test_density(overlap):
    found = spamm.density(FOCK, overlap, occupied=np.int64(100), error=1e-8, method="spamm")
    exact = exact_density(FOCK, overlap, 100)
    assert distance(found.matrix, exact) <= 1e-8
    assert found.band_energy == pytest.approx(np.vdot(exact, FOCK))
    assert found.homo < 0 < found.lumo
    assert_has_what_it_declares(found)
    assert_has_what_it_declares(found.steps[0])


def test_with_no_occupied_orbital_the_density_is_zero():
    found = spamm.density(FOCK, OVERLAP, occupied=0, error=1e-8)
    assert (found.matrix.shape, found.matrix.any(), found.band_energy, found.homo) == ((200, 200), False, 0, None)


def test_numpy_scalars_serve_as_options():
    found = spamm.measure(FOCK, ratio=np.float32(1), tile=np.int64(16), symmetric=np.True_, reorder=np.False_)
    assert (found.symmetric, found.tile) == (True, 16)


def test_a_gpu_that_is_named_is_not_replaced_by_the_cpu():
    for call in (lambda: spamm.multiply(A, B, threshold=0, gpu=99), lambda: spamm.Matrix(A, gpu=99)):
        with pytest.raises(RuntimeError, match="CUDA"):
            call()


def test_the_inverse_root_of_a_sparse_matrix_in_32_bits_keeps_a_finer_promise():
    overlap = OVERLAP.astype(np.float32)
    root = spamm.inverse_root(scipy.sparse.csc_array(overlap), error=1e-10).matrix
    values, vectors = np.linalg.eigh(overlap.astype(np.float64))
    assert type(root) is scipy.sparse.csc_array
    assert distance(root.toarray(), vectors / np.sqrt(values) @ vectors.T) <= 1e-10


def test_an_iteration_takes_a_threshold_a_tile_and_a_precision():
    found = spamm.inverse_root(OVERLAP, threshold=1e-5, tile=64, precision="fp64")
    assert {(step.threshold, step.precision) for step in found.steps} == {(1e-5, "fp64")}
    assert found.tile == 64


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: spamm.multiply(A, B), "exactly one of"),
        (lambda: spamm.multiply(A, B, ratio=0.5, error=0.1), "exactly one of"),
        (lambda: spamm.multiply(A, B, ratio=2), "at most 1"),
        (lambda: spamm.multiply(A, B, ratio="half"), "ratio cannot be 'half'"),
        (lambda: spamm.multiply(A, B, ratio=1, drop=-1), "drop tolerance"),
        (lambda: spamm.multiply(A, B, ratio=1, tile=7), "tile"),
        (lambda: spamm.multiply(A, B, ratio=1, precision="fp8"), "fp8"),
        (lambda: spamm.multiply(A, B, ratio=1, backend="tpu"), "tpu"),
        (lambda: spamm.multiply(A, B, ratio=1, backend="cpu", gpu=0), "GPU 0 is named"),
        (lambda: spamm.multiply(A, B, ratio=1, gpu=-1), "no GPU -1"),
        (lambda: spamm.Matrix(A, gpu="first"), "gpu cannot be 'first'"),
        (lambda: spamm.multiply(A, B, error=1e-9, precision="fp32"), "fp64"),
        (lambda: spamm.measure(A, B, ratio=1, measure="guess"), "guess"),
        (lambda: spamm.inverse_root(OVERLAP), "exactly one of error and threshold"),
        (lambda: spamm.inverse_root(FOCK, error=1e-6), "positive definite"),
        (lambda: spamm.inverse_root(A, error=1e-6), "not square"),
        (lambda: spamm.density(A[:, :400], occupied=5, error=1e-6), "F is not symmetric"),
        (lambda: spamm.density(FOCK, occupied=201, error=1e-6), "201 cannot be occupied"),
        (lambda: spamm.density(FOCK, occupied=2.5, error=1e-6), "whole number"),
        (lambda: spamm.density(FOCK, OVERLAP * np.nan, occupied=5, error=1e-6), "S has an entry that is not finite"),
    ],
)
def test_bad_calls(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_product_that_does_not_fit_is_a_memory_error():
    column = np.ones((400_000, 1))
    with pytest.raises(MemoryError, match="needs"):
        spamm.Matrix(column, tile=128) @ spamm.Matrix(column.T, tile=128)


def test_the_package_has_the_version_of_the_engine():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    assert project["project"]["version"] == spamm.__version__
