"""Threads, signals, forks and the end of the process."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import spamm
from matrices import decaying


def output_of(script):
    command = [sys.executable, "-c", "import numpy as np, spamm\n" + script]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout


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
