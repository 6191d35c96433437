"""The examples, run as a user runs them."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from matrices import distance, exact_density

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name):
    return subprocess.run([sys.executable, EXAMPLES / name], check=True, stdout=subprocess.PIPE, text=True).stdout


def test_pyscf_solver_reaches_the_energy_of_pyscf():
    ours, theirs = map(float, re.findall(r"(\S+) hartree,", output_of("pyscf_solver.py")))
    assert ours == pytest.approx(theirs, abs=1e-7, rel=0)


def test_sp2_finds_the_projector():
    example = runpy.run_path(str(EXAMPLES / "sp2.py"))
    hamiltonian = example["chain"](300)
    projector = example["purified"](hamiltonian, occupied=150, threshold=1e-10)
    assert distance(projector.to_numpy(), exact_density(hamiltonian.toarray(), None, 150)) < 1e-7
    assert float(re.search(r"trace (\S+),", output_of("sp2.py"))[1]) == pytest.approx(2000, abs=1e-3)
