"""The inverse root, to a promised error."""

from typing import Literal

from . import _arrays, _engine
from ._call import Call
from ._options import Backend, Tile
from ._results import Iteration, Kind, with_steps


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
    """S^-1/2, for a symmetric or Hermitian, positive definite S. Give either `error` or `threshold`.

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
    places = None if pattern is None else _arrays.Pattern(pattern, call.first.shape)
    answer = call.run(_engine.inverse_root, call.first, call.options, _arrays.is_sparse(overlap) and not places)
    matrix = places.taken_from(answer.matrix) if places else call.result_of(answer.matrix)
    return Iteration(matrix=matrix, **with_steps(call.report_of(answer)))
