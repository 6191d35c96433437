"""Density matrices: one at a time, or the many of one calculation."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _engine
from ._call import Call
from ._interrupts import sized
from ._matrix import matrix_of, options_for
from ._options import Backend, Method, Tile
from ._ranks import SolverOnRanks
from ._results import Density, Kind, with_steps


def density(
    fock: Kind,
    overlap: object = None,
    *,
    occupied: float | None = None,
    chemical_potential: float | None = None,
    temperature: float = 0.0,
    error: float | None = None,
    threshold: float | None = None,
    method: Method = "auto",
    tile: Tile | None = None,
    precision: Literal["fp32", "mixed", "fp64"] | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
    pattern: object = None,
    comm: object = None,
    rows: object = None,
) -> Density[Kind]:
    """The density matrix D = C f C^T, where F C = S C e. The other arguments are those of `inverse_root`.

    An orbital's occupation f is at most 1, so trace(D S) = occupied: there is no factor 2 for spin.

    Args:
        fock: The symmetric or Hermitian matrix F. The result's `matrix` has its kind.
        overlap: The positive definite S. By default the identity.
        occupied: The number of occupied orbitals, which may be 0. Without a temperature it is a whole number, and the
            spectrum must have a gap above them.
        chemical_potential: In place of `occupied`: the energy up to which the orbitals are occupied.
        temperature: kT of the Fermi function, in the units of F.
        method: "spamm", "dense" for the eigensolver, or by default whichever should be faster. A threshold, a tile or a
            precision means "spamm".
        comm: With `rows`, as in `Solver`.
    """
    options: dict[str, Any] = {
        "error": error,
        "threshold": threshold,
        "method": method,
        "tile": tile,
        "precision": precision,
    }
    options |= {"backend": backend, "gpu": gpu, "reorder": reorder}
    if comm is not None or rows is not None:
        solver = Solver(overlap, **options, pattern=pattern, comm=comm, rows=rows)
        return solver.density(fock, occupied=occupied, chemical_potential=chemical_potential, temperature=temperature)

    def begin() -> tuple[Call, _engine.Solver]:
        call = Call("FS", fock, overlap, **options)
        return call, _engine.make_solver(call.options, None if overlap is None else call.second, call.first)

    return _Question(begin, fock, pattern, occupied, chemical_potential, temperature).answered()


class Solver:
    """Finds the density matrices of one calculation. The arguments are those of `spamm.density`.

    It keeps S on the device, with its factor, the order, the gap and the thresholds that have worked. The promised
    error holds in every call, also when all of that has become wrong. It does not depend on the arrays of S and of the
    pattern.

    Args:
        comm: An mpi4py communicator, whose ranks then make every call together, `energy_density` too. Each gives and
            gets only its own rows of the matrices, with all their columns. All get the same figures or the same error.
        rows: With `comm`: the indices of this rank's rows, in the order in which its matrices have them. May be empty.
    """

    def __init__(
        self,
        overlap: object = None,
        *,
        error: float | None = None,
        threshold: float | None = None,
        method: Method = "auto",
        tile: Tile | None = None,
        precision: Literal["fp32", "mixed", "fp64"] | None = None,
        backend: Backend | None = None,
        gpu: int | None = None,
        reorder: bool | None = None,
        pattern: object = None,
        comm: object = None,
        rows: object = None,
    ) -> None:
        given: dict[str, object] = {"error": error, "threshold": threshold, "method": method, "tile": tile}
        given |= {"precision": precision, "backend": backend, "gpu": gpu, "reorder": reorder}
        self._on_ranks = None if comm is None else SolverOnRanks(comm, rows, overlap, pattern, given)
        if self._on_ranks:
            return
        if rows is not None:
            raise ValueError("rows are for a solver with a communicator, so give comm too")
        options = options_for(overlap, **given)
        matrix = None if overlap is None else matrix_of(overlap, "S", options.gpu)
        self._solver = _engine.make_solver(options, matrix, matrix)
        self._pattern = _own_copy(pattern)
        if matrix:
            sized(matrix.shape, _engine.load_overlap, self._solver)

    def density(
        self,
        fock: Kind,
        *,
        occupied: float | None = None,
        chemical_potential: float | None = None,
        temperature: float = 0.0,
    ) -> Density[Kind]:
        """As `spamm.density`."""
        if self._on_ranks:
            return self._on_ranks.density(fock, lambda: _filling(occupied, chemical_potential, temperature))
        solver = self._solver

        def begin() -> tuple[Call, _engine.Solver]:
            return Call("F", fock, None, gpu=solver.gpu, backend="cpu" if solver.gpu is None else None), solver

        return _Question(begin, fock, self._pattern, occupied, chemical_potential, temperature).answered()

    def update(self, overlap: object, *, pattern: object = None) -> None:
        """Takes the overlap after the atoms have moved, and refines its factor. With no pattern, the last stays."""
        if self._on_ranks:
            self._on_ranks.update(overlap, pattern)
            return
        matrix = matrix_of(overlap, "S", self._solver.gpu)
        copied = self._pattern if pattern is None else _own_copy(pattern)
        self._solver = sized(matrix.shape, _engine.moved, self._solver, matrix)
        self._pattern = copied


@dataclass
class _Question:
    """It can be put again, for what few callers need. So a result holds the caller's F, and no copy on the device."""

    begin: Callable[[], tuple[Call, _engine.Solver]]
    fock: object
    pattern: Any
    occupied: float | None
    potential: float | None
    temperature: float

    def answered(self) -> Density[Any]:
        call, answer, shaped = self._run(wants_energy_density=False)
        matrix, fingerprint = shaped(answer.matrix), answer.fingerprint
        report = with_steps(call.report_of(answer))
        trace, error = report["trace"], report["error_estimate"]
        found: Density[Any] = Density(matrix=matrix, **report)
        found._later = (lambda: self._energy_density(fingerprint), lambda: self._populations(matrix, trace, error))
        return found

    def _run(self, *, wants_energy_density: bool) -> tuple[Call, _engine.Answer, Callable[[_engine.Matrix], Any]]:
        filling = _filling(self.occupied, self.potential, self.temperature)
        call, solver = self.begin()
        places = None if self.pattern is None else _arrays.Pattern(self.pattern, call.first.shape)
        is_sparse = _arrays.is_sparse(self.fock) and not places
        answer = call.run(_engine.density, solver, call.first, filling, wants_energy_density, is_sparse)
        return call, answer, places.taken_from if places else call.result_of

    def _energy_density(self, fingerprint: list[float]) -> Any:
        _, answer, shaped = self._run(wants_energy_density=True)
        if not all(math.isclose(*pair, rel_tol=1e-11) for pair in zip(fingerprint, answer.fingerprint, strict=True)):
            raise ValueError("F or S has been changed since this density matrix was found")
        return shaped(answer.energy_density)

    def _populations(self, result: object, trace: float, error: float) -> NDArray[np.float64]:
        matrix = matrix_of(result, "D")
        return np.array(sized(matrix.shape, _engine.populations, matrix, self.begin()[1].overlap(), trace, error))


def _filling(occupied: object, potential: object, temperature: object) -> _engine.Filling:
    return _engine.Filling(
        _number("occupied", occupied),
        _number("chemical_potential", potential),
        _number("temperature", temperature) or 0.0,
    )


def _number(name: str, value: object) -> float | None:
    value = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if value is not None and not isinstance(value, numbers.Real):
        raise ValueError(f"{name} must be a number, not {value!r}")
    return None if value is None else float(value)


def _own_copy(pattern: Any) -> object:
    return pattern.copy() if _arrays.is_sparse(pattern) else pattern
