"""What each of three ranks does for test_processes.py. The last has no rows."""

import os
import signal
import sys
import threading

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
from mpi4py import MPI

import spamm

comm = MPI.COMM_WORLD
N = 200
rows = np.random.default_rng(0).permutation(N)[[slice(0, 130), slice(130, N), slice(0, 0)][comm.rank]]


def system(phase):
    bonds = np.diag(np.where(np.arange(N - 1) % 2, 0.3, 1.0), 1)
    return -(phase * bonds + np.conj(phase) * bonds.T), np.eye(N) + 0.1 * (bonds + bonds.T)


def solutions():
    fock, overlap = system(1.0)
    solver = spamm.Solver(overlap[rows], error=1e-8, comm=comm, rows=rows)
    for kind, phase in [(np.asarray, 1.0), (scipy.sparse.csc_array, 1.0), (scipy.sparse.csr_array, np.exp(0.3j))]:
        fock, _ = system(phase)
        levels, orbitals = scipy.linalg.eigh(fock, overlap, subset_by_index=(0, N // 2 - 1))
        density = orbitals @ orbitals.conj().T
        found = solver.density(kind(fock[rows]), occupied=N // 2)
        assert type(found.matrix) is type(kind(fock))
        assert np.linalg.norm(found.matrix - density[rows]) < 1e-8 * np.linalg.norm(density)
        assert np.linalg.norm(found.energy_density() - (orbitals * levels @ orbitals.conj().T)[rows]) < 1e-6
        np.testing.assert_allclose(found.populations, (density @ overlap).diagonal().real[rows], atol=1e-7)
        assert len(set(comm.allgather(found.band_energy))) == 1

    places = scipy.sparse.csr_array(overlap[rows])
    solver.update(np.eye(N)[rows], pattern=places)
    found = solver.density(fock[rows] if len(rows) else None, chemical_potential=0.0, temperature=0.1)
    assert np.array_equal(found.matrix.indices, places.indices)
    assert found.trace == pytest.approx(N / 2)


def refusals():
    fock, overlap = system(1.0)
    with pytest.raises(ValueError, match="on rank 1: tile cannot be 'x'"):
        spamm.Solver(overlap[rows], error=1e-6, tile="x" if comm.rank == 1 else 32, comm=comm, rows=rows)
    with pytest.raises(ValueError, match="the same error"):
        spamm.Solver(overlap[rows], error=10.0 ** -(5 + comm.rank), comm=comm, rows=rows)
    solver = spamm.Solver(overlap[rows], error=1e-6, comm=comm, rows=rows)
    with pytest.raises(ValueError, match="on rank 1: F has an entry that is not finite"):
        solver.density(fock[rows] * (np.nan if comm.rank == 1 else 1.0), occupied=N // 2)
    with pytest.raises(ValueError, match="no gap"):
        solver.density(overlap[rows], occupied=N // 2)
    assert solver.density(fock[rows], occupied=N // 2).trace == pytest.approx(N / 2)


def interrupt():
    fock, overlap = system(1.0)
    solver = spamm.Solver(overlap[rows], error=1e-10, comm=comm, rows=rows)

    def press_ctrl_c_during_the_call():
        while signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    sys.setswitchinterval(1e-5)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if comm.rank == 1:
        threading.Thread(target=press_ctrl_c_during_the_call).start()
    with pytest.raises(KeyboardInterrupt):
        solver.density(fock[rows], occupied=N / 2, temperature=0.01)
    assert solver.density(fock[rows], occupied=N // 2).trace == pytest.approx(N / 2)


globals()[sys.argv[1]]()
