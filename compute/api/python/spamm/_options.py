"""The options, and the values that they take."""

from typing import Literal

import numpy as np

from . import _engine

Tile = Literal[16, 32, 64, 128]
Precision = Literal["fp32", "fp64", "mixed", "tf32", "fp16", "bf16"]
Backend = Literal["auto", "cuda", "cpu"]
Method = Literal["auto", "spamm", "dense"]
Real = type[np.float32] | type[np.float64]


def real_of(matrix: _engine.Matrix) -> Real:
    return np.float32 if matrix.precision == "fp32" else np.float64


def engine_options(**options: object) -> _engine.Options:
    """Those that are None keep their defaults."""
    made = _engine.Options()
    for name, value in options.items():
        if value is not None:
            try:
                setattr(made, name, value.item() if isinstance(value, np.generic) else value)
            except TypeError:
                raise ValueError(f"{name} cannot be {value!r}") from None
    return made
