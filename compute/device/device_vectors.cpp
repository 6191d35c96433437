#include "compute/device/device_vectors.h"

#include "compute/core/parallel.h"
#include "compute/device/gaussian.h"

#include <algorithm>

namespace spamm {

DeviceVectors::PerVector sumOf(std::span<const DeviceVectors::PerVector> parts)
{
    DeviceVectors::PerVector sum{};
    for (const DeviceVectors::PerVector& part : parts) {
        std::ranges::transform(sum, part, sum.begin(), std::plus());
    }
    return sum;
}

std::vector<double> DeviceVectors::rowLengths() const
{
    const Grid<double> entries = fetch();
    std::vector<double> lengths(entries.rows());
    for (Index row = 0; row < entries.rows(); ++row) {
        const std::span<const double> own = entries.row(row);
        lengths[row] = std::sqrt(std::transform_reduce(own.begin(), own.end(), own.begin(), 0.0));
    }
    return lengths;
}

void fillGaussian(std::span<double> entries, Index first)
{
    constexpr Index entriesPerTask = 1 << 13;
    parallelFor(ceilDiv(std::ssize(entries), entriesPerTask), [&](Index task) {
        for (Index at = task * entriesPerTask; at < std::min(std::ssize(entries), (task + 1) * entriesPerTask);
             at += 2) {
            gaussianPair((first + at) / 2, &entries[at]);
        }
    });
}

Grid<double> gaussianVectors(Index rows)
{
    Grid<double> vectors(rows, DeviceVectors::count);
    fillGaussian(vectors.cells());
    return vectors;
}

} // namespace spamm
