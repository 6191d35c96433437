#pragma once

#include "compute/device/mixed_limit.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/tile_comparison.h"

namespace spamm::test {

/// The CPU, keeping the results of mixed sums in as few bits as the GPU does. So the iterations meet that rounding
/// where there is no GPU.
class CoarseDevice final : public ForwardingDevice {
public:
    std::vector<Precision> mixedArithmetics(TileSize /*tile*/) const override
    {
        return {Precision::Fp64, Precision::Fp32, Precision::Fp16};
    }

    void combine(const Combination& combination, DeviceResult& result, const Progress& progress) const override
    {
        ForwardingDevice::combine(combination, result, progress);
        if (!combination.mixedThreshold || !std::isfinite(result.figures.norm) || result.figures.norm > 1e50) {
            return;
        }
        const TileSize tile = combination.layout().tile;
        const SparseGrid<double> norms = result.matrix->fetchNorms();
        const ResultFigures figures = result.figures; // The GPU too finds them before it rounds.
        Matrix entries = resultOf(std::move(result));
        for (Index row = 0; row < entries.rows(); ++row) {
            for (Index col = 0; col < entries.cols(); ++col) {
                entries(row, col) = stored(entries(row, col), norms(row / edgeOf(tile), col / edgeOf(tile)),
                                           *combination.mixedThreshold);
            }
        }
        const SourcePtr source = sourceOf(std::move(entries));
        result = {load(*source, normMap(*source, tile, Precision::Fp64, {}), tile, Precision::Fp64, {}), figures};
    }

private:
    static double stored(double entry, double norm, double threshold)
    {
        if (entry == 0.0 || norm >= mixedLimitOf(Precision::Fp32, threshold)) {
            return entry;
        }
        const int shift = (norm < mixedLimitOf(Precision::Fp16, threshold) ? 10 : 22) - std::ilogb(entry);
        return std::ldexp(std::round(std::ldexp(entry, shift)), -shift);
    }
};

} // namespace spamm::test
