"""What every function does before and after its call into the engine."""

import json
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVarTuple

from . import _arrays, _engine
from ._interrupts import sized
from ._matrix import Matrix, holding, matrix_of, options_for

_Arguments = TypeVarTuple("_Arguments")


class Call:
    """One or two matrices as the engine takes them, with the options. Those that are None keep their defaults."""

    def __init__(self, names: str, first: object, second: object, **options: object) -> None:
        self._start = time.perf_counter()
        self._model = first
        self.options = options_for(first, **options)
        self.first = matrix_of(first, names[0], self.options.gpu)
        is_one = second is None or second is first
        self.second = self.first if is_one else matrix_of(second, names[1], self.options.gpu)

    def run(
        self, function: Callable[[*_Arguments, _engine.Stop], _engine.Answer], *arguments: *_Arguments
    ) -> _engine.Answer:
        """Also issues the warnings, as coming from whoever called this method's caller."""
        on_gpu = self.first.gpu is not None and self.first.gpu == self.second.gpu == self.options.gpu
        answer = sized(self.first.shape + self.second.shape, function, *arguments, on_gpu=on_gpu)
        for warning in answer.warnings:
            warnings.warn(warning, RuntimeWarning, stacklevel=3)
        return answer

    def result_of(self, matrix: _engine.Matrix) -> Any:
        """Of the first matrix's kind."""
        if matrix.is_complex:
            _arrays.require_fit_for_complex(self._model)
        is_kept = isinstance(self._model, Matrix)
        return holding(matrix) if is_kept else _arrays.shaped_like(self._model, matrix)

    def report_of(self, answer: _engine.Answer) -> dict[str, Any]:
        """It ends the call's time, so it comes last."""
        report: dict[str, Any] = json.loads(answer.json)
        return report | {"total_seconds": time.perf_counter() - self._start}
