"""Density matrices: one at a time, or the many of one calculation."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _complex, _engine
from ._call import Call
from ._interrupts import sized
from ._matrix import matrix_of, options_for
from ._options import Backend, Method, Tile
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
    """
    options: dict[str, object] = {
        "error": error,
        "threshold": threshold,
        "method": method,
        "tile": tile,
        "precision": precision,
    }
    options |= {"backend": backend, "gpu": gpu, "reorder": reorder}
    is_complex = _complex.is_complex(fock) or _complex.is_complex(overlap)

    def begin() -> tuple[Call, _engine.Solver]:
        f, s = (_complex.real_form(x) if is_complex and x is not None else x for x in (fock, overlap))
        call = Call("FS", f, s, **options)
        return call, _engine.make_solver(call.options, None if s is None else call.second, call.first)

    return _Question(begin, fock, pattern, is_complex, occupied, chemical_potential, temperature).answered()


class Solver:
    """Finds the density matrices of one calculation. The arguments are those of `spamm.density`.

    It keeps S on the device, with its factor, the order, the gap and the thresholds that have worked. The promised
    error holds in every call, also when all of that has become wrong. It does not depend on the arrays of S and of the
    pattern. For a complex F, S must be complex too.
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
    ) -> None:
        given = {"error": error, "threshold": threshold, "method": method, "tile": tile, "precision": precision}
        options = options_for(overlap, **given, backend=backend, gpu=gpu, reorder=reorder)
        self._has_overlap = overlap is not None
        self._is_complex = _complex.is_complex(overlap)
        matrix = None if overlap is None else self._read(overlap, options.gpu)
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
        solver = self._solver
        is_complex = self._is_complex or _complex.is_complex(fock)
        if self._has_overlap and is_complex != self._is_complex:
            raise ValueError("F is complex, so give the Solver a complex overlap too")

        def begin() -> tuple[Call, _engine.Solver]:
            f = _complex.real_form(fock) if is_complex else fock
            return Call("F", f, None, gpu=solver.gpu, backend="cpu" if solver.gpu is None else None), solver

        return _Question(begin, fock, self._pattern, is_complex, occupied, chemical_potential, temperature).answered()

    def update(self, overlap: object, *, pattern: object = None) -> None:
        """Takes the overlap after the atoms have moved, and refines its factor. With no pattern, the last stays."""
        matrix = self._read(overlap, self._solver.gpu)
        copied = self._pattern if pattern is None else _own_copy(pattern)
        self._solver = sized(matrix.shape, _engine.moved, self._solver, matrix)
        self._has_overlap, self._is_complex, self._pattern = True, _complex.is_complex(overlap), copied

    @staticmethod
    def _read(overlap: object, gpu: int | None) -> _engine.Matrix:
        return matrix_of(_complex.real_form(overlap) if _complex.is_complex(overlap) else overlap, "S", gpu)


@dataclass
class _Question:
    """It can be put again, for what few callers need. So a result holds the caller's F, and no copy on the device."""

    begin: Callable[[], tuple[Call, _engine.Solver]]
    fock: object
    pattern: Any
    is_complex: bool
    occupied: float | None
    potential: float | None
    temperature: float

    def answered(self) -> Density[Any]:
        call, answer, shaped = self._run(wants_energy_density=False)
        matrix, fingerprint = shaped(answer.matrix), answer.fingerprint
        report = with_steps(call.report_of(answer))
        trace, error = report["trace"], report["error_estimate"]
        if self.is_complex:
            report |= {key: report[key] / 2 for key in ("band_energy", "trace", "entropy")}
            report |= {"n": report["n"] // 2, "occupied": self.occupied}
        found: Density[Any] = Density(matrix=matrix, **report)
        found._later = (lambda: self._energy_density(fingerprint), lambda: self._populations(matrix, trace, error))
        return found

    def _run(self, *, wants_energy_density: bool) -> tuple[Call, _engine.Answer, Callable[[_engine.Matrix], Any]]:
        count = _number("occupied", self.occupied)
        copies = 2 if self.is_complex else 1
        filling = _engine.Filling(
            None if count is None else copies * count,
            _number("chemical_potential", self.potential),
            _number("temperature", self.temperature) or 0.0,
        )
        if self.is_complex and not self.temperature and count is not None and not count.is_integer():
            raise ValueError(f"{count} occupied orbitals are not a whole number, which needs a temperature")
        call, solver = self.begin()
        pattern = self.pattern
        if self.is_complex and _arrays.is_sparse(pattern):
            pattern = _complex.real_form(pattern)
        places = None if pattern is None else _arrays.Pattern(pattern, call.first.shape)
        is_sparse = _arrays.is_sparse(self.fock) and not places
        try:
            answer = call.run(_engine.density, solver, call.first, filling, wants_energy_density, is_sparse)
        except ValueError as refusal:
            if not self.is_complex:
                raise
            meaning = (
                "This is of the real form: it has every row and orbital twice, and is symmetric if they are Hermitian"
            )
            raise ValueError(f"{refusal}. {meaning}") from None

        def shaped(matrix: _engine.Matrix) -> Any:
            result = places.taken_from(matrix) if places else call.result_of(matrix)
            return _complex.from_real_form(result, self.pattern if places else self.fock) if self.is_complex else result

        return call, answer, shaped

    def _energy_density(self, fingerprint: list[float]) -> Any:
        _, answer, shaped = self._run(wants_energy_density=True)
        if not all(math.isclose(*pair, rel_tol=1e-11) for pair in zip(fingerprint, answer.fingerprint, strict=True)):
            raise ValueError("F or S has been changed since this density matrix was found")
        return shaped(answer.energy_density)

    def _populations(self, result: object, trace: float, error: float) -> NDArray[np.float64]:
        matrix = matrix_of(_complex.real_form(result) if self.is_complex else result, "D")
        found = np.array(sized(matrix.shape, _engine.populations, matrix, self.begin()[1].overlap(), trace, error))
        return (found[::2] + found[1::2]) / 2 if self.is_complex else found


def _number(name: str, value: object) -> float | None:
    value = value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value
    if value is not None and not isinstance(value, numbers.Real):
        raise ValueError(f"{name} must be a number, not {value!r}")
    return None if value is None else float(value)


def _own_copy(pattern: Any) -> object:
    return pattern.copy() if _arrays.is_sparse(pattern) else pattern
