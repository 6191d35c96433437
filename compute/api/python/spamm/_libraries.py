"""All that is known of PyTorch and CuPy. Neither is imported here: whoever holds one of its arrays has done so.

An array is described to the engine by its address and strides. DLPack would take several times as long as that, which
shows beside a small product.
"""

import functools
import sys
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _engine
from ._options import Real

# The types that the engine reads, by their names in both libraries.
_TYPES = {"float16": "fp16", "bfloat16": "bf16", "float32": "fp32", "float64": "fp64"}


class PyTorch:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._types = {getattr(torch, name): ours for name, ours in _TYPES.items()}

    def gpu_of(self, tensor: Any) -> Any:
        return tensor.get_device() if tensor.is_cuda and tensor.layout == self._torch.strided else None

    def stream_on(self, gpu: int) -> Any:
        return self._torch.cuda.current_stream(gpu).cuda_stream

    def is_complex(self, tensor: Any) -> Any:
        return tensor.is_complex()

    def is_readable(self, tensor: Any) -> bool:
        # A view may stand for the negative of what is in memory.
        return tensor.ndim == 2 and tensor.dtype in self._types and not tensor.is_neg()

    def readable_copy(self, tensor: Any) -> Any:
        is_narrow = tensor.is_floating_point() and tensor.element_size() <= 4
        return tensor.detach().resolve_neg().to(self._torch.float32 if is_narrow else self._torch.float64)

    def view_of(self, tensor: Any, stream: int) -> _engine.GpuArray:
        kind = self._types[tensor.dtype]
        return _engine.GpuArray(tensor.data_ptr(), kind, tensor.shape, tensor.stride(), tensor.get_device(), stream)

    def empty(self, shape: tuple[int, int], real: Real, gpu: int) -> Any:
        torch = self._torch
        try:
            return torch.empty(shape, dtype=torch.float32 if real is np.float32 else torch.float64, device=gpu)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None

    def release_cache(self) -> bool:
        """Returns whether it held any memory that no tensor uses."""
        cuda = self._torch.cuda
        if not cuda.is_initialized():
            return False

        def reserved() -> Any:
            return sum(cuda.memory_reserved(gpu) for gpu in range(cuda.device_count()))

        before = reserved()
        cuda.empty_cache()
        return bool(reserved() < before)

    def to_host(self, tensor: Any, name: str) -> Any:
        if tensor.layout != self._torch.strided:
            raise ValueError(f"{name} is a sparse tensor: pass a dense one, or a SciPy sparse array")
        # NumPy has no bfloat16.
        return (tensor.float() if tensor.dtype == self._torch.bfloat16 else tensor).numpy(force=True)

    def to_place_of(self, model: Any, array: NDArray[np.floating]) -> Any:
        return self._torch.from_numpy(array).to(model.device)


class CuPy:
    def __init__(self, cupy: Any) -> None:
        self._cupy = cupy

    def gpu_of(self, array: Any) -> Any:
        return array.device.id

    def stream_on(self, gpu: int) -> Any:
        with self._cupy.cuda.Device(gpu):
            return self._cupy.cuda.get_current_stream().ptr

    def is_complex(self, array: Any) -> Any:
        return array.dtype.kind == "c"

    def is_readable(self, array: Any) -> bool:
        if array.ndim != 2 or _type_of(array.dtype) is None:
            return False
        down, across = array.strides
        return not (array.data.ptr | down | across) % array.itemsize

    def readable_copy(self, array: Any) -> Any:
        is_narrow = array.dtype.kind not in "biu" and array.itemsize <= 4
        with array.device:
            return array.astype(np.float32 if is_narrow else np.float64)

    def view_of(self, array: Any, stream: int) -> _engine.GpuArray:
        down, across = array.strides
        strides = down // array.itemsize, across // array.itemsize
        kind: Any = _type_of(array.dtype)
        return _engine.GpuArray(array.data.ptr, kind, array.shape, strides, array.device.id, stream)

    def empty(self, shape: tuple[int, int], real: Real, gpu: int) -> Any:
        with self._cupy.cuda.Device(gpu):
            return self._cupy.empty(shape, real)

    def release_cache(self) -> bool:
        """That of the current GPU, since a look at any other would start it."""
        pool = self._cupy.get_default_memory_pool()
        try:
            before = pool.total_bytes()
        except self._cupy.cuda.runtime.CUDARuntimeError:  # It has no GPU.
            return False
        pool.free_all_blocks()
        return bool(pool.total_bytes() < before)

    def to_host(self, array: Any, name: str) -> Any:
        with array.device:
            return (array.astype(np.float32) if _type_of(array.dtype) == "bf16" else array).get()

    def to_place_of(self, model: Any, array: NDArray[np.floating]) -> Any:
        with model.device:
            return self._cupy.asarray(array)


Library = PyTorch | CuPy


def library_of(matrix: object) -> Library | None:
    if (torch := sys.modules.get("torch")) and isinstance(matrix, torch.Tensor):
        return wrapped(PyTorch, torch)
    if (cupy := sys.modules.get("cupy")) and isinstance(matrix, cupy.ndarray):
        return wrapped(CuPy, cupy)
    return None


def imported_libraries() -> list[Library]:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    return [library for library in (torch and wrapped(PyTorch, torch), cupy and wrapped(CuPy, cupy)) if library]


@functools.cache
def wrapped(kind: type[Library], module: ModuleType) -> Library:
    return kind(module)


@functools.cache
def _type_of(dtype: np.dtype[Any]) -> str | None:
    """NumPy takes microseconds to name a type."""
    return _TYPES.get(dtype.name)
