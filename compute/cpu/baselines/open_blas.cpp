#include "compute/cpu/baselines/open_blas.h"

#include "compute/core/parallel.h"
#include "compute/cpu/baselines/open_blas_library.h"
#include "compute/cpu/product/blocks.h"
#include "compute/cpu/subnormals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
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

/// OpenBLAS takes no entries of 16 bits, so those are widened here, which is not timed.
template <typename Real>
std::shared_ptr<const HostMatrix<Real>> denseCopyOf(const TileMatrix& matrix, const Progress& progress)
{
    const auto copy = std::make_shared<HostMatrix<Real>>(matrix.layout().rows, matrix.layout().cols);
    const Blocks pieces(copy->rows(), copy->cols(), panelUnit, 8 * panelUnit);
    parallelFor(pieces.count(), progress.silent(), {}, [&](Index number) {
        const Block piece = pieces[number];
        matrix.readAsType(piece, copy->at(piece.row, piece.col), copy->stride());
    });
    return copy;
}

template <typename Real>
class OpenBlasProduct final : public DenseProduct {
public:
    OpenBlasProduct(const OpenBlas& library, const TileMatrix& a, const TileMatrix& b, bool isSymmetric,
                    const Progress& progress)
        : m_library(library),
          m_isSymmetric(isSymmetric),
          m_a(denseCopyOf<Real>(a, progress)),
          m_b(&a == &b ? m_a : denseCopyOf<Real>(b, progress)),
          m_c(m_a->rows(), m_b->cols())
    {
    }

    double run(const Progress& progress) override
    {
        // A call cannot be stopped, so each gets about a tenth of a second's work. That costs OpenBLAS nothing, since
        // it cuts the inner dimension about as finely itself.
        constexpr Index blockEdge = 4096;
        const Index depth = std::max<Index>(256, Index{1024} * threadCount() / Index{sizeof(Real)});
        const Blocks blocks(m_c.rows(), m_c.cols(), blockEdge, blockEdge);

        const FlushOnEveryThread flush;
        const auto start = std::chrono::steady_clock::now();
        for (Index number = 0; number < blocks.count(); ++number) {
            for (Index k = 0; k < m_a->cols(); k += depth) {
                progress.throwIfStopped();
                add(blocks[number], {k, std::min(depth, m_a->cols() - k)});
            }
        }
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    Grid<double> result() const override
    {
        Grid<double> entries(m_c.rows(), m_c.cols());
        for (Index row = 0; row < m_c.rows(); ++row) {
            std::copy_n(m_c.at(row, 0), m_c.cols(), entries.row(row).begin());
        }
        if (m_isSymmetric) {
            mirrorUpper(entries);
        }
        return entries;
    }

private:
    void add(const Block& block, const Interval& inner)
    {
        const auto call = [&](auto gemm, auto syrk) {
            const auto size = [](Index value) { return static_cast<blasint>(value); };
            const Real* left = m_a->at(block.row, inner.first);
            const Real keep = inner.first == 0 ? 0 : 1;
            Real* sums = m_c.at(block.row, block.col);
            if (!m_isSymmetric || block.row < block.col) {
                gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, size(block.rows), size(block.cols), size(inner.count),
                     1, left, size(m_a->stride()), m_b->at(inner.first, block.col), size(m_b->stride()), keep, sums,
                     size(m_c.stride()));
            } else if (block.row == block.col) {
                syrk(CblasRowMajor, CblasUpper, CblasNoTrans, size(block.rows), size(inner.count), 1, left,
                     size(m_a->stride()), keep, sums, size(m_c.stride()));
            }
        };
        if constexpr (std::is_same_v<Real, float>) {
            call(m_library.cblas_sgemm, m_library.cblas_ssyrk);
        } else {
            call(m_library.cblas_dgemm, m_library.cblas_dsyrk);
        }
    }

    const OpenBlas& m_library;
    bool m_isSymmetric;
    std::shared_ptr<const HostMatrix<Real>> m_a;
    std::shared_ptr<const HostMatrix<Real>> m_b;
    HostMatrix<Real> m_c;
};

template <typename Real>
std::unique_ptr<DenseProduct> makeAs(const TileMatrix& a, const TileMatrix& b, bool isSymmetric,
                                     const Progress& progress)
{
    // In double, as the bytes of the largest shapes overflow an Index.
    const auto bytes = [](Index rows, Index cols) {
        return static_cast<double>(rows) * static_cast<double>(HostMatrix<Real>::bytesFor(1, cols));
    };
    const Shape shape{a.layout().rows, a.layout().cols, b.layout().cols};
    const double needed =
        bytes(shape.m, shape.k) + (&a == &b ? 0.0 : bytes(shape.k, shape.n)) + bytes(shape.m, shape.n);
    const OpenBlas* library = openBlasWithRoomFor(needed);
    return library ? std::make_unique<OpenBlasProduct<Real>>(*library, a, b, isSymmetric, progress) : nullptr;
}

} // namespace

std::string describeKernel(std::string_view kernel, std::string_view ourInstructionSet)
{
    const auto isAmong = [kernel](std::initializer_list<std::string_view> names) {
        return std::ranges::any_of(names, [kernel](std::string_view name) {
            return std::ranges::equal(name, kernel, [](char a, char b) { return std::tolower(a) == std::tolower(b); });
        });
    };
    const bool hasAvx512 = isAmong({"SkylakeX", "Cooperlake", "SapphireRapids"});
    const bool hasAvx2 = hasAvx512 || isAmong({"Haswell", "Zen", "Excavator"});
    const std::string_view lacking = ourInstructionSet.starts_with("AVX3") && !hasAvx512 ? "AVX-512" : "";
    if (!lacking.empty() || (ourInstructionSet == "AVX2" && !hasAvx2)) {
        return fmt::format("{} kernel, {} {}", kernel, handicapMark, lacking.empty() ? "AVX2" : lacking);
    }
    return fmt::format("{} kernel", kernel);
}

std::unique_ptr<DenseProduct> makeOpenBlasProduct(const TileMatrix& a, const TileMatrix& b, const Progress& progress)
{
    return a.layout().precision == Precision::Fp64 ? makeAs<double>(a, b, false, progress)
                                                   : makeAs<float>(a, b, false, progress);
}

std::unique_ptr<DenseProduct> makeOpenBlasSquare(const TileMatrix& a, const Progress& progress)
{
    return a.layout().precision == Precision::Fp64 ? makeAs<double>(a, a, true, progress)
                                                   : makeAs<float>(a, a, true, progress);
}

} // namespace spamm::cpu
