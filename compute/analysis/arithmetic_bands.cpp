#include "compute/analysis/arithmetic_bands.h"

#include "compute/matrix/mixed_limit.h"

namespace spamm {

std::vector<ArithmeticBand> arithmeticBands(const ProductIndex& products, std::span<const Precision> arithmetics,
                                            double threshold)
{
    std::vector<ArithmeticBand> bands;
    double from = threshold;
    for (const Precision arithmetic : std::vector(arithmetics.rbegin(), arithmetics.rend())) {
        const Index fromHereUp = products.countValid(from);
        if (!bands.empty()) {
            bands.back().products -= fromHereUp;
        }
        bands.push_back({arithmetic, from, fromHereUp});
        from = mixedLimitOf(arithmetic, threshold);
    }
    return bands;
}

} // namespace spamm
