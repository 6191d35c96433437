"""The Solver, temperatures, what hosts need beside D, the choice of method, and complex matrices."""

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import scipy.sparse
import scipy.special

import spamm
from matrices import distance, insulator

SIZE = 120
OCCUPIED = SIZE // 2
FOCK, OVERLAP = insulator(SIZE)
METHODS = pytest.mark.parametrize("method", ["spamm", "dense"])


def exact(fock, overlap, occupied=OCCUPIED, temperature=1e-9):
    """D, W, the chemical potential and the entropy."""
    levels, c = scipy.linalg.eigh(fock, overlap)

    def filled(potential):
        return scipy.special.expit((potential - levels) / temperature)

    potential = scipy.optimize.brentq(lambda x: filled(x).sum() - occupied, levels[0] - 9, levels[-1] + 9, xtol=1e-14)
    f = filled(potential)
    entropy = (scipy.special.entr(f) + scipy.special.entr(1 - f)).sum()
    return c * f @ c.conj().T, c * f * levels @ c.conj().T, potential, entropy


def hermitian():
    phases = np.exp(1j * np.arange(SIZE))
    twist = 0.1j * np.triu(FOCK, 1)
    return [phases[:, None] * x * phases.conj() for x in (FOCK + twist + twist.conj().T, OVERLAP)]


@METHODS
@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_array, spamm.Matrix])
def test_a_warm_system_gives_all_that_a_host_needs(method, kind):
    d, w, potential, entropy = exact(FOCK, OVERLAP, 60.4, 0.1)
    found = spamm.density(kind(FOCK), kind(OVERLAP), occupied=60.4, temperature=0.1, error=1e-7, method=method)
    matrices = [x.to_numpy() if kind is spamm.Matrix else x for x in (found.matrix, found.energy_density())]
    assert distance(matrices[0], d) <= 1e-7
    assert distance(matrices[1], w) <= 1e-7
    assert found.method == method
    assert found.chemical_potential == pytest.approx(potential, abs=1e-5)
    assert found.entropy == pytest.approx(entropy, rel=1e-4)
    assert found.populations == pytest.approx(np.diag(d @ OVERLAP), abs=1e-6)
    at_potential = spamm.density(
        FOCK, OVERLAP, chemical_potential=potential, temperature=0.1, error=1e-7, method=method
    )
    assert at_potential.trace == pytest.approx(60.4, abs=1e-5)


@METHODS
def test_a_result_keeps_its_own_geometry_and_the_solver_needs_no_array(method):
    overlap = OVERLAP.copy()
    solver = spamm.Solver(overlap, error=1e-8, method=method)
    overlap *= 1.01
    before = solver.density(FOCK, occupied=OCCUPIED)
    solver.update(overlap)
    after = solver.density(FOCK, occupied=OCCUPIED)
    for found, metric in ((before, OVERLAP), (after, overlap)):
        d, w, *_ = exact(FOCK, metric)
        assert distance(found.matrix, d) <= 1e-8
        assert distance(found.energy_density(), w) <= 1e-8


def test_a_solver_keeps_its_order_and_pattern_and_takes_another_size():
    fock, overlap = (np.where(abs(x) > 1e-9, x, 0.0) for x in insulator(700))
    places = np.random.default_rng(1).permutation(700)
    fock, overlap = (scipy.sparse.csr_array(x[places][:, places]) for x in (fock, overlap))
    solver = spamm.Solver(overlap, error=1e-6, pattern=overlap, tile=32, backend="cpu")
    for scale in (1.0, 1.001):
        solver.update(scale * overlap)
        found = solver.density(fock, occupied=350)
        d, w, *_ = exact(fock.toarray(), scale * overlap.toarray(), 350)
        assert found.order == "reordered"
        for matrix, whole in ((found.matrix, d), (found.energy_density(), w)):
            assert np.linalg.norm(matrix.data - whole[overlap.tocoo().coords]) <= 1e-6 * np.linalg.norm(whole)
    solver.update(OVERLAP, pattern=scipy.sparse.csr_array(np.ones((SIZE, SIZE))))
    assert distance(solver.density(FOCK, occupied=OCCUPIED).matrix, exact(FOCK, OVERLAP)[0]) <= 1e-6


