#pragma once

#include "compute/core/progress.h"
#include "compute/cpu/host_matrix.h"

#include <string>

namespace spamm::cpu {

/// Such as "OpenBLAS (Zen kernel)".
std::string openBlasName();

/// One call of GEMM on row-major arrays: C = A·B + beta·C.
template <typename Real>
void gemm(const Shape& shape, const Real* a, Index strideA, const Real* b, Index strideB, Real beta, Real* c,
          Index strideC);

/// Seconds for C = A·B on OpenBLAS's own threads.
template <typename Real>
double timeDenseProduct(const HostMatrix<Real>& a, const HostMatrix<Real>& b, HostMatrix<Real>& c,
                        const Progress& progress);

} // namespace spamm::cpu
