#pragma once

#include "compute/core/index.h"

#include <cblas.h>

#include <string>

// OpenBLAS is loaded when it is first needed. On loading it reserves a large buffer for each thread, and if a limit on
// the address space forbids that, it tries again for ever: linked to a program, it would do so before main().
namespace spamm::cpu {

/// The routines that we call. Those of LAPACK have no header; their last arguments are the lengths of the strings.
struct OpenBlas {
    decltype(&openblas_get_num_threads) threads;
    decltype(&cblas_sgemm) sgemm;
    decltype(&cblas_dgemm) dgemm;
    decltype(&cblas_ssyrk) ssyrk;
    decltype(&cblas_dsyrk) dsyrk;
    void (*dsyevd)(const char* job, const char* triangle, const int* n, double* a, const int* strideOfA, double* values,
                   double* work, const int* workSize, int* integers, const int* integerCount, int* info, std::size_t,
                   std::size_t);
    void (*dsygvd)(const int* kind, const char* job, const char* triangle, const int* n, double* a,
                   const int* strideOfA, double* b, const int* strideOfB, double* values, double* work,
                   const int* workSize, int* integers, const int* integerCount, int* info, std::size_t, std::size_t);
};

/// Null unless it can be loaded, and there is room for its buffers and for `bytes` of the caller's arrays.
const OpenBlas* openBlasWithRoomFor(double bytes);

/// Such as "OpenBLAS 0.3.21 (Zen kernel)". If it cannot be loaded, the brackets say why.
std::string openBlasName();

} // namespace spamm::cpu
