"""The engine shares a GPU with the program that calls it."""

import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse

import spamm
from gpu_libraries import CuPy, PyTorch
from scripts import output_of

ONES = np.ones((300, 300))


@pytest.fixture(params=[PyTorch, CuPy])
def gpu(request):
    return request.param()


@pytest.fixture
def torch():
    """With nothing kept by anyone."""
    module = PyTorch().module
    spamm.release_memory()
    module.cuda.empty_cache()
    yield module
    module.cuda.empty_cache()


def free_bytes(torch):
    return torch.cuda.mem_get_info()[0]


def current_context():
    context = ctypes.c_void_p()
    assert ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)) == 0
    return context.value


def test_a_thread_without_a_context_stays_without(torch):
    def work():
        assert spamm.measure(ONES, ratio=1).backend == "cuda"
        x = spamm.Matrix(ONES)
        assert (x @ x).trace() == 300**2
        del x
        return current_context()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(work).result() is None


def test_host_arrays_go_to_the_current_gpu_or_to_the_one_that_is_named(torch):
    last = torch.cuda.device_count() - 1
    with torch.cuda.device(last):
        torch.ones(1, device="cuda")
        before = current_context()
        assert (spamm.Matrix(ONES).gpu, spamm.Matrix(ONES, gpu=0).gpu) == (last, 0)
        assert spamm.multiply(torch.ones((9, 9), device="cuda"), threshold=0, gpu=0).sum() == 9**3
        assert current_context() == before
    with pytest.raises(RuntimeError, match=f"no GPU {last + 1}"):
        spamm.multiply(torch.ones((9, 9), device="cuda"), threshold=0, gpu=last + 1)


@pytest.mark.parametrize("cut", [{"threshold": 0}, {"ratio": 1}])
def test_a_capture_is_refused_and_both_the_graph_and_the_next_product_work(torch, cut):
    ones = torch.ones((1200, 1200), device="cuda")
    spamm.multiply(ones, **cut)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        with pytest.raises(ValueError, match="graph is being captured"):
            spamm.multiply(ones, **cut)
        twos = ones + ones
    graph.replay()
    assert (spamm.multiply(twos, **cut) == 4800).all()


@pytest.mark.parametrize(("parent", "child"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_the_child_of_a_fork_takes_the_gpu_only_if_it_can(torch, parent, child):
    script = f"""
import os
spamm.Matrix(np.eye(3), backend="{parent}")
if os.fork() == 0:
    x = spamm.Matrix(np.eye(3))
    print(x.backend, (x @ x).trace(), spamm.measure(np.eye(3), ratio=1).backend, flush=True)
    os._exit(0)
os.wait()
"""
    assert output_of(script) == f"{child} 3.0 {child}\n"


@pytest.mark.parametrize("precision", ["fp64", "mixed"])
@pytest.mark.parametrize("share", [1 / 100, 1 / 70, 1 / 50, 1 / 30])
def test_at_most_a_sixteenth_of_the_memory_is_kept(torch, precision, share):
    total = torch.cuda.mem_get_info()[1]
    size = int((share * total / 8) ** 0.5)
    a, b = (torch.rand((size, size), dtype=torch.float64, device="cuda") for _ in range(2))
    before = free_bytes(torch)
    spamm.multiply(a.T, b.T, threshold=1e-12, precision=precision)
    torch.cuda.empty_cache()
    assert before - free_bytes(torch) <= total / 16


@pytest.mark.parametrize("sparse", [False, True])
def test_a_library_gives_its_cache_back_before_memory_runs_out(torch, gpu, sparse):
    size = 12_000
    operand = np.broadcast_to(1.0, (size, size))
    if sparse:
        corners = np.arange(0, size, 64)
        rows, cols = (part.ravel() for part in np.meshgrid(corners, corners))
        operand = scipy.sparse.coo_array((np.ones(len(rows)), (rows, cols)), (size, size))
    spamm.Matrix(ONES)
    nearly_all = free_bytes(torch) - 2**29
    if isinstance(gpu, PyTorch):
        torch.empty(nearly_all, dtype=torch.uint8, device="cuda")
    else:
        gpu.module.empty(nearly_all, "u1")
    assert free_bytes(torch) < 8 * size**2
    assert spamm.Matrix(operand, backend="cuda").trace() == operand.diagonal().sum()


def test_the_engine_gives_its_own_memory_back_for_a_result(torch):
    size = 8192
    ones = torch.ones((size, size), dtype=torch.float64, device="cuda")
    x = spamm.Matrix(ones)
    assert [(x @ x).trace(), spamm.multiply(ones.T, threshold=0)[0, 0].item()] == [size**2, size]
    torch.cuda.empty_cache()
    rest = torch.empty(free_bytes(torch) - 2**27, dtype=torch.uint8, device="cuda")
    assert x.to_torch().sum() == size**2
    with pytest.raises(MemoryError):
        spamm.Matrix(np.broadcast_to(1.0, (4 * size, size)), backend="cuda")
    del rest
