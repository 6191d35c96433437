#include "compute/solvers/overlap/equilibration.h"

#include <cmath>
#include <numeric>

namespace spamm {
namespace {

/// Of W·S·W, through the probes.
std::vector<double> rowLengthsOf(const DeviceMatrix& overlap, std::span<const double> weights, const Probes& probes)
{
    Grid<double> given = probes.gaussian().fetch();
    for (Index row = 0; row < given.rows(); ++row) {
        std::ranges::transform(given.row(row), given.row(row).begin(), [&](double one) { return weights[row] * one; });
    }
    const Grid<double> product = (overlap * probes.vectorsOf(given)).fetch();
    std::vector<double> lengths(weights.size());
    for (Index row = 0; row < product.rows(); ++row) {
        const std::span<const double> own = product.row(row);
        lengths[row] = weights[row] * std::sqrt(std::transform_reduce(own.begin(), own.end(), own.begin(), 0.0));
    }
    return lengths;
}

} // namespace

std::unique_ptr<DeviceMatrix> equilibratingWeights(const DeviceMatrix& overlap, const Stepper& stepper)
{
    // The rows of a normalised basis differ by less, with the noise of the probes.
    constexpr double harmlessSpread = 32.0;
    // Each at least halves the logarithm of the spread (Ruiz, 2001).
    constexpr int rounds = 12;

    std::vector<double> weights(stepper.size(), 1.0);
    for (int round = 0; round < rounds; ++round) {
        const std::vector<double> lengths = rowLengthsOf(overlap, weights, stepper.probes());
        const auto [shortest, longest] = std::ranges::minmax(lengths);
        if (shortest == 0.0 || (round == 0 && longest <= harmlessSpread * shortest)) {
            return nullptr;
        }
        std::ranges::transform(weights, lengths, weights.begin(),
                               [](double weight, double length) { return weight / std::sqrt(length); });
    }
    std::ranges::transform(weights, weights.begin(), [](double one) { return std::exp2(std::round(std::log2(one))); });
    return stepper.diagonal(weights);
}

DeviceResult weighted(const DeviceMatrix& matrix, const DeviceMatrix& weights, const Stepper& stepper)
{
    const Device& device = stepper.device();
    DeviceResult result;
    DeviceResult half;
    device.combine({.first = {&matrix}}, result, stepper.progress());
    device.multiply(weights, *result.matrix, {}, half, stepper.progress());
    result = {};
    device.multiply(*half.matrix, weights, {}, result, stepper.progress());
    return result;
}

} // namespace spamm
