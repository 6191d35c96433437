"""Whole iterations, to a promised error."""

import operator
from typing import Any, Literal

from . import _arrays, _engine
from ._call import Call
from ._options import Backend, Tile
from ._results import Density, Iteration, Kind, Step


def inverse_root(
    overlap: Kind,
    *,
    error: float | None = None,
    threshold: float | None = None,
    tile: Tile | None = None,
    precision: Literal["fp32", "mixed", "fp64"] | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
    pattern: object = None,
) -> Iteration[Kind]:
    """S^-1/2, for a symmetric positive definite S. Give either `error` or `threshold`.

    Args:
        overlap: The matrix S. The result's `matrix` has its kind.
        error: The promised relative error of the result, in the Frobenius norm.
        threshold: Uses this threshold in every product, and promises nothing.
        tile: The edge of the square tiles. By default 32, or that of a Matrix.
        precision: By default the cheaper one that keeps the promise.
        backend: By default that of a Matrix, or else "auto": the GPU where one works, and else the CPU.
        gpu: The number of the GPU. By default the one that holds the first matrix, or else the thread's current one.
        reorder: Works in an order that gathers the large entries. The result keeps the given order. By default it
            does so for an `error`, where that pays.
        pattern: A sparse array. The result then has its kind and exactly its places, and is far quicker to return.
            Without one, a sparse result leaves out the entries that the error can spare.

    Raises:
        ValueError: For bad input, and where the promise cannot be kept. The message says why.
    """
    aim = {"error": error, "threshold": threshold}
    call = Call("S", overlap, None, **aim, tile=tile, precision=precision, backend=backend, gpu=gpu, reorder=reorder)
    return Iteration(**_solved(call, None, None, _arrays.is_sparse(overlap), pattern))


def density(
    fock: Kind,
    overlap: object = None,
    *,
    occupied: int,
    error: float | None = None,
    threshold: float | None = None,
    tile: Tile | None = None,
    precision: Literal["fp32", "mixed", "fp64"] | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
    pattern: object = None,
) -> Density[Kind]:
    """The density matrix D of the lowest solutions of F c = e S c, found without diagonalising.

    D S D = D and trace(D S) = occupied: there is no factor 2 for spin. The other arguments are those of `inverse_root`.

    Args:
        fock: The symmetric matrix F. The result's `matrix` has its kind.
        overlap: The symmetric positive definite S. By default the identity.
        occupied: The number of occupied orbitals, which may be 0. The spectrum must have a gap above them.
    """
    aim = {"error": error, "threshold": threshold}
    call = Call("FS", fock, overlap, **aim, tile=tile, precision=precision, backend=backend, gpu=gpu, reorder=reorder)
    metric = None if overlap is None else call.second
    return Density(**_solved(call, metric, _count_of(occupied), _arrays.is_sparse(fock), pattern))


def _count_of(occupied: int) -> int:
    try:
        return operator.index(occupied)
    except TypeError:
        raise ValueError(f"occupied must be an integer, not {occupied!r}") from None


def _solved(
    call: Call, overlap: _engine.Matrix | None, occupied: int | None, is_sparse: bool, pattern: object
) -> dict[str, Any]:
    places = None if pattern is None else _arrays.Pattern(pattern, call.first.shape)
    answer = call.run(_engine.solve, call.first, overlap, occupied, call.options, is_sparse and not places)
    matrix = places.taken_from(answer.matrix) if places else call.result_of(answer)
    report = call.report_of(answer)
    return report | {"matrix": matrix, "steps": [Step(**step) for step in report["steps"]]}
