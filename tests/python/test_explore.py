"""spamm.explore, with a script in the place of the window."""

import numpy as np
import pytest
import scipy.sparse

import spamm
from matrices import decaying


@pytest.fixture
def install(tmp_path, monkeypatch):
    def as_window(script):
        (tmp_path / "spamm-explorer").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "spamm-explorer").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")

    return as_window


def test_the_window_gets_the_matrices_and_sparse_ones_stay_sparse(install, tmp_path):
    a, b = decaying(40, 50), decaying(50, 30)
    install(f'cp "$1" "{tmp_path}/left.npy" && cp "$2" "{tmp_path}/right.npz"')
    spamm.explore(a, scipy.sparse.coo_array(b))
    assert np.array_equal(np.load(tmp_path / "left.npy"), a)
    assert np.array_equal(scipy.sparse.load_npz(tmp_path / "right.npz").toarray(), b)


def test_a_window_that_fails(install):
    install("echo 'no display' >&2; exit 1")
    with pytest.raises(RuntimeError, match="no display"):
        spamm.explore(np.eye(2))


def test_without_the_window_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="cmake --install"):
        spamm.explore(np.eye(2))
