"""What the Python module adds to the work of a GPU. It needs PyTorch or CuPy, and the built programs.

PYTHONPATH=build/python python tests/benchmarks/python_speed.py build/bin
"""

import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import spamm


def output_of(program: Path, *arguments: object) -> str:
    return subprocess.run([program, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def median_seconds(run: Callable[[], object], runs: int) -> float:
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def libraries() -> Iterator[tuple[str, Callable[[Any], Any], Callable[[], None]]]:
    """Each one's name, its way onto the GPU, and its wait for the current stream."""
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        yield "PyTorch", lambda array: torch.from_numpy(array).cuda(), torch.cuda.current_stream().synchronize
    if importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        yield "CuPy", cupy.asarray, cupy.cuda.get_current_stream().synchronize


def seconds_of_call(a: Any, b: Any, threshold: float, precision: Any, wait: Callable[[], None]) -> float:
    def call() -> None:
        spamm.multiply(a, b, threshold=threshold, precision=precision)
        wait()

    # As many runs as `spamm bench` makes, and its pause: a GPU at its power limit lowers its clock.
    time.sleep(0.08)
    return median_seconds(call, 25)


def print_calls(programs: Path, folder: Path) -> None:
    """From the call until the dense result is complete, against the time of `spamm bench` for the same product."""
    heads = (f"{name} adds to {product}, µs" for name, _, _ in libraries() for product in ("A·B", "A·A"))
    print(f"| n | precision | product, µs | {' | '.join(heads)} |")
    for precision, real, sizes in [("fp32", "f4", (256, 1024, 2048, 4096, 8192)), ("fp64", "f8", (1024, 2048, 4096))]:
        for size in sizes:
            source = f"alg:n={size},signs=random,noise=0.5"
            options = "--ratios", 0.1, "--precision", precision, "--backend", "cuda", "--measure", "none", "--json"
            point = json.loads(output_of(programs / "spamm", "bench", source, *options))["points"][0]
            output_of(programs / "spamm", "convert", source, folder / "a.npy")
            array = np.load(folder / "a.npy").astype(real)
            calls = []
            for _, put, wait in libraries():
                a = put(array)
                calls += [seconds_of_call(a, b, point["threshold"], precision, wait) for b in (put(array), a)]
            added = " | ".join(f"{1e6 * (seconds - point['seconds']):.0f}" for seconds in calls)
            print(f"| {size} | {precision} | {1e6 * point['seconds']:.0f} | {added} |")


def purified(x: spamm.Matrix, occupied: int, threshold: float) -> tuple[spamm.Matrix, str]:
    """The loop of examples/sp2.py. Also gives its polynomials, as spamm-chain takes them."""
    steps = ""
    for _ in range(40):
        square = spamm.multiply(x, x, threshold=threshold, drop=threshold)
        steps += "s" if x.trace() > occupied else "r"
        is_last = abs(x.trace() - square.trace()) < threshold * occupied
        x = square if steps[-1] == "s" else 2 * x - square
        if is_last:
            break
    return x, steps


def print_chain(programs: Path, folder: Path, cells: str, precision: Any, threshold: float, backend: Any) -> None:
    """SP2 on the Fock matrix of water, as if its basis were orthogonal."""
    output_of(programs / "spamm", "convert", f"water:cells={cells}", folder / "fock.npz")
    fock = scipy.sparse.csr_array(scipy.sparse.load_npz(folder / "fock.npz"))
    size = fock.shape[0]
    radius = 1.05 * abs(scipy.sparse.linalg.eigsh(fock, 1, tol=1e-2, v0=np.ones(size))[0][0])
    guess = scipy.sparse.csr_array((radius * scipy.sparse.eye_array(size) - fock) / (2 * radius))
    scipy.sparse.save_npz(folder / "x.npz", guess, compressed=False)
    x, occupied = spamm.Matrix(guess, precision=precision, backend=backend), size * 2 // 3

    start = time.perf_counter()
    projector, steps = purified(x, occupied, threshold)
    first, norm = time.perf_counter() - start, projector.norm()
    del projector
    again = median_seconds(lambda: purified(x, occupied, threshold), 5)
    figures = output_of(programs / "spamm-chain", backend, folder / "x.npz", precision, threshold, steps)
    whole, products, their_norm = map(float, figures.split())
    if not np.isclose(norm, their_norm, rtol=1e-6):
        raise RuntimeError(f"the two chains differ: their norms are {norm} and {their_norm}")
    times = " | ".join(f"{1e3 * seconds:.2f}" for seconds in (first, again, whole, products))
    print(f"| {size} | {precision} | {len(steps)} | {times} | {again / whole:.2f} | {again / products:.2f} |")


def main(programs: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_calls(programs, Path(folder))
        print(
            "\n| n | precision | steps | Python, first run, ms | later runs, ms | C++, ms | its products alone, ms "
            "| Python over C++ | over its products |"
        )
        for cells in ("1", "2", "32x1x1"):
            for precision in ("fp32", "fp64"):
                print_chain(programs, Path(folder), cells, precision, 1e-5, "cuda")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
