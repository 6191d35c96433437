#pragma once

#include "compute/cuda/cuda_device.h"
#include "compute/device/device.h"
#include "tests/support/tile_comparison.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

namespace spamm::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Its name ends the name of each test, so --gtest_filter='*/Cuda*' or '*/Cpu' picks it.
struct BackendVariant {
    std::string name;
    std::optional<CudaKernels> cuda;
    std::int64_t highwayTarget = 0; ///< For the CPU; 0 is the best one.
};

/// A and B on a device.
struct Operands {
    DevicePtr device;
    std::shared_ptr<const DeviceMatrix> a;
    std::shared_ptr<const DeviceMatrix> b;

    DeviceResult product(const ProductOptions& options) const;
    Matrix result(const ProductOptions& options) const { return resultOf(product(options)); }

    std::vector<double> skippingErrors(std::span<const double> thresholds) const
    {
        return device->instruments().skippingErrors(*a, *b, thresholds, {});
    }
};

/// Runs each test on the CPU with each instruction set that it has, and on the GPU with each set of kernels.
class EveryBackend : public testing::TestWithParam<BackendVariant> {
protected:
    void SetUp() override;
    void TearDown() override;

    const Device& backend() const { return *m_backend; }
    const DevicePtr& sharedBackend() const { return m_backend; }

    NormMaps normMaps(const Problem& problem) const;
    Operands load(const Problem& problem) const;

    /// Holds the norm maps, and at each target ratio the workload, bounds and product, against the reference.
    void expectAgreement(const Problem& problem, std::initializer_list<double> targetRatios) const;

private:
    DevicePtr m_backend;
};

/// Holds what a counter finds, with each choice of maps, against the reference.
void expectCounts(const WorkloadCounter& counter, const Reference& reference, double threshold);

/// Holds the sums over all entries, and the norm of each tile's error, against plain loops.
void expectErrors(const ErrorSums& sums, const SparseGrid<double>& tileErrors, const Matrix& approx,
                  const Matrix& exact, TileSize tile);

/// Such as "140×290×150 fp32, tile 32".
std::string describe(const Problem& problem);

/// Two patches of 128 each way, with a ragged edge on every side.
Problem raggedProblem(TileSize tile, Precision precision);

double distanceOf(const Matrix& approx, const Matrix& exact);

} // namespace spamm::test
