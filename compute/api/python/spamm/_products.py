"""One product: computed, measured, or only analysed."""

import warnings
from typing import Literal, cast

import numpy as np

from . import _arrays, _engine, _gpu_arrays
from ._call import Call
from ._matrix import Matrix, chained
from ._options import Backend, Precision, Tile, engine_options
from ._results import Analysis, Kind, Measurement

_DEFAULT_TILE = 32


def multiply(
    a: Kind,
    b: object = None,
    *,
    error: float | None = None,
    threshold: float | None = None,
    ratio: float | None = None,
    max_error: float | None = None,
    drop: float = 0.0,
    tile: Tile | None = None,
    precision: Precision | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
    symmetric: bool = False,
) -> Kind:
    """The product of a and b, without the tile products that are small, as a matrix of a's kind.

    Give exactly one of `error`, `threshold`, `ratio` and `max_error`. A threshold is the quickest cut, since it needs
    no analysis.

    Args:
        a: The left matrix.
        b: The right matrix. By default a.
        error: The most that the relative error may be, in the Frobenius norm, with rounding and dropping included.
        threshold: Skips the tile products whose two norms multiply to less.
        ratio: The share of the tile products to keep, above 0 and up to 1.
        max_error: The most that the bound on the absolute error of skipping may be.
        drop: Tiles of the result with a smaller norm are not kept.
        tile: The edge of the square tiles. By default 32, or that of a Matrix.
        precision: By default fp32 where both matrices hold 32-bit or narrower floats, and else fp64. It is fp64 too
            where the product would underflow in fp32, or its rounding may exceed `max_error`.
        backend: By default that of a Matrix, or else "auto": the GPU where one works, and else the CPU.
        gpu: The number of the GPU. By default the one that holds a, or else the thread's current one.
        reorder: Works in an order that gathers the large entries of square matrices. The result keeps the given order.
            By default it does so for an `error`, where that pays.
        symmetric: For the square of a symmetric matrix: computes one triangle, and mirrors it.

    Raises:
        ValueError: For bad input, for an error that the precision cannot reach, and for a product that underflows.
    """
    right = a if b is None else b
    by_threshold_alone = (error, ratio, max_error) == (None, None, None) and not reorder and not symmetric
    if threshold is not None and by_threshold_alone and isinstance(a, Matrix) and isinstance(right, Matrix):
        if (tile, backend, gpu, reorder) == (None, None, None, None) and precision in (None, "mixed", "fp64"):
            return cast("Kind", chained(a, right, engine_options(threshold=threshold, drop=drop, precision=precision)))
    elif threshold is not None and by_threshold_alone and backend in (None, "auto", "cuda"):
        edge = _DEFAULT_TILE if tile is None else tile
        if quick := _gpu_arrays.quick_product(a, right, threshold, drop, edge, precision, gpu):
            for warning in quick[1]:
                warnings.warn(warning, RuntimeWarning, stacklevel=2)
            return cast("Kind", quick[0])

    cut = {"error": error, "threshold": threshold, "ratio": ratio, "max_error": max_error}
    settings = {"tile": tile, "backend": backend, "gpu": gpu, "reorder": reorder, "symmetric": symmetric}
    call = Call("AB", a, b, precision=precision, **cut, **settings, drop=drop)
    return cast("Kind", call.result_of(call.run(_engine.multiply, call.first, call.second, call.options, False).matrix))


def measure(
    a: Kind,
    b: object = None,
    *,
    error: float | None = None,
    threshold: float | None = None,
    ratio: float | None = None,
    max_error: float | None = None,
    drop: float = 0.0,
    tile: Tile | None = None,
    precision: Precision | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
    symmetric: bool = False,
    measure: Literal["exact", "probe"] = "exact",
) -> Measurement[Kind]:
    """As `multiply`, and also reports the product's work, time and error.

    Args:
        measure: "exact" costs a product in fp64 with nothing skipped. "probe" estimates the error in one pass.
    """
    cut = {"error": error, "threshold": threshold, "ratio": ratio, "max_error": max_error}
    settings = {"tile": tile, "backend": backend, "gpu": gpu, "reorder": reorder, "symmetric": symmetric}
    call = Call("AB", a, b, precision=precision, **cut, **settings, drop=drop, measure=measure)
    answer = call.run(_engine.multiply, call.first, call.second, call.options, True)
    return Measurement(matrix=call.result_of(answer.matrix), **call.report_of(answer))


def analyze(
    a: object,
    b: object = None,
    *,
    error: float | None = None,
    threshold: float | None = None,
    ratio: float | None = None,
    max_error: float | None = None,
    tile: Tile | None = None,
    precision: Precision | None = None,
    backend: Backend | None = None,
    gpu: int | None = None,
    reorder: bool | None = None,
) -> Analysis:
    """The threshold, the workload and the error bound of a product. The arguments are those of `multiply`.

    All follow from the tile norms, so nothing is multiplied unless the cut is an `error`. The workload is a SciPy
    array where a is sparse or a Matrix, and else a NumPy array. With `reorder` it is in the new order.
    """
    cut = {"error": error, "threshold": threshold, "ratio": ratio, "max_error": max_error}
    call = Call("AB", a, b, precision=precision, **cut, tile=tile, backend=backend, gpu=gpu, reorder=reorder)
    answer = call.run(_engine.analyze, call.first, call.second, call.options)
    workload = _arrays.sparse_of(answer.matrix).astype(np.int32)
    stays_sparse = isinstance(a, Matrix) or _arrays.is_sparse(a)
    return Analysis(workload=workload if stays_sparse else workload.toarray(), **call.report_of(answer))
