"""Sparse approximate matrix multiplication (SpAMM), on a CUDA GPU or the CPU.

    c = spamm.multiply(a, b, error=1e-6)
    d = spamm.density(fock, overlap, occupied=640, error=1e-6).matrix

A matrix is a NumPy array, a SciPy sparse array, a PyTorch tensor, a dense or sparse CuPy array or a `spamm.Matrix`. A
result has the kind of the first matrix that went in. Bad input raises ValueError.
Calls release the GIL, and Ctrl-C stops them.
"""

from . import _engine
from ._density import Solver, density
from ._explore import explore
from ._inverse_root import inverse_root
from ._matrix import Matrix
from ._memory import release_memory
from ._products import analyze, measure, multiply
from ._results import Analysis, Density, Iteration, Measurement, Step

__version__ = _engine.version
__all__ = [
    "Analysis",
    "Density",
    "Iteration",
    "Matrix",
    "Measurement",
    "Solver",
    "Step",
    "analyze",
    "density",
    "explore",
    "inverse_root",
    "measure",
    "multiply",
    "release_memory",
]
