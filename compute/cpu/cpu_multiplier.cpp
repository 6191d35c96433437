#include "compute/cpu/cpu_multiplier.h"

#include "compute/core/errors.h"
#include "compute/core/parallel.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/open_blas.h"
#include "compute/cpu/patch_product.h"
#include "compute/cpu/reference_product.h"
#include "compute/cpu/source_pass.h"
#include "compute/core/memory.h"

#include <fmt/core.h>

#include <chrono>

namespace spamm::cpu {
namespace {

template <typename Real>
class CpuMultiplier final : public Multiplier {
public:
    static Index bytesFor(const Problem& problem)
    {
        const auto [m, k, n] = problem.shape();
        return Input::bytesFor(m, k, problem.precision) +
               (problem.a == problem.b ? 0 : Input::bytesFor(k, n, problem.precision)) + Matrix::bytesFor(m, n);
    }

    CpuMultiplier(Problem problem, NormMaps maps, const Progress& progress)
        : m_problem(std::move(problem)),
          m_maps(std::move(maps)),
          m_a(load(*m_problem.a, progress)),
          m_b(m_problem.a == m_problem.b ? m_a : load(*m_problem.b, progress)),
          m_result(m_a->rows(), m_b->cols())
    {
    }

    void multiply(double threshold, const Epilogue& epilogue, const Progress& progress) override
    {
        multiplyWith(m_maps.a->norms, m_maps.b->norms, threshold, epilogue, progress);
    }

    void readResult(const Block& block, double* out, Index stride) const override
    {
        for (Index row = 0; row < block.rows; ++row) {
            std::copy_n(m_result.at(block.row + row, block.col), block.cols, out + row * stride);
        }
    }

    TileErrors compareWithExact(const Progress& progress) override
    {
        const auto read = [this](const Block& block, double* out, Index stride) { readResult(block, out, stride); };
        return compareWithReference(m_problem, m_epilogue, read, progress);
    }

    std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress) override
    {
        return skippingErrorsOf<Real>({*m_a, *m_b, m_maps.a->norms, m_maps.b->norms, m_problem.tile}, thresholds,
                                      progress);
    }

    double timeProduct(double threshold, const Progress& progress) override
    {
        const Progress silent = progress.silent();
        const auto start = std::chrono::steady_clock::now();
        const Grid<double> normsA = normsOf(*m_a, m_problem.tile, silent);
        const Grid<double> normsB = normsOf(*m_b, m_problem.tile, silent);
        multiplyWith(normsA, normsB, threshold, {}, silent);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

    double timeDense(const Progress& progress) override
    {
        m_epilogue = {};
        if (m_a->wide()) {
            return timeDenseProduct(*m_a->wide(), *m_b->wide(), m_result, progress);
        }
        // OpenBLAS takes no entries of 16 bits. It gets copies, which are not timed.
        const auto [m, k, n] = m_problem.shape();
        if (const Index needed = Matrix::bytesFor(m, k) + Matrix::bytesFor(k, n); needed > availableHostBytes()) {
            throw MemoryError(
                fmt::format("OpenBLAS needs fp32 copies of A and B, and their {} MiB are not free", needed >> 20));
        }
        return timeDenseProduct(m_a->widened(progress), m_b->widened(progress), m_result, progress);
    }

    std::string arithmetic() const override
    {
        const std::string_view sums = std::is_same_v<Real, float> ? "fp32" : "fp64";
        return fmt::format("{} inputs, {} arithmetic ({}, {} {})", nameOf(m_problem.precision), sums,
                           kernels().instructionSet, threadCount(), threadCount() == 1 ? "thread" : "threads");
    }

    std::string denseLibrary() const override { return openBlasName(); }

private:
    using Matrix = HostMatrix<Real>;
    using Input = InputMatrix<Real>;

    std::shared_ptr<const Input> load(const MatrixSource& source, const Progress& progress) const
    {
        return std::make_shared<const Input>(loadRounded<Real>(source, m_problem.precision, progress));
    }

    void multiplyWith(const Grid<double>& normsA, const Grid<double>& normsB, double threshold,
                      const Epilogue& epilogue, const Progress& progress)
    {
        m_epilogue = epilogue;
        multiplyValid<Real>({*m_a, *m_b, normsA, normsB, m_problem.tile},
                            {threshold, m_problem.precision == Precision::Tf32, epilogue}, m_result, progress);
    }

    Problem m_problem;
    NormMaps m_maps;
    std::shared_ptr<const Input> m_a;
    std::shared_ptr<const Input> m_b;
    Matrix m_result;
    Epilogue m_epilogue; ///< That of the last result.
};

template <typename Real>
std::unique_ptr<Multiplier> loadAs(const Problem& problem, const NormMaps& maps, const Progress& progress)
{
    requireMemory(problem, CpuMultiplier<Real>::bytesFor(problem) + panelBytes(referencePanels(problem)),
                  availableHostBytes(), "host");
    return std::make_unique<CpuMultiplier<Real>>(problem, maps, progress);
}

} // namespace

std::unique_ptr<Multiplier> makeMultiplier(const Problem& problem, const NormMaps& maps, const Progress& progress)
{
    return problem.precision == Precision::Fp64 ? loadAs<double>(problem, maps, progress)
                                                : loadAs<float>(problem, maps, progress);
}

} // namespace spamm::cpu
