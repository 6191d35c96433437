#include "tests/compute/backend/backend_fixture.h"

#include "compute/cpu/cpu_device.h"
#include "tests/support/gpu_absence.h"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cmath>
#include <numeric>

namespace spamm::test {
namespace {

std::vector<BackendVariant> variants()
{
    std::vector<BackendVariant> all{{"Cpu", std::nullopt},
                                    {"CudaFastest", CudaKernels::Fastest},
                                    {"CudaPatches", CudaKernels::Patches},
                                    {"CudaSplit", CudaKernels::AlwaysSplit},
                                    {"CudaCorrected", CudaKernels::AlwaysCorrect},
                                    {"CudaPortable", CudaKernels::Portable},
                                    {"CudaPlain", CudaKernels::Plain}};
    const std::vector<std::int64_t> bestFirst = hwy::SupportedAndGeneratedTargets();
    for (std::size_t rank = 1; rank < bestFirst.size(); ++rank) {
        all.push_back({std::string("Cpu") + hwy::TargetName(bestFirst[rank]), std::nullopt, bestFirst[rank]});
    }
    return all;
}

} // namespace

INSTANTIATE_TEST_SUITE_P(, EveryBackend, testing::ValuesIn(variants()),
                         [](const auto& variant) { return variant.param.name; });

DeviceResult Operands::product(const ProductOptions& options) const
{
    DeviceResult result;
    device->multiply(*a, *b, options, result, {});
    return result;
}

void EveryBackend::SetUp()
{
    const BackendVariant& variant = GetParam();
    hwy::SetSupportedTargetsForTest(variant.highwayTarget);
    try {
        m_backend = variant.cuda ? makeCudaDevice({.kernels = *variant.cuda}) : makeCpuDevice();
    } catch (const DeviceError& error) {
        skipForLackOfGpu(error.what());
    }
}

void EveryBackend::TearDown()
{
    hwy::SetSupportedTargetsForTest(0);
}

NormMaps EveryBackend::normMaps(const Problem& problem) const
{
    const auto mapOf = [&](const MatrixSource& source) {
        return std::make_shared<const NormMap>(backend().normMap(source, problem.tile, problem.precision, {}));
    };
    const auto a = mapOf(*problem.a);
    return {a, problem.a == problem.b ? a : mapOf(*problem.b)};
}

Operands EveryBackend::load(const Problem& problem) const
{
    const NormMaps maps = normMaps(problem);
    const std::shared_ptr<const DeviceMatrix> a =
        backend().load(*problem.a, *maps.a, problem.tile, problem.precision, {});
    if (problem.a == problem.b) {
        return {m_backend, a, a};
    }
    return {m_backend, a, backend().load(*problem.b, *maps.b, problem.tile, problem.precision, {})};
}

void EveryBackend::expectAgreement(const Problem& problem, std::initializer_list<double> targetRatios) const
{
    SCOPED_TRACE(describe(problem));
    const Reference reference(problem);
    const NormMaps maps = normMaps(problem);
    ASSERT_EQ(maps.a->norms, sparseOf(reference.normsA()));
    ASSERT_EQ(maps.b->norms, sparseOf(reference.normsB()));

    const auto counter = backend().instruments().workloadCounter(maps);
    const Operands operands = load(problem);
    for (const double ratio : targetRatios) {
        SCOPED_TRACE(fmt::format("target ratio {}", ratio));
        const double threshold = reference.thresholdFor(ratio);
        expectCounts(*counter, reference, threshold);
        EXPECT_TRUE(isSumOfValidProducts(operands.result({.threshold = threshold}), reference, threshold));
    }
}

void expectCounts(const WorkloadCounter& counter, const Reference& reference, double threshold)
{
    const Grid<std::int32_t> workload = reference.workload(threshold);
    const Matrix bounds = reference.bounds(threshold);
    std::vector<Index> validInRows(workload.rows());
    for (Index i = 0; i < workload.rows(); ++i) {
        validInRows[i] = std::reduce(workload.row(i).begin(), workload.row(i).end(), Index{0});
    }

    const WorkloadMaps both = counter.count(threshold, CutMaps::WorkloadAndBounds, {});
    EXPECT_EQ(both.validInRows, validInRows);
    EXPECT_EQ(both.workload, sparseOf(workload));
    EXPECT_EQ(both.bounds, sparseOf(bounds));
    EXPECT_NEAR(both.errorBound, frobeniusNorm(bounds), 1e-13 * frobeniusNorm(bounds));
    for (const CutMaps wanted : {CutMaps::Workload, CutMaps::None}) {
        const WorkloadMaps fewer = counter.count(threshold, wanted, {});
        EXPECT_EQ(fewer.validInRows, validInRows);
        EXPECT_EQ(fewer.errorBound, both.errorBound);
        EXPECT_EQ(fewer.workload, wanted == CutMaps::None ? SparseGrid<std::int32_t>() : both.workload);
        EXPECT_EQ(fewer.bounds.rows(), 0);
    }
}

void expectErrors(const ErrorSums& sums, const SparseGrid<double>& tileErrors, const Matrix& approx,
                  const Matrix& exact, TileSize tile)
{
    ErrorSums expected;
    Matrix difference(exact.rows(), exact.cols());
    for (std::size_t at = 0; at < exact.cells().size(); ++at) {
        const double error = std::abs(approx.cells()[at] - exact.cells()[at]);
        difference.cells()[at] = error;
        expected.squaredError += error * error;
        expected.absoluteError += error;
        expected.largestError = std::max(expected.largestError, error);
    }
    expected.squaredExact = std::pow(frobeniusNorm(exact), 2);
    expected.squaredApprox = std::pow(frobeniusNorm(approx), 2);
    for (const auto figure : {&ErrorSums::squaredError, &ErrorSums::absoluteError, &ErrorSums::largestError,
                              &ErrorSums::squaredExact, &ErrorSums::squaredApprox}) {
        EXPECT_NEAR(sums.*figure, expected.*figure, 1e-6 * expected.*figure);
    }

    const Matrix norms = frobeniusNorms(difference, tile);
    const Matrix found = gridOf(tileErrors);
    ASSERT_EQ(found.rows(), norms.rows());
    ASSERT_EQ(found.cols(), norms.cols());
    EXPECT_EQ(tileErrors, sparseOf(found)) << "cells must ascend, and not be zero";
    for (std::size_t at = 0; at < norms.cells().size(); ++at) {
        ASSERT_NEAR(found.cells()[at], norms.cells()[at], 1e-6 * norms.cells()[at]) << "tile " << at;
    }
}

std::string describe(const Problem& problem)
{
    const auto [m, k, n] = problem.shape();
    return fmt::format("{}×{}×{} {}, tile {}", m, k, n, nameOf(problem.precision), edgeOf(problem.tile));
}

Problem raggedProblem(TileSize tile, Precision precision)
{
    static const Problem matrices = problemOf(decaying(137, 291, 9.0, 1), decaying(291, 150, 6.0, 2));
    return {matrices.a, matrices.b, tile, precision};
}

double distanceOf(const Matrix& approx, const Matrix& exact)
{
    double squares = 0.0;
    for (std::size_t cell = 0; cell < exact.cells().size(); ++cell) {
        squares += std::pow(approx.cells()[cell] - exact.cells()[cell], 2);
    }
    return std::sqrt(squares);
}

} // namespace spamm::test
