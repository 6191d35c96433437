"""The density matrix of a dimerised chain whose rows are spread over ranks: mpirun -n 3 python ranks.py"""

import numpy as np
import scipy.sparse
from mpi4py import MPI

import spamm

comm = MPI.COMM_WORLD
n = 6000

# Blocks of 100 rows, dealt in turn. Each rank builds only its own.
rows = np.flatnonzero(np.arange(n) // 100 % comm.size == comm.rank)
own = np.arange(len(rows))
partners = np.concatenate([rows ^ 1, (rows + 2 * (rows % 2) - 1) % n])
hopping = np.repeat([-1.0, -0.5], len(rows))
fock = scipy.sparse.csr_array((hopping, (np.tile(own, 2), partners)), shape=(len(rows), n))

solver = spamm.Solver(error=1e-6, pattern=fock, comm=comm, rows=rows)
found = solver.density(fock, occupied=n // 2)

# D comes back with the same rows and places as F.
energy = comm.allreduce(float((found.matrix * fock).sum()))
if comm.rank == 0:
    print(f"band energy {energy / n:.6f} for each site, on {found.ranks} ranks")
