"""Arrays that stay on their GPU. Most results must have the bits that the same call gives on NumPy arrays."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import spamm
from gpu_libraries import CuPy, PyTorch
from matrices import blocks, decaying, distance, exact_density, insulator
from spamm import _libraries

A, B = decaying(300, 410), decaying(410, 270, seed=1)
CUTS = [{"threshold": 1e-3}, {"ratio": 0.2}]


@pytest.fixture(params=[PyTorch, CuPy])
def either_way(request):
    """A library whose arrays may pass through the host."""
    return request.param()


@pytest.fixture
def gpu(either_way, monkeypatch):
    """One whose arrays may not."""
    for library in (_libraries.PyTorch, _libraries.CuPy):
        for way in ("to_host", "to_place_of"):
            monkeypatch.setattr(library, way, lambda *_: pytest.fail("an array went through the host"))
    return either_way


@pytest.fixture
def no_general_call(monkeypatch):
    """Lets a test show that the quick call took its arrays."""
    return lambda: monkeypatch.setattr(spamm._engine, "multiply", lambda *_: pytest.fail("the general call was made"))


def assert_same(got, wanted):
    assert got.dtype == wanted.dtype
    assert np.array_equal(got, wanted)


@pytest.mark.filterwarnings("ignore:.*to zero")
@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("types", [("f8", "f8"), ("f4", "f4"), ("f2", "f2"), ("f2", "f8")])
@pytest.mark.parametrize("precision", [None, "fp64", "mixed", "fp32", "tf32", "fp16", "bf16"])
def test_types_and_precisions(gpu, no_general_call, cut, types, precision):
    a, b = A.astype(types[0]), B.astype(types[1])
    wanted = spamm.multiply(a, b, precision=precision, backend="cuda", **cut)
    if "threshold" in cut:
        no_general_call()
    assert_same(gpu.get(spamm.multiply(gpu.put(a), gpu.put(b), precision=precision, **cut)), wanted)


@pytest.mark.parametrize("cut", [*CUTS, {"threshold": 1e-3, "drop": 0.5}, {"max_error": 0.1}, {"error": 1e-4}])
@pytest.mark.parametrize("tile", [16, 32, 64, 128])
def test_cuts_and_tiles(gpu, cut, tile):
    a, b = np.where(abs(A) > 1e-4, A, 0.0), np.where(abs(B) > 1e-4, B, 0.0)
    wanted = spamm.multiply(a, b, tile=tile, backend="cuda", **cut)
    assert_same(gpu.get(spamm.multiply(gpu.put(a), gpu.put(b), tile=tile, **cut)), wanted)


@pytest.mark.parametrize("cut", CUTS)
def test_strides(gpu, cut):
    wanted = spamm.multiply(A, B, backend="cuda", **cut)
    padded = np.full((2 * 300 + 1, 3 * 410 + 5), np.nan)
    padded[1::2, 5::3] = A
    views = [gpu.put(A.T).T, gpu.put(padded)[1::2, 5::3], gpu.put(padded.T)[5::3, 1::2].T]
    if isinstance(gpu, CuPy):
        views.append(gpu.put(A[::-1, ::-1])[::-1, ::-1])
    for view in views:
        assert_same(gpu.get(spamm.multiply(view, gpu.put(B.T).T, **cut)), wanted)
    repeated = gpu.module.broadcast_to(gpu.put(A[:1]), A.shape)
    wanted = spamm.multiply(np.broadcast_to(A[:1], A.shape), B, backend="cuda", **cut)
    assert_same(gpu.get(spamm.multiply(repeated, gpu.put(B), **cut)), wanted)


def test_kept_memory_leaves_no_trace_of_the_last_product(gpu, no_general_call):
    random = np.random.default_rng(3)
    cases = []
    for seed in range(24):
        m, k, n = (int(side) for side in random.choice([1, 63, 64, 129, 700, 1100], 3))
        length, dtype = random.choice([3.0, 1e4]), random.choice(["f4", "f8"])
        a, b = decaying(m, k, seed, length).astype(dtype), decaying(k, n, seed + 50, length).astype(dtype)
        a[abs(a) < 1e-6] = 0
        options = {"threshold": 1e-4, "tile": int(random.choice([16, 32, 64, 128]))}
        cases.append((a, b, options, spamm.multiply(a, b, backend="cuda", **options)))
    no_general_call()
    products = [spamm.multiply(gpu.put(a), gpu.put(b), **options) for a, b, options, _ in cases]
    for product, case in zip(products, cases, strict=True):
        assert_same(gpu.get(product), case[-1])


@pytest.mark.filterwarnings("ignore:.*to zero")
@pytest.mark.parametrize("tile", [16, 32, 64, 128])
@pytest.mark.parametrize(("dtype", "precision"), [("f8", "fp64"), ("f4", "fp32"), ("f4", "tf32"), ("f2", "fp16")])
def test_large_arrays_are_used_where_they_lie(gpu, no_general_call, dtype, precision, tile):
    """No side is whole quarters, and what surrounds the operands would spoil any sum that it entered."""
    a, b = decaying(1301, 456, length=9.0).astype(dtype), decaying(456, 1096, 1, 9.0).astype(dtype)
    options = {"threshold": 1e-3, "tile": tile, "precision": precision}
    wanted = [spamm.multiply(a, b, backend="cuda", drop=drop, **options) for drop in (0.0, 0.5)]
    assert (wanted[0] == 0).mean() > 0.2
    no_general_call()
    framed = [gpu.put(np.pad(one, 8, constant_values=np.nan))[8:-8, 8:-8] for one in (a, b)]
    for left, right in [framed, (framed[0], gpu.put(b.T).T), (gpu.put(a.T).T, framed[1])]:
        gpu.put(np.full_like(wanted[0], np.nan))  # The library gives this memory to the result.
        assert_same(gpu.get(spamm.multiply(left, right, **options)), wanted[0])
    assert_same(gpu.get(spamm.multiply(*framed, drop=0.5, **options)), wanted[1])


@pytest.mark.parametrize("size", [1024, 1160])
def test_fp32_does_not_keep_the_kernel_of_the_last_call(gpu, no_general_call, size):
    even = np.random.default_rng(0).uniform(0.5, 1.0, (size, size)).astype("f4")
    one_peak = even.copy()
    one_peak[70, 500] = 1000
    cases = [even, even + 1000 * np.eye(size, dtype="f4"), even * np.float32(1e14), one_peak]
    wanted = [spamm.multiply(a, threshold=0, backend="cuda") for a in cases]
    no_general_call()
    for case in (0, 0, 1, 1, 0, 2, 0, 1, 2, 3, 3, 0, 3, 1, 3):
        assert_same(gpu.get(spamm.multiply(gpu.put(cases[case]), threshold=0)), wanted[case])


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_large_arrays_with_an_entry_that_is_not_finite(gpu, value):
    a = np.ones((1160, 1160), "f4")
    spoilt = a.copy()
    spoilt[1159, 1157] = value
    with pytest.raises(ValueError, match="finite"):
        spamm.multiply(gpu.put(a), gpu.put(spoilt), threshold=0)
    assert (gpu.get(spamm.multiply(gpu.put(a), threshold=0)) == 1160).all()


def test_products_that_are_zero(gpu):
    assert not gpu.get(spamm.multiply(gpu.put(A), gpu.put(B), threshold=1e9)).any()
    assert not gpu.get(spamm.multiply(gpu.put(0 * A), gpu.put(B), threshold=0)).any()


@pytest.mark.parametrize("dtype", ["i4", "?"])
def test_integers(gpu, dtype):
    counts = (abs(A[:, :300]) * 3).astype(dtype)
    assert_same(gpu.get(spamm.multiply(gpu.put(counts), threshold=0)), counts.astype("f8") @ counts)


def test_tensors_in_bf16_with_gradients_and_with_a_pending_sign():
    gpu = PyTorch()
    tensor = gpu.put(A[:, :300]).bfloat16().requires_grad_()
    wide = gpu.get(tensor.float())
    for cut in CUTS:
        assert_same(gpu.get(spamm.multiply(tensor, **cut)), spamm.multiply(wide, backend="cuda", **cut))
    negated = gpu.put(A * 1j).conj().imag
    assert negated.is_neg()
    assert distance(gpu.get(spamm.multiply(negated, gpu.put(B), threshold=0)), -A @ B) < 1e-14


@pytest.mark.parametrize("cut", [{"threshold": 0}, {"ratio": 1}])
def test_calls_keep_the_order_of_the_current_stream(gpu, cut):
    size = 2048
    ones = gpu.put(np.ones((size, size)))
    with gpu.other_stream():
        for step in range(1, 4):
            operand = ones * step
            # The GPU is still at these when the call is made, and overwrites the operand just after it.
            for _ in range(40):
                operand = operand @ ones / size
            product = spamm.multiply(operand, **cut)
            operand *= 0
            assert (gpu.get(product + 1) == step**2 * size + 1).all()


def test_measure_and_analyze(gpu):
    a, b = gpu.put(A), gpu.put(B)
    measured = spamm.measure(a, b, ratio=0.1)
    assert measured.error_relative == pytest.approx(distance(gpu.get(measured.matrix), A @ B), rel=1e-9)
    found, wanted = spamm.analyze(a, b, ratio=0.1), spamm.analyze(A, B, ratio=0.1, backend="cpu")
    assert (found.backend, found.threshold) == ("cuda", wanted.threshold)
    assert np.array_equal(found.workload, wanted.workload)


@pytest.mark.parametrize(("error", "dtype"), [(1e-8, "f8"), (1e-3, "f8"), (1e-3, "f4")])
def test_iterations(gpu, error, dtype):
    fock, overlap = (matrix.astype(dtype) for matrix in insulator(300))
    density = spamm.density(gpu.put(fock), gpu.put(overlap), occupied=150, error=error)
    assert distance(gpu.get(density.matrix), exact_density(fock.astype("f8"), overlap.astype("f8"), 150)) <= error
    root = gpu.get(spamm.inverse_root(gpu.put(overlap), error=error).matrix)
    assert_same(root, spamm.inverse_root(overlap, error=error, backend="cuda").matrix)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_matrix_comes_from_an_array_and_goes_back(gpu, monkeypatch, dtype):
    monkeypatch.setattr(spamm.Matrix, "to_numpy", lambda _: pytest.fail("a matrix went through the host"))
    square = A[:, :300].astype(dtype)
    array = gpu.put(square)
    x = spamm.Matrix(array.T)
    array *= 0
    assert x.backend == "cuda"
    assert_same(gpu.get(gpu.of_matrix(x)), square.T)
    assert_same(gpu.get(gpu.of_matrix(-2 * x)), -2 * square.T)
    assert distance(gpu.get(gpu.of_matrix(2 * x - x @ x)), (2 * square - square @ square).T) < 1e-6


def test_a_second_matrix_may_be_on_the_host(gpu):
    assert distance(gpu.get(spamm.multiply(gpu.put(A), B, threshold=0)), A @ B) < 1e-14


def test_what_passes_through_the_host(either_way):
    square = A[:, :300]
    array = either_way.put(square)
    for options in ({"backend": "cpu"}, {"reorder": True}):
        assert distance(either_way.get(spamm.multiply(array, threshold=0, **options)), square @ square) < 1e-14
    even = square + square.T
    assert (
        distance(either_way.get(spamm.multiply(either_way.put(even), threshold=0, symmetric=True)), even @ even) < 1e-14
    )
    assert distance(spamm.multiply(square, array, threshold=0), square @ square) < 1e-14
    assert_same(either_way.get(either_way.of_matrix(spamm.Matrix(square))), square)
    for drop in (0.0, 1e-200):
        tiny = either_way.get(spamm.multiply(array.T * 1e-80, threshold=0, drop=drop))
        assert distance(tiny * 1e160, square.T @ square.T) < 1e-14


def test_warnings_are_those_of_host_arrays(gpu):
    with pytest.warns(RuntimeWarning) as wanted:
        spamm.multiply(A, B, threshold=0, precision="fp16")
    with pytest.warns(RuntimeWarning) as found:
        spamm.multiply(gpu.put(A), gpu.put(B), threshold=0, precision="fp16")
    assert [str(each.message) for each in found] == [str(each.message) for each in wanted]


@pytest.mark.parametrize(("scale", "cut"), [(1e-25, {"threshold": 0}), (1, {"max_error": 1e-9})])
def test_fp32_is_widened_as_for_host_arrays(gpu, scale, cut):
    a, b = (A * scale).astype("f4"), (B * scale).astype("f4")
    product = gpu.get(spamm.multiply(gpu.put(a), gpu.put(b), **cut))
    assert distance(product, a.astype("f8") @ b) < 1e-9


def spoilt(value):
    array = A.copy()
    array[217, 333] = value
    return array


@pytest.mark.parametrize(
    ("a", "b", "options", "cause"),
    [
        (spoilt(np.nan), B, {}, "A has an entry that is not finite: nan in row 217, column 333"),
        (B.T, spoilt(-np.inf).T, {}, "B has an entry that is not finite: -inf in row 333, column 217"),
        (spoilt(1e6), B, {"precision": "fp16"}, "overflows fp16"),
        (spoilt(1e70), B, {}, "above the limit"),
        (A * 1e25, B * 1e25, {"precision": "fp32"}, "overflows the fp32 sums"),
        (A * 1e-20, B * 1e-20, {"precision": "fp32"}, "underflows in fp32"),
        (A * 1e-7, B, {"precision": "fp16"}, "underflows in fp16"),
        (A * 1e-160, B * 1e50, {}, "underflows"),
        (blocks(1, 1e-160), blocks(0, 1e50), {}, "underflows"),
        (blocks(1, 1e-25), blocks(0, 1e-10), {"precision": "fp32"}, "underflows in fp32"),
        (A, A, {}, "B needs 410 rows"),
        (A[:0], B, {}, "each side must be"),
        (A[0], B, {}, "two dimensions"),
        (A * 1j, B, {}, "real numbers"),
        (A, B, {"threshold": -1}, "threshold"),
        (A, B, {"drop": -1}, "drop"),
        (A, B, {"tile": 48}, "48"),
        (A, B, {"tile": "large"}, "tile cannot be"),
        (A, B, {"precision": "fp8"}, "unknown precision"),
    ],
)
def test_bad_input(gpu, a, b, options, cause):
    with pytest.raises(ValueError, match=cause):
        spamm.multiply(gpu.put(a), gpu.put(b), **{"threshold": 0} | options)


def test_threads_share_the_kept_memory(gpu):
    wanted = spamm.multiply(A, B, threshold=1e-3, backend="cuda")

    def work(power):
        a, b = gpu.put(A * 2**power), gpu.put(B)
        with gpu.other_stream():
            return gpu.get(spamm.multiply(a, b, threshold=1e-3 * 2**power)) / 2**power

    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(got, wanted) for got in pool.map(work, range(32)))


@pytest.mark.parametrize("resident", [False, True])
def test_a_signal_amid_products_is_raised_and_the_next_one_works(gpu, resident):
    ones = gpu.module.broadcast_to(gpu.put(np.ones((1, 1))), (16384, 16384))
    operand = spamm.Matrix(ones) if resident else ones

    def multiply_for_ever():
        threading.Timer(0.06, os.kill, (os.getpid(), signal.SIGUSR1)).start()
        while True:
            spamm.multiply(operand, threshold=0)

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            multiply_for_ever()
    finally:
        signal.signal(signal.SIGUSR1, before)
    product = spamm.multiply(operand, threshold=0)
    assert bool(((gpu.of_matrix(product) if resident else product) == 16384).all())