def test_a_solver_without_an_overlap_reorders_each_fock_matrix_alike():
    places = np.random.default_rng(1).permutation(700)
    fock = insulator(700)[0][places][:, places]
    solver = spamm.Solver(error=1e-6, tile=32, backend="cpu")
    for scale in (1.0, 2.0):
        found = solver.density(scale * fock, occupied=350)
        assert found.order == "reordered"
        assert distance(found.matrix, exact(fock, None, 350)[0]) <= 1e-6


def test_what_is_computed_later_is_refused_if_its_input_has_changed():
    fock = FOCK.copy()
    found = spamm.density(fock, OVERLAP, occupied=OCCUPIED, error=1e-6)
    for changed in (FOCK + 1e-7 * np.eye(SIZE), -FOCK, FOCK[::-1, ::-1]):
        fock[:] = changed
        with pytest.raises(ValueError, match="has been changed"):
            found.energy_density()
    found.matrix *= 2
    with pytest.raises(ValueError, match="has been changed"):
        _ = found.populations
    diagonal = spamm.density(FOCK, OVERLAP, occupied=OCCUPIED, error=1e-6, pattern=scipy.sparse.eye_array(SIZE))
    with pytest.raises(ValueError, match="lacks places"):
        _ = diagonal.populations


@pytest.mark.parametrize("overlap", [OVERLAP, None], ids=["overlap", "orthonormal"])
def test_the_error_of_a_small_system_enters_its_energy_in_second_order(overlap):
    found = spamm.density(FOCK, overlap, occupied=OCCUPIED, error=1e-4, method="spamm")
    assert found.band_energy == pytest.approx(np.vdot(exact(FOCK, overlap)[0], FOCK), abs=3e-8)


def test_a_sparse_result_keeps_the_electrons_of_an_unnormalised_basis():
    lengths = np.r_[np.ones(4), np.full(4, 1e4)]
    fock, overlap = (scipy.sparse.diags_array(x).tocsr() for x in (lengths * np.tile([-1.0, 1], 4), lengths))
    assert spamm.density(fock, overlap, occupied=4, error=1e-3).populations == pytest.approx([1, 0] * 4)
    root = spamm.inverse_root(overlap * overlap, error=1e-2).matrix
    assert root.diagonal() == pytest.approx(1 / lengths, rel=0.1)


def test_a_tile_a_precision_or_a_threshold_means_products():
    assert spamm.density(FOCK, OVERLAP, occupied=OCCUPIED, error=1e-6).method == "dense"
    for options in ({"error": 1e-6, "tile": 32}, {"error": 1e-6, "precision": "fp64"}, {"threshold": 1e-8}):
        assert spamm.density(FOCK, OVERLAP, occupied=OCCUPIED, **options).method == "spamm"
        with pytest.raises(ValueError, match="dense method"):
            spamm.density(FOCK, OVERLAP, occupied=OCCUPIED, method="dense", **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "exactly one"),
        ({"occupied": 3, "chemical_potential": 0.0}, "exactly one"),
        ({"occupied": 2.5}, "needs a temperature"),
        ({"occupied": 3, "temperature": np.nan}, "temperature"),
        ({"occupied": 3, "method": "quick"}, "unknown method"),
    ],
)
def test_a_filling_that_makes_no_sense_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        spamm.density(FOCK, OVERLAP, error=1e-6, **options)


