"""PySCF with our solver in it, against PySCF with its own."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pyscf import dft, gto, scf

with_spamm = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "pyscf_solver.py"))["with_spamm"]

WATER = "O 0 0 0.1; H 0 0.76 -0.5; H 0.1 -0.78 -0.45"
MOLECULES = {"water": (WATER, 0), "OH": ("O 0 0 0; H 0 0 1.02", 1), "H": ("H 0 0 0", 1)}
METHODS = pytest.mark.parametrize("method", ["auto", "spamm"])


@pytest.fixture(autouse=True)
def without_checkpoint_files(monkeypatch):
    """PySCF leaves closing them to the garbage collector, whose warning would fail some other test."""
    monkeypatch.setattr(scf.hf, "MUTE_CHKFILE", True)


def calculation(name, theory, symmetry=False):
    atoms, spin = MOLECULES[name]
    molecule = gto.M(atom=atoms, spin=spin, basis="6-31g", symmetry=symmetry, verbose=0)
    if theory in ("RHF", "UHF", "ROHF", "GHF"):
        return getattr(scf, theory)(molecule)
    mf = getattr(dft, theory)(molecule, xc="pbe0")
    mf.grids.level = 0
    return mf


@cache
def reference(name, theory, temperature=0.0, fix_spin=False):
    # On a grid the energy of OH depends on the direction of its empty pi orbital. This puts it on an axis, as ours is.
    mf = calculation(name, theory, "C2v" if (name, theory, temperature) == ("OH", "UKS", 0) else False)
    if temperature:
        mf = scf.addons.smearing(mf, sigma=temperature, method="fermi", fix_spin=fix_spin)
    mf.run(conv_tol=1e-11, conv_tol_grad=1e-6)
    assert mf.converged
    return mf, mf.nuc_grad_method().kernel()


def assert_agrees(ours, theirs, gradient):
    assert ours.kernel() == pytest.approx(theirs.e_tot, abs=1e-7, rel=0)
    assert ours.converged
    np.testing.assert_allclose(ours.nuc_grad_method().kernel(), gradient, atol=1e-5, rtol=0)


@METHODS
@pytest.mark.parametrize(
    ("name", "theory"),
    [("water", "RHF"), ("water", "RKS"), ("water", "UHF"), ("OH", "UHF"), ("OH", "UKS"), ("H", "UHF"), ("H", "UKS")],
)
def test_energy_and_forces_agree(name, theory, method):
    assert_agrees(with_spamm(calculation(name, theory), method=method), *reference(name, theory))


@METHODS
@pytest.mark.parametrize(
    ("name", "theory", "temperature", "fix_spin"),
    [
        ("water", "RHF", 0.1, False),
        ("water", "RKS", 0.05, False),
        ("OH", "UHF", 0.01, False),
        ("OH", "UHF", 0.05, True),
        ("OH", "UKS", 0.05, False),
        ("H", "UKS", 0.05, False),
        ("H", "UKS", 0.05, True),
    ],
)
def test_smearing_agrees(name, theory, temperature, fix_spin, method):
    theirs, gradient = reference(name, theory, temperature, fix_spin)
    assert theirs.e_tot - theirs.e_free > 1e-5
    ours = with_spamm(calculation(name, theory), temperature=temperature, fix_spin=fix_spin, method=method)
    # Only the free energy is stationary, so the energy is as wrong as the field is unconverged.
    ours.conv_tol_grad = 1e-6
    assert_agrees(ours, theirs, gradient)
    assert ours.e_free == pytest.approx(theirs.e_free, abs=1e-7, rel=0)


@METHODS
def test_a_lone_electron_keeps_its_spin_in_hartree_fock(method):
    assert_agrees(with_spamm(calculation("H", "UHF"), temperature=0.01, method=method), *reference("H", "UHF"))


@METHODS
def test_a_scanner_follows_the_atoms(method):
    scanner = with_spamm(calculation("water", "RHF"), method=method).nuc_grad_method().as_scanner()
    scanner(WATER.replace("0.76", "0.9"))
    energy, gradient = scanner(WATER)
    theirs, expected = reference("water", "RHF")
    assert energy == pytest.approx(theirs.e_tot, abs=1e-7, rel=0)
    np.testing.assert_allclose(gradient, expected, atol=1e-5, rtol=0)


def test_a_scanner_takes_another_molecule():
    scanner = with_spamm(calculation("water", "UHF")).as_scanner()
    for name in "water", "OH":
        theirs, _ = reference(name, "UHF")
        assert scanner(theirs.mol) == pytest.approx(theirs.e_tot, abs=1e-7, rel=0)


@pytest.mark.parametrize(("name", "theory"), [("water", "RKS"), ("OH", "UHF"), ("H", "UHF")])
def test_pyscf_does_not_diagonalise(name, theory, monkeypatch):
    expected = reference(name, theory)
    for owner, function in (scf.hf.SCF, "eig"), (scf.hf.SCF, "_eigh"), (scf.uhf.UHF, "eig"):
        monkeypatch.setattr(owner, function, lambda *_, **__: pytest.fail("PySCF has diagonalised F"))
    ours = with_spamm(calculation(name, theory), method="spamm")
    assert_agrees(ours, *expected)
    assert ours.mo_coeff is None


def test_a_tolerance_below_the_noise_of_the_density_converges():
    ours = with_spamm(calculation("water", "RHF"), temperature=0.01, method="spamm").set(conv_tol=1e-12)
    assert_agrees(ours, *reference("water", "RHF", 0.01))


def test_what_needs_orbitals_is_refused():
    for theory in "ROHF", "GHF":
        with pytest.raises(TypeError, match=theory):
            with_spamm(calculation("OH", theory))
    with pytest.raises(ValueError, match="symmetry"):
        with_spamm(calculation("OH", "UHF", "C2v"))
    with pytest.raises(ValueError, match="temperature"):
        with_spamm(scf.addons.smearing(calculation("water", "RHF"), sigma=0.01))
