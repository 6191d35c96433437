#include "compute/solvers/overlap/equilibration.h"

#include <cmath>

namespace spamm {

std::unique_ptr<DeviceMatrix> equilibratingWeights(const DeviceMatrix& overlap, const Stepper& stepper)
{
    // The rows of a normalised basis differ by less, with the noise of the probes.
    constexpr double harmlessSpread = 32.0;
    // Each at least halves the logarithm of the spread (Ruiz, 2001).
    constexpr int rounds = 12;

    std::vector<double> weights(stepper.size(), 1.0);
    for (int round = 0; round < rounds; ++round) {
        // Of the rows of W·S·W, through the probes.
        const Vectors& g = stepper.probes().gaussian();
        std::vector<double> lengths =
            (round == 0 ? overlap * g : overlap * (*stepper.diagonal(weights) * g)).rowLengths();
        std::ranges::transform(weights, lengths, lengths.begin(), std::multiplies());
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
