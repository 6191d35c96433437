"""Programs that mpiexec starts. Each must end within a time limit."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

MPIEXEC = os.environ["MPIEXEC"]
SPAMM_MPI = os.environ["SPAMM_MPI"]
HERE = Path(__file__).parent
LIMIT = 120


def run(*words):
    return subprocess.run([MPIEXEC, *map(str, words)], capture_output=True, text=True, timeout=LIMIT)


@pytest.mark.parametrize("calls", ["solutions", "refusals", "interrupt"])
def test_the_module_on_ranks(calls):
    done = run("-n", 3, sys.executable, "-m", "mpi4py", HERE / "calls_on_ranks.py", calls)
    assert done.returncode == 0, done.stderr


def test_the_example():
    done = run("-n", 3, sys.executable, HERE.parent.parent / "examples" / "ranks.py")
    assert done.stdout.startswith("band energy -0.53177"), done.stderr


def test_only_one_rank_reports():
    done = run("-n", 3, SPAMM_MPI, "inverse-root", "exp:n=500,v=0.5", "--error", 1e-6, "--json")
    assert json.loads(done.stdout)["ranks"] == 3


def test_bad_input_is_named_once_and_exits_with_2(tmp_path):
    done = run("-n", 3, SPAMM_MPI, "inverse-root", "ones:n=100", "--error", 1e-6, "--output", tmp_path / "z.npz")
    assert done.returncode == 2
    assert done.stderr.count("positive definite") == 1
    assert not list(tmp_path.iterdir())


def test_a_fault_in_the_rows_of_one_rank_ends_all(tmp_path):
    values = [1.5] * 100**2
    values[40 * 100 + 35] = 2.5
    flattened = tmp_path / "s.txt"
    flattened.write_text("\n".join(map(str, [100, *values])))
    done = run("-n", 3, SPAMM_MPI, "inverse-root", flattened, "--error", 1e-6)
    assert done.returncode == 2
    assert done.stderr.count("(41, 36) and (36, 41) differ") == 1


def test_a_rank_that_lacks_memory_ends_all(tmp_path):
    command = [SPAMM_MPI, "multiply", "exp:n=6000,v=0.999", "--ratio", 1, "--output", tmp_path / "c.npz"]
    done = run("-n", 1, *command, ":", "-n", 1, "sh", "-c", 'ulimit -d 200000; exec "$@"', "sh", *command)
    assert done.returncode == 1
    assert "memory" in done.stderr
    assert not list(tmp_path.iterdir())


def test_ctrl_c_leaves_the_old_file_whole(tmp_path):
    output = tmp_path / "c.csv.xz"
    output.write_text("old")
    words = [MPIEXEC, "-n", "2", SPAMM_MPI, "multiply", "exp:n=9000,v=0.5,noise=1", "--threshold", "1e-9", "--output"]
    # A shell has its background jobs ignore SIGINT, and the tests may be one.
    with subprocess.Popen([*words, output], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        deadline = time.monotonic() + LIMIT
        while not any(other != output and other.stat().st_size > 0 for other in tmp_path.glob("*") if other.exists()):
            assert job.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
        job.send_signal(signal.SIGINT)
        assert job.wait(LIMIT) != 0
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
