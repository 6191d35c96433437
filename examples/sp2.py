"""SP2 purification written by hand on `spamm.Matrix`, which stays on the device from the first step to the last."""

import numpy as np
import scipy.sparse

import spamm


def purified(hamiltonian: "scipy.sparse.csr_array[np.float64]", occupied: int, threshold: float) -> spamm.Matrix:
    """The projector on the lowest `occupied` eigenvectors."""
    radius = abs(hamiltonian).sum(axis=1).max()
    x = spamm.Matrix((radius * scipy.sparse.eye_array(hamiltonian.shape[0]) - hamiltonian) / (2 * radius))
    for _ in range(100):
        square = spamm.multiply(x, x, threshold=threshold, drop=threshold)
        if abs(x.trace() - square.trace()) < threshold * occupied:
            return x
        # X^2 lowers the trace, and 2X - X^2 raises it.
        x = square if x.trace() > occupied else 2 * x - square
    raise RuntimeError("no convergence: is there a gap above the occupied orbitals?")


def chain(atoms: int) -> "scipy.sparse.csr_array[np.float64]":
    """Two kinds of atom alternate, which opens a gap at half filling."""
    onsite = scipy.sparse.diags_array(np.resize([-1.0, 1.0], atoms))
    hopping = -0.5 * scipy.sparse.eye_array(atoms, k=1)
    return scipy.sparse.csr_array(onsite + hopping + hopping.T, dtype=np.float64)


if __name__ == "__main__":
    h = chain(4000)
    projector = purified(h, occupied=2000, threshold=1e-8)
    print(projector)
    print(f"trace {projector.trace():.4f}, band energy {(projector @ spamm.Matrix(h)).trace():.4f}")
