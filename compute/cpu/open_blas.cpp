#include "compute/cpu/open_blas.h"

#include "compute/core/parallel.h"
#include "compute/cpu/blocks.h"
#include "compute/cpu/subnormals.h"

#include <cblas.h>
#include <fmt/core.h>

#include <chrono>
#include <optional>

namespace spamm::cpu {
namespace {

/// Spares OpenBLAS the subnormal numbers that our own product avoids; they would slow it down many times over, and
/// flatter the speed-up. Its threads are those of the caller's OpenMP team.
class FlushOnEveryThread {
public:
    FlushOnEveryThread()
    {
#pragma omp parallel
        flush().emplace(Flush::ResultsAndInputs);
    }

    ~FlushOnEveryThread()
    {
#pragma omp parallel
        flush().reset();
    }

    FlushOnEveryThread(const FlushOnEveryThread&) = delete;
    FlushOnEveryThread& operator=(const FlushOnEveryThread&) = delete;

private:
    static std::optional<FlushSubnormals>& flush()
    {
        thread_local std::optional<FlushSubnormals> ofThisThread;
        return ofThisThread;
    }
};

} // namespace

std::string openBlasName()
{
    // On a processor newer than itself, OpenBLAS falls back to SSE3, against which any speed-up looks huge.
    const std::string_view kernel = openblas_get_corename();
    return fmt::format("OpenBLAS ({} kernel{})", kernel,
                       kernel == "Prescott" ? ", a slow fallback: set OPENBLAS_CORETYPE to Haswell or SkylakeX" : "");
}

template <typename Real>
void gemm(const Shape& shape, const Real* a, Index strideA, const Real* b, Index strideB, Real beta, Real* c,
          Index strideC)
{
    const auto call = [&](auto routine) {
        const auto size = [](Index value) { return static_cast<blasint>(value); };
        routine(CblasRowMajor, CblasNoTrans, CblasNoTrans, size(shape.m), size(shape.n), size(shape.k), 1, a,
                size(strideA), b, size(strideB), beta, c, size(strideC));
    };
    if constexpr (std::is_same_v<Real, float>) {
        call(cblas_sgemm);
    } else {
        call(cblas_dgemm);
    }
}

template <typename Real>
double timeDenseProduct(const HostMatrix<Real>& a, const HostMatrix<Real>& b, HostMatrix<Real>& c,
                        const Progress& progress)
{
    // A call cannot be stopped, so each gets about a tenth of a second's work. That costs OpenBLAS nothing, since
    // it cuts the inner dimension about as finely itself.
    constexpr Index blockEdge = 4096;
    const Index depth = std::max<Index>(256, Index{1024} * threadCount() / Index{sizeof(Real)});
    const Blocks blocks(c.rows(), c.cols(), blockEdge, blockEdge);

    const FlushOnEveryThread flush;
    const auto start = std::chrono::steady_clock::now();
    for (Index number = 0; number < blocks.count(); ++number) {
        const Block block = blocks[number];
        for (Index k = 0; k < a.cols(); k += depth) {
            progress.throwIfStopped();
            gemm<Real>({block.rows, std::min(depth, a.cols() - k), block.cols}, a.at(block.row, k), a.stride(),
                       b.at(k, block.col), b.stride(), k == 0 ? 0 : 1, c.at(block.row, block.col), c.stride());
        }
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template void gemm(const Shape&, const double*, Index, const double*, Index, double, double*, Index);
template double timeDenseProduct(const HostMatrix<float>&, const HostMatrix<float>&, HostMatrix<float>&,
                                 const Progress&);
template double timeDenseProduct(const HostMatrix<double>&, const HostMatrix<double>&, HostMatrix<double>&,
                                 const Progress&);

} // namespace spamm::cpu
