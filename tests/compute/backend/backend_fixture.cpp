#include "tests/compute/backend/backend_fixture.h"

#include "compute/cpu/cpu_device.h"

#include <fmt/core.h>
#include <hwy/targets.h>

namespace spamm::test {
namespace {

std::vector<BackendVariant> variants()
{
    std::vector<BackendVariant> all{{"Cpu", std::nullopt},
                                    {"CudaFastest", CudaKernels::Fastest},
                                    {"CudaSplit", CudaKernels::AlwaysSplit},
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

void EveryBackend::SetUp()
{
    const BackendVariant& variant = GetParam();
    hwy::SetSupportedTargetsForTest(variant.highwayTarget);
    try {
        m_backend = variant.cuda ? makeCudaDevice({.kernels = *variant.cuda}) : makeCpuDevice();
    } catch (const DeviceError& error) {
        GTEST_SKIP() << error.what();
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

std::unique_ptr<Multiplier> EveryBackend::load(const Problem& problem) const
{
    return backend().load(problem, normMaps(problem), {});
}

void EveryBackend::expectAgreement(const Problem& problem, std::initializer_list<double> targetRatios) const
{
    SCOPED_TRACE(describe(problem));
    const Reference reference(problem);
    const NormMaps maps = normMaps(problem);
    ASSERT_EQ(maps.a->norms, reference.normsA());
    ASSERT_EQ(maps.b->norms, reference.normsB());

    const auto counter = backend().workloadCounter(maps);
    const auto multiplier = backend().load(problem, maps, {});
    for (const double ratio : targetRatios) {
        SCOPED_TRACE(fmt::format("target ratio {}", ratio));
        const double threshold = reference.thresholdFor(ratio);
        const WorkloadMaps counted = counter->count(threshold, {});
        EXPECT_EQ(counted.workload, reference.workload(threshold));
        EXPECT_EQ(counted.bounds, reference.bounds(threshold));
        multiplier->multiply(threshold, {}, {});
        EXPECT_TRUE(isSumOfValidProducts(resultOf(*multiplier, problem.shape()), reference, threshold));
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

} // namespace spamm::test
