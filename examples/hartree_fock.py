"""Hartree-Fock for two water molecules, with PySCF's integrals and `spamm.density` in place of diagonalisation."""

from pyscf import gto, lib, scf

import spamm

WATER_DIMER = """
O -1.551 -0.115  0.000;  H -1.934  0.763  0.000;  H -0.600  0.041  0.000
O  1.351  0.111  0.000;  H  1.680 -0.374 -0.759;  H  1.680 -0.374  0.759
"""


def energy_by_purification(molecule: gto.Mole) -> float:
    method = scf.RHF(molecule)
    core, overlap, density = method.get_hcore(), method.get_ovlp(), method.get_init_guess()
    diis = lib.diis.DIIS()
    for cycle in range(50):
        potential = method.get_veff(molecule, density)
        fock = core + potential
        gradient = fock @ density @ overlap - overlap @ density @ fock
        if cycle > 0:  # The guess is not a projector, so its gradient means nothing.
            if abs(gradient).max() < 1e-6:
                return float(method.energy_tot(density, core, potential))
            fock = diis.update(fock, gradient)
        # Each orbital holds two electrons.
        density = 2 * spamm.density(fock, overlap, occupied=molecule.nelectron // 2, error=1e-10).matrix
    raise RuntimeError("the field did not become self-consistent")


if __name__ == "__main__":
    dimer = gto.M(atom=WATER_DIMER, basis="6-31g", verbose=0)
    print(f"spamm {energy_by_purification(dimer):.10f} hartree")
    print(f"PySCF {scf.RHF(dimer).run(conv_tol=1e-11).e_tot:.10f} hartree")
