"""The way from arrays in memory to the window."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from . import _arrays, _engine
from ._interrupts import interruptibly
from ._matrix import Matrix, matrix_of

_HOW_TO_INSTALL = """\
spamm-explorer is not on the PATH. The window needs Qt, so pip does not install it. In a checkout of SpAMM Explorer, run
    ./dev build && cmake --install build --prefix ~/.local
and put ~/.local/bin on the PATH."""


def explore(a: object, b: object = None) -> None:
    """Opens the window on the product of a and b, and returns when it is closed. By default b is a.

    The window is a program of its own, which reads the matrices from temporary files.

    Raises:
        FileNotFoundError: Where the window is not installed. The message says how to install it.
        RuntimeError: Where the window fails, as it does without a display.
    """
    program = shutil.which("spamm-explorer")
    if program is None:
        raise FileNotFoundError(_HOW_TO_INSTALL)
    matrices = {"A": a} if b is None or b is a else {"A": a, "B": b}
    with tempfile.TemporaryDirectory(prefix="spamm-") as folder:
        files = [_saved(matrix, name, Path(folder)) for name, matrix in matrices.items()]
        window = subprocess.run([program, *files], stderr=subprocess.PIPE, text=True, errors="replace", check=False)
    if window.returncode != 0:
        raise RuntimeError(f"spamm-explorer ended with status {window.returncode}: {window.stderr.strip()}")


def _saved(matrix: object, name: str, folder: Path) -> str:
    is_sparse = isinstance(matrix, Matrix) or _arrays.is_sparse(matrix)
    path = str(folder / f"{name}.{'npz' if is_sparse else 'npy'}")
    interruptibly(_engine.save, matrix_of(matrix, name), path)
    return path
