"""A precision that is too narrow is widened, or the product is refused. It never comes back as zeros."""

import numpy as np
import pytest
import scipy.sparse

import spamm
from matrices import blocks, decaying, distance

A = decaying(70, 70)
NILPOTENT = np.eye(128, k=96)


@pytest.mark.parametrize("cut", [{"threshold": 0}, {"ratio": 1}, {"error": 1e-12}])
@pytest.mark.parametrize("scale", [1e-19, 1e-25, 1e-41])
def test_tiny_arrays_in_32_bits_are_multiplied_in_64(scale, cut):
    tiny = (A * scale).astype("f4")
    wide = tiny.astype("f8") / scale
    assert distance(spamm.multiply(tiny, **cut) / scale**2, wide @ wide) < 1e-12


def test_a_maximum_error_below_the_rounding_widens_only_a_precision_that_was_not_named():
    single = A.astype("f4")
    assert np.linalg.norm(spamm.multiply(single, max_error=1e-9) - single.astype("f8") @ single) <= 1e-9
    assert spamm.analyze(single, max_error=1e-9).precision == "fp64"
    assert spamm.multiply(single, max_error=1e-2).dtype == "f4"
    with pytest.warns(RuntimeWarning, match="below the rounding floor of fp32"):
        assert spamm.multiply(single, max_error=1e-9, precision="fp32").dtype == "f4"


@pytest.mark.parametrize(
    ("a", "b", "precision"),
    [
        (A * 1e-25, A * 1e-25, "fp32"),
        (A * 1e-25, A * 1e-25, "bf16"),
        (A * 1e-60, A * 1e30, "fp32"),
        (A * 1e30, A * 1e-43, "tf32"),
        (A * 1e-7, A * 1e3, "fp16"),
        (A * 1e-160, A * 1e50, None),
        (A * 1e50, A * 1e-160, "mixed"),
        (A * 1e-200, A * 1e-200, None),
        (scipy.sparse.csr_array(A * 1e-60), scipy.sparse.csr_array(A * 1e-60), "fp32"),
        (blocks(1, 1e-60), blocks(0, 1e30), "fp32"),
        (blocks(1, 1e-160), blocks(0, 1e50), None),
    ],
)
def test_a_product_that_underflows_is_refused(a, b, precision):
    with pytest.raises(ValueError, match="underflows"):
        spamm.multiply(a, b, threshold=0, precision=precision)


@pytest.mark.parametrize(
    "call",
    [
        lambda: spamm.Matrix(A * 1e-60, precision="fp32"),
        lambda: spamm.Matrix(scipy.sparse.csr_array(A * 1e-60), precision="fp32"),
        lambda: spamm.Matrix(A * 1e-160),
        lambda: spamm.Matrix(A * 1e-25, precision="fp32") @ spamm.Matrix(A * 1e-25, precision="fp32"),
        lambda: spamm.Matrix(A * 1e-80) @ spamm.Matrix(A * 1e-80),
        lambda: spamm.Matrix(A, precision="fp32") * 1e-60,
        lambda: spamm.Matrix(A * 1e-100) / 1e300,
    ],
)
def test_a_matrix_that_underflows_is_refused(call):
    with pytest.raises(ValueError, match="underflows"):
        call()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_zeros_that_are_right_stay(dtype):
    nilpotent, zero = NILPOTENT.astype(dtype), np.zeros((128, 128), dtype)
    for a, b in [(nilpotent, nilpotent), (zero, nilpotent), (zero, zero)]:
        product = spamm.multiply(a, b, threshold=0)
        assert (product.dtype, product.any()) == (dtype, False)
        assert (spamm.Matrix(a) @ spamm.Matrix(b)).norm() == 0
    tiny = spamm.Matrix((A * 1e-25).astype(dtype))
    assert spamm.multiply(tiny, threshold=1e-8).norm() == (tiny - tiny).norm() == (0 * tiny).norm() == 0
