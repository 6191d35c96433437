"""What every function does before and after its call into the engine."""

import json
import warnings
from typing import Any

import numpy as np

from . import _engine, _gpu_arrays
from ._matrix import Matrix, options_for, shaped_like, source_of
from ._options import Real


class Call:
    """One or two matrices as the engine takes them, with the options. Those that are None keep their defaults."""

    def __init__(self, names: str, first: object, second: object, **options: object) -> None:
        self._model = first
        if isinstance(first, Matrix):
            backend = first.backend if options.get("gpu") is None else "cuda"
            given = {name: value for name, value in options.items() if value is not None}
            options = {"tile": first.tile, "backend": backend} | given
        self.options = options_for(first, **options)

        # It is the host that moves entries into a new order, and compares the two triangles.
        gpu = None if self.options.reorder or self.options.symmetric else self.options.gpu
        self.first, real = source_of(first, names[0], gpu)
        is_one = second is None or second is first
        self.second, other = (self.first, real) if is_one else source_of(second, names[1], gpu)
        self.real: Real = real if other is real else np.float64

    def matrix_of(self, answer: _engine.Answer, report: dict[str, Any]) -> Any:
        """Of the first matrix's kind, and in 32 bits only where neither the inputs nor the sums had more."""
        real = np.float64 if _has_wide_sums(report) else self.real
        if shape := answer.shape_on_gpu:
            return _gpu_arrays.filled_like(self._model, shape, real, answer.copy_to)
        return shaped_like(self._model, answer.matrix, real)


def report_of(answer: _engine.Answer) -> dict[str, Any]:
    """Also issues the warnings, as coming from whoever called this function's caller."""
    for warning in answer.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    report: dict[str, Any] = json.loads(answer.json)
    return report


def _has_wide_sums(report: dict[str, Any]) -> bool:
    return report["precision"] in ("fp64", "mixed")
