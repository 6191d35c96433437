"""What the functions return. Each key of the command line's JSON is an attribute; the main ones are declared here."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

Kind = TypeVar("Kind")


class _Cut(SimpleNamespace):
    m: int
    k: int
    n: int
    tile: int
    precision: str
    symmetric: bool
    backend: str
    device: str
    threshold: float
    valid_products: int
    total_products: int
    valid_ratio: float
    nonzero_ratio: float
    error_bound: float
    total_seconds: float


class Analysis(_Cut):
    """What a cut keeps. `workload` has the number of valid products for each tile of the product."""

    workload: "NDArray[np.int32] | scipy.sparse.csr_array[np.int32]"


class Measurement(_Cut, Generic[Kind]):
    """A product, in `matrix`, with its time and its error. A probe leaves the errors' max, sum and mean None."""

    matrix: Kind
    error_frobenius: float
    error_relative: float | None
    error_max: float | None
    error_sum: float | None
    error_mean: float | None
    norm_exact: float
    norm_approx: float
    drop_error: float
    stored_tiles: int
    seconds: float
    peak_bytes: int


class Step(SimpleNamespace):
    """One product of an iteration."""

    kind: str
    precision: str
    threshold: float
    valid_products: int
    stored_tiles: int
    residual: float | None
    seconds: float


class Iteration(SimpleNamespace, Generic[Kind]):
    """The result of an iteration, in `matrix`, with the estimate of its relative error and the steps to it."""

    matrix: Kind
    n: int
    tile: int
    precision: str
    backend: str
    device: str
    error_estimate: float
    order: str
    stored_tiles: int
    seconds: float
    total_seconds: float
    peak_bytes: int
    steps: list[Step]


class Density(Iteration[Kind]):
    """A density matrix D. `band_energy` is trace(D F), and `trace` is trace(D S).

    `homo`, `lumo` and `chemical_potential` are estimates, or None where there is no such energy or it is not known.
    `method` is "spamm" or "dense", and `method_reason` says why. The dense one has no `steps`.
    `expected_dense_seconds` is the eigensolver's time by the model of the device, and `break_even_rows` the size from
    which products should be faster for such matter. A solver with a communicator lacks those two, and counts its
    `ranks` and their `exchanged_bytes`.
    """

    __slots__ = ("_later",)
    _later: tuple[Callable[[], Kind], Callable[[], NDArray[np.float64]]]

    occupied: float | None
    temperature: float
    band_energy: float
    trace: float
    homo: float | None
    lumo: float | None
    chemical_potential: float | None
    entropy: float
    method: str
    method_reason: str
    expected_dense_seconds: float
    break_even_rows: int | None
    ranks: int = 1
    exchanged_bytes: int = 0

    def energy_density(self) -> Kind:
        """W = C f e C^T, which forces need, to the same error and on the same pattern.

        It may cost as much as D, but often far less after a Solver's last call. It reads F and S again, so it raises
        ValueError if those have been changed.
        """
        return self._later[0]()

    @property
    def populations(self) -> NDArray[np.float64]:
        """The diagonal of D S, or its real part. It is computed from `matrix` whenever it is read."""
        return self._later[1]()


def with_steps(report: dict[str, Any]) -> dict[str, Any]:
    return report | {"steps": [Step(**step) for step in report["steps"]]}
