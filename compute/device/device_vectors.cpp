#include "compute/device/device_vectors.h"

#include "compute/core/parallel.h"

#include <algorithm>
#include <random>

namespace spamm {

DeviceVectors::PerVector sumOf(std::span<const DeviceVectors::PerVector> parts)
{
    DeviceVectors::PerVector sum{};
    for (const DeviceVectors::PerVector& part : parts) {
        std::ranges::transform(sum, part, sum.begin(), std::plus());
    }
    return sum;
}

Grid<double> gaussianVectors(Index rows)
{
    constexpr Index rowsPerSeed = 1024;
    Grid<double> vectors(rows, DeviceVectors::count);
    parallelFor(ceilDiv(rows, rowsPerSeed), [&](Index part) {
        std::mt19937_64 random(part + 1);
        std::normal_distribution<double> normal;
        for (Index row = part * rowsPerSeed; row < std::min(rows, (part + 1) * rowsPerSeed); ++row) {
            std::ranges::generate(vectors.row(row), [&] { return normal(random); });
        }
    });
    return vectors;
}

} // namespace spamm