@METHODS
@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csc_array])
def test_hermitian_matrices_give_a_hermitian_density(method, kind):
    fock, overlap = hermitian()
    d, w, potential, entropy = exact(fock, overlap, 59.5, 0.1)
    found = spamm.Solver(kind(overlap), error=1e-7, method=method).density(kind(fock), occupied=59.5, temperature=0.1)
    assert type(found.matrix) is type(kind(fock))
    assert distance(found.matrix, d) <= 1e-7
    assert distance(found.energy_density(), w) <= 1e-7
    assert found.populations == pytest.approx(np.diag(d @ overlap).real, abs=1e-6)
    figures = found.n, found.trace, found.band_energy, found.chemical_potential, found.entropy
    assert figures == pytest.approx((SIZE, 59.5, np.vdot(d, fock).real, potential, entropy), rel=1e-4)


def test_a_complex_result_has_the_places_of_its_pattern():
    fock, overlap = hermitian()
    pattern = scipy.sparse.csr_array(abs(overlap) > 1e-3)
    found = spamm.density(fock, overlap, occupied=OCCUPIED, error=1e-9, pattern=pattern).matrix
    assert np.array_equal(found.indices, pattern.indices)
    assert found.data == pytest.approx(exact(fock, overlap)[0][pattern.tocoo().coords], abs=1e-8)
    with pytest.raises(ValueError, match="Hermitian"):
        spamm.density(FOCK * (1 + 1j), occupied=OCCUPIED, error=1e-6)


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_array])
def test_complex_matrices_multiply_with_each_other_and_with_real_ones(kind):
    a = hermitian()[0][:70]
    for b in (FOCK * (2 - 1j), FOCK):
        assert distance(spamm.multiply(kind(a), kind(b), error=1e-9), a @ b) <= 1e-9
    assert spamm.multiply(kind(a.astype("c8")), kind(FOCK.astype("f4")), threshold=0).dtype == np.complex64


@METHODS
def test_a_solver_with_a_real_overlap_takes_real_and_complex_fock_matrices_in_turn(method):
    twist = 0.1j * np.triu(FOCK, 1)
    solver = spamm.Solver(OVERLAP, error=1e-7, method=method)
    for fock in 2 * [FOCK + twist + twist.conj().T, FOCK]:
        found = solver.density(fock, occupied=OCCUPIED)
        d = exact(fock, OVERLAP)[0]
        assert found.matrix.dtype == fock.dtype
        assert distance(found.matrix, d) <= 1e-7
        assert found.populations == pytest.approx(np.diag(d @ OVERLAP).real, abs=1e-6)


def test_scattered_complex_matrices_are_reordered_and_keep_their_figures():
    places = np.random.default_rng(1).permutation(600)
    phases = np.exp(1j * np.arange(600))
    fock, overlap = (
        scipy.sparse.csr_array(phases[:, None] * np.where(abs(x) > 1e-9, x, 0.0)[places][:, places] * phases.conj())
        for x in insulator(600)
    )
    solver = spamm.Solver(overlap, error=1e-6, pattern=overlap, tile=32, backend="cpu")
    for scale in (1.0, 1.001):
        solver.update(scale * overlap)
        found = solver.density(fock, occupied=300)
        d = exact(fock.toarray(), scale * overlap.toarray(), 300)[0]
        assert found.order == "reordered"
        assert np.linalg.norm(found.matrix.data - d[overlap.tocoo().coords]) <= 1e-6 * np.linalg.norm(d)
    root = spamm.inverse_root(overlap, error=1e-6).matrix
    assert distance(root @ overlap @ root, np.eye(600)) <= 1e-5
    product = spamm.measure(fock, overlap, error=1e-4, backend="cpu")
    error = np.linalg.norm((product.matrix - fock @ overlap).toarray())
    assert (product.order, product.n, product.error_frobenius) == ("reordered", 600, pytest.approx(error))


def test_complex_matrices_are_refused_where_they_would_stay_on_the_device():
    fock, overlap = hermitian()
    with pytest.raises(ValueError, match="is complex"):
        spamm.Matrix(fock)
    with pytest.raises(ValueError, match="only with arrays of NumPy or SciPy"):
        spamm.density(spamm.Matrix(FOCK), overlap, occupied=OCCUPIED, error=1e-6)
