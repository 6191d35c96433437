"""All that is known of PyTorch and CuPy. Their GPU arrays are copied to the host, and results are copied back.

Neither library is imported here: whoever holds one of its arrays has imported it already.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def to_host(matrix: Any, name: str) -> Any:
    """A NumPy array for an array of either library. Anything else comes back as it is."""
    if torch := _library_of(matrix, "torch", "Tensor"):
        if matrix.layout != torch.strided:
            raise ValueError(f"{name} is a sparse tensor: pass a dense one, or a SciPy sparse array")
        # NumPy has no bfloat16.
        return (matrix.float() if matrix.dtype == torch.bfloat16 else matrix).numpy(force=True)
    if _library_of(matrix, "cupy", "ndarray"):
        with matrix.device:
            return matrix.get()
    return matrix


def to_place_of(model: Any, array: NDArray[np.floating]) -> Any:
    """The array in the model's library and on its device. For any other model it comes back as it is."""
    if torch := _library_of(model, "torch", "Tensor"):
        return torch.from_numpy(array).to(model.device)
    if cupy := _library_of(model, "cupy", "ndarray"):
        with model.device:
            return cupy.asarray(array)
    return array


def _library_of(matrix: object, module: str, array_class: str) -> Any:
    library = sys.modules.get(module)
    return library if library and isinstance(matrix, getattr(library, array_class)) else None
