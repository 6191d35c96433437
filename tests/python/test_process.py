"""Threads, signals, forks, libraries and the end of the process."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import spamm
from matrices import decaying
from scripts import output_of


def test_threads_share_arrays_and_matrices():
    array = decaying(300, 300)
    a, b = spamm.Matrix(array), spamm.Matrix(array.T)

    def work(number):
        left, right = (a, b) if number % 2 else (b, a)
        return spamm.multiply(array, ratio=0.5) + (left @ right).to_numpy() + left.to_numpy()

    expected = [work(0), work(1)]
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(got, expected[number % 2]) for number, got in enumerate(pool.map(work, range(16))))


def test_ctrl_c_stops_a_call_that_would_take_hours_and_the_next_one_works():
    # The signal comes from another thread, which could not send it if the call held the GIL.
    script = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
vast = np.broadcast_to(1.0, (20_000_000, 20_000_000))
try:
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    spamm.analyze(vast, ratio=1)
except KeyboardInterrupt:
    print(spamm.multiply([[3.0]], ratio=1))
"""
    assert output_of(script) == "[[9.]]\n"


def test_the_child_of_a_fork_multiplies():
    script = """
import multiprocessing
def corner(size):
    return float(spamm.multiply(np.ones((size, size)), ratio=1, backend="cpu")[0, 0])
corner(500)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(corner, [400, 500]))
"""
    assert output_of(script) == "[400.0, 500.0]\n"


def test_a_call_while_python_shuts_down():
    assert output_of("import atexit; atexit.register(lambda: print(spamm.multiply([[3.0]], ratio=1)))") == "[[9.]]\n"


@pytest.mark.parametrize(
    "work",
    [
        "spamm.multiply(np.ones((40, 40)), ratio=1)",
        "x @ x",
        "spamm.analyze(np.broadcast_to(1.0, (20_000_000, 20_000_000)), ratio=1)",
    ],
)
def test_python_ends_while_daemon_threads_are_in_calls(work):
    script = f"""
import threading, time
x = spamm.Matrix(np.ones((300, 300)))
def work():
    while True:
        {work}
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
print("done")
"""
    assert output_of(script) == "done\n"


def test_a_thread_limit_holds_for_as_long_as_it_is_set():
    # threadpoolctl and PyTorch make this very call.
    limit = "import ctypes; limit = ctypes.CDLL('libgomp.so.1').omp_set_num_threads; limit(1)"
    script = """
for count in (1, 3, 2, 5):
    limit(count)
    print(spamm.measure(np.eye(300), ratio=1, backend="cpu").arithmetic.split()[-2], end=" ")
"""
    assert output_of(script, before_import=limit, OMP_NUM_THREADS="3") == "1 3 2 3 "


def test_the_dense_and_sparse_libraries_of_cuda_are_not_loaded():
    maps = output_of(
        "spamm.density(np.diag([1.0, 2.0]), occupied=1, error=1e-6); print(open('/proc/self/maps').read())"
    )
    assert "_engine" in maps
    assert [name for name in ("libcublas", "libcusolver", "libcusparse") if name in maps] == []
