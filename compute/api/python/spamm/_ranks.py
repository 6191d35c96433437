"""A solver whose rows are spread over the ranks of an mpi4py communicator."""

import importlib
import json
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import scipy.sparse

from . import _arrays, _engine
from ._options import engine_options
from ._results import Density, with_steps

_Parts = TypeVar("_Parts")


class _Transport:
    """The engine's messages, on a duplicate of the communicator."""

    def __init__(self, comm: Any) -> None:
        self._comm = None
        self._mpi = importlib.import_module("mpi4py.MPI")
        if not isinstance(comm, self._mpi.Intracomm) or comm == self._mpi.COMM_NULL:
            raise ValueError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
        self._comm = duplicate = comm.Dup()
        duplicate.Set_errhandler(self._mpi.ERRORS_ARE_FATAL)
        self.rank, self.size = duplicate.rank, duplicate.size
        self.all_gather, self.all_to_all = duplicate.Allgather, duplicate.Alltoall
        self._start_send, self._start_receive = duplicate.Isend, duplicate.Irecv
        self._sends: list[object] = []
        self._receives: list[object] = []

    def __del__(self) -> None:
        if self._comm is not None and not self._mpi.Is_finalized():
            self._comm.Free()

    def send(self, to: int, data: memoryview) -> None:
        self._sends.append(self._start_send(data, to))

    def receive(self, source: int, data: memoryview) -> None:
        self._receives.append(self._start_receive(data, source))

    def await_sends(self) -> None:
        self._mpi.Request.Waitall(self._sends)
        self._sends.clear()

    def await_receives(self) -> None:
        self._mpi.Request.Waitall(self._receives)
        self._receives.clear()


class SolverOnRanks:
    """What `Solver` is when it has a communicator."""

    def __init__(
        self, comm: object, rows: object, overlap: object, pattern: object, options: dict[str, object]
    ) -> None:
        def prepare() -> tuple[_engine.Options, list[int], _engine.Matrix | None, _engine.Matrix | None]:
            return engine_options(**options), _indices(rows), _rows_of(overlap, "S"), _pattern_of(pattern)

        self._pattern = pattern
        with _together() as stop:
            refusal, given = _tried(prepare)
            parts = given or (_engine.Options(), [], None, None)
            self._solver = _engine.solver_on_ranks(_Transport(comm), refusal, *parts, stop)

    def update(self, overlap: object, pattern: object) -> None:
        with _together() as stop:
            refusal, parts = _tried(lambda: (_rows_of(overlap, "S"), _pattern_of(pattern)))
            self._solver = self._solver.moved(refusal, *(parts or (None, None)), stop)
        self._pattern = self._pattern if pattern is None else pattern

    def density(self, fock: object, filling: Callable[[], _engine.Filling]) -> Density[Any]:
        def prepare() -> tuple[_engine.Matrix | None, _engine.Filling | None]:
            return _rows_of(fock, "F"), filling()

        with _together() as stop:
            refusal, parts = _tried(prepare)
            found = self._solver.density(refusal, *(parts or (None, None)), stop)
        model = fock if self._pattern is None else self._pattern

        def energy_density() -> Any:
            with _together():
                return _shaped_like(model, found.energy_density())

        report = with_steps(json.loads(found.answer.json))
        result: Density[Any] = Density(matrix=_shaped_like(model, found.answer.matrix), **report)
        result._later = (energy_density, lambda: np.array(found.populations()))
        return result


@contextmanager
def _together() -> Iterator[_engine.Stop]:
    """Holds Ctrl-C back until all ranks have left the call. Raised within a message, it would leave them waiting."""
    stop = _engine.Stop()
    usual = signal.getsignal(signal.SIGINT)
    holds_back = threading.current_thread() is threading.main_thread() and callable(usual)
    caught: list[int] = []

    def note(number: int, _: object) -> None:
        caught.append(number)
        stop.request()

    if holds_back:
        signal.signal(signal.SIGINT, note)
    try:
        yield stop
    except _engine.Cancelled:
        if not caught:
            raise KeyboardInterrupt from None
        raise
    finally:
        if holds_back:
            signal.signal(signal.SIGINT, usual)
        if caught:
            signal.raise_signal(signal.SIGINT)


def _tried(prepare: Callable[[], _Parts]) -> tuple[str | None, _Parts | None]:
    """The engine takes what goes wrong here to all ranks."""
    try:
        return None, prepare()
    except Exception as error:
        return str(error) or type(error).__name__, None


def _indices(rows: object) -> list[int]:
    indices = np.asarray(rows)
    if indices.ndim != 1 or (indices.size > 0 and indices.dtype.kind not in "iu"):
        raise ValueError("with a communicator, rows must list the indices of this rank's rows, as whole numbers")
    return [int(index) for index in indices.tolist()]


def _rows_of(array: Any, name: str) -> _engine.Matrix | None:
    return None if array is None or np.shape(array)[:1] == (0,) else _arrays.borrowed(array, name)


def _pattern_of(array: object) -> _engine.Matrix | None:
    if array is not None and not scipy.sparse.issparse(array):
        raise ValueError(f"the pattern must be a sparse array of SciPy, not a {type(array).__name__}")
    return _rows_of(array, "the pattern")


def _shaped_like(model: object, matrix: _engine.Matrix) -> Any:
    return _arrays.sparse_of(matrix) if model is None else _arrays.shaped_like(model, matrix)
