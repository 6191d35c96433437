"""PySCF with a `spamm.Solver` in place of diagonalisation.

mf = with_spamm(scf.UHF(mol), temperature=0.01)
energy, gradient = mf.kernel(), mf.nuc_grad_method().kernel()
"""

from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray
from pyscf import gto, lib, scf

import spamm

Array = NDArray[np.float64]


def with_spamm(
    mf: Any, *, temperature: float = 0.0, fix_spin: bool = False, error: float = 1e-9, **options: Any
) -> Any:
    """A copy of a molecule's RHF, UHF, RKS or UKS object that finds energies and forces, but no orbitals.

    Args:
        temperature: kT in hartree, which is the `sigma` of PySCF's Fermi smearing. The forces are those of `e_free`.
        fix_spin: With a temperature, each spin keeps its electrons. By default both share one chemical potential.
        error: The relative error of each density matrix. It and the other options go to `spamm.Solver`.
    """
    if not mf.istype("UHF") and (not mf.istype("RHF") or mf.istype("ROHF")):
        raise TypeError(f"{type(mf).__name__} is not RHF, UHF, RKS or UKS")
    if mf.mol.symmetry:
        raise ValueError("point-group symmetry needs orbitals, so build the molecule without it")
    if getattr(mf, "sigma", None):
        raise ValueError("PySCF's smearing needs orbitals, so give with_spamm a temperature instead")
    # PySCF's Hartree-Fock for one electron never shares it between the spins.
    fix_spin = fix_spin or isinstance(mf, scf.uhf.HF1e)
    wrapped = lib.set_class(mf.copy(), (WithSpamm, type(mf)))
    wrapped.temperature, wrapped.fix_spin, wrapped._options = temperature, fix_spin, options | {"error": error}
    wrapped.mo_coeff = wrapped.mo_energy = wrapped.mo_occ = None
    return wrapped


class WithSpamm(scf.hf.SCF):  # type: ignore[misc]
    __name_mixin__ = "Spamm"
    _keys = frozenset({"temperature", "fix_spin", "entropy", "e_free"})
    _solver: spamm.Solver | None = None
    _found: tuple[spamm.Density[Array], ...] = ()

    def scf(self, dm0: Array | None = None) -> float:
        self.build()
        core, overlap = self.get_hcore(), self.get_ovlp()
        can_restart = self._found and self.make_rdm1().shape[-1] == len(overlap)
        density = self.make_rdm1() if dm0 is None and can_restart else dm0
        is_guess = density is None
        if is_guess:
            density = self.get_init_guess(key=self.init_guess)
        self._take(scipy.linalg.block_diag(overlap, overlap) if self._shares_potential() else overlap)
        diis = self.DIIS(self) if self.diis else None
        potential, fock = self.get_veff(self.mol, density), None
        self.e_free, self.converged = np.inf, False
        for cycle in range(self.max_cycle):
            fock = self.get_fock(core, overlap, potential, density, cycle, diis, fock_last=fock)
            if is_guess and cycle == 0 and not self.temperature:
                # Spherical atoms leave a partly filled shell degenerate, as the beta pi pair of OH is, and then no
                # density matrix is the lowest. An eigensolver lets rounding choose; this ramp chooses instead.
                # Between two S it stays small in a basis that is nearly linearly dependent.
                fock = fock + overlap @ np.diag(np.linspace(0, 1e-2, len(overlap))) @ overlap
            previous, last_energy = density, self.e_free
            density = self._occupy(fock)
            potential = self.get_veff(self.mol, density, previous, potential)
            self.e_tot = self.energy_tot(density, core, potential)
            self.e_free = self.e_tot - self.temperature * self.entropy
            self.cycles = cycle + 1
            plain_fock = np.array(self.get_fock(core, overlap, potential, density))
            product = plain_fock @ density @ overlap
            commutator = np.linalg.norm(product - product.swapaxes(-1, -2))
            # The error of D enters the energy in first order, so smaller changes than this are noise.
            noise = self._options["error"] * abs(np.vdot(plain_fock, density))
            has_settled = abs(self.e_free - last_energy) < max(self.conv_tol, noise)
            if has_settled and commutator < (self.conv_tol_grad or self.conv_tol**0.5 / 10):
                self.converged = True
                break
        # W must come from F itself, without extrapolation or a level shift.
        self._occupy(np.array(self.get_fock(core, overlap, potential, density)))
        scf.hf.SCF._finalize(self)
        return float(self.e_tot)

    def make_rdm1(self, *_: object, **__: object) -> Array:
        return self._by_spin([found.matrix for found in self._found])

    def nuc_grad_method(self) -> Any:
        gradients = super().Gradients()
        return lib.set_class(gradients, (SpammGradients, type(gradients)))

    Gradients = nuc_grad_method

    def _shares_potential(self) -> bool:
        return bool(self.istype("UHF") and self.temperature and not self.fix_spin)

    def _take(self, overlap: Array) -> None:
        if self._solver is None:
            self._solver = spamm.Solver(overlap, **self._options)
        else:
            self._solver.update(overlap)

    def _occupy(self, fock: Array) -> Array:
        assert self._solver
        if self._shares_potential():
            problems = [(scipy.linalg.block_diag(*fock), sum(self.nelec))]
        else:
            problems = list(zip(fock, self.nelec, strict=True)) if fock.ndim == 3 else [(fock, self.mol.nelectron / 2)]
        self._found = tuple(self._solver.density(f, occupied=n, temperature=self.temperature) for f, n in problems)
        self.entropy = sum(found.entropy for found in self._found) * (1 if self.istype("UHF") else 2)
        return self.make_rdm1()

    def _by_spin(self, matrices: list[Array]) -> Array:
        if self._shares_potential():
            n = len(matrices[0]) // 2
            return np.array([matrices[0][:n, :n], matrices[0][n:, n:]])
        return np.array(matrices) if self.istype("UHF") else 2 * matrices[0]


class SpammGradients:
    base: WithSpamm

    def kernel(self, atmlst: list[int] | None = None) -> Any:
        if not self.base._found:
            self.base.run()
        # Without orbital energies PySCF would run the calculation again.
        return super().kernel(mo_energy=(), atmlst=atmlst)  # type: ignore[misc]

    def make_rdm1e(self, *_: object) -> Array:
        return self.base._by_spin([found.energy_density() for found in self.base._found])

    def _tag_rdm1(self, density: Array, *_: object, **__: object) -> Array:
        return density


if __name__ == "__main__":
    radical = gto.M(atom="O 0 0 0; H 0 0 0.97", basis="6-31g", spin=1, verbose=0)
    for name, mf in ("spamm", with_spamm(scf.UHF(radical))), ("PySCF", scf.UHF(radical)):
        energy, gradient = mf.kernel(), mf.nuc_grad_method().kernel()
        print(f"{name} {energy:.9f} hartree, force on H {-gradient[1, 2]:.6f} hartree/bohr")
