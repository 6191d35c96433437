#pragma once

#include "compute/matrix/matrix.h"

// Arithmetic on square matrices. One that is not kept is loaded beside the other, or with the default settings.
namespace spamm::engine {

/// alpha·A + beta·B, or alpha·A without a B. The sum is kept where A is, in its tile and order.
Matrix sum(double alpha, const Matrix& a, double beta, const Matrix* b, const Progress& progress);

double traceOf(const Matrix& matrix, const Progress& progress);

/// The Frobenius norm, to about seven digits, of a matrix of any shape.
double normOf(const Matrix& matrix, const Progress& progress);

} // namespace spamm::engine
