#pragma once

#include "compute/core/index.h"
#include "compute/core/shared_library.h"

#include <cblas.h>

#include <string>

// OpenBLAS has no header for LAPACK. The last arguments are the lengths of the strings.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* strideOfA, double* values,
             double* work, const int* workSize, int* integers, const int* integerCount, int* info, std::size_t,
             std::size_t);
void dsygvd_(const int* kind, const char* job, const char* triangle, const int* n, double* a, const int* strideOfA,
             double* b, const int* strideOfB, double* values, double* work, const int* workSize, int* integers,
             const int* integerCount, int* info, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

// OpenBLAS is loaded when it is first needed. On loading it reserves a large buffer for each thread, and if a limit on
// the address space forbids that, it tries again for ever: linked to a program, it would do so before main().
namespace spamm::cpu {

struct OpenBlas : SharedLibrary {
    OpenBlas();

    SPAMM_IMPORT(openblas_get_config);
    SPAMM_IMPORT(openblas_get_corename);
    SPAMM_IMPORT(openblas_get_num_threads);
    SPAMM_IMPORT(cblas_sgemm);
    SPAMM_IMPORT(cblas_dgemm);
    SPAMM_IMPORT(cblas_ssyrk);
    SPAMM_IMPORT(cblas_dsyrk);
    SPAMM_IMPORT(dsyevd_);
    SPAMM_IMPORT(dsygvd_);
};

/// Null unless it can be loaded, and there is room for its buffers and for `bytes` of the caller's arrays.
const OpenBlas* openBlasWithRoomFor(double bytes);

/// Such as "OpenBLAS 0.3.21 (Zen kernel)". If it cannot be loaded, the brackets say why.
std::string openBlasName();

} // namespace spamm::cpu
