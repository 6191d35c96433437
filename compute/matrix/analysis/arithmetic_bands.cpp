#include "compute/matrix/analysis/arithmetic_bands.h"

#include "compute/device/mixed_limit.h"

#include <algorithm>

namespace spamm {

std::vector<ArithmeticBand> arithmeticBands(const ProductCounts& products, std::span<const Precision> arithmetics,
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

SparseGrid<std::int32_t> widestArithmetics(const Analysis& analysis, std::span<const ArithmeticBand> bands,
                                           SparseGrid<std::int32_t> workload, const Progress& progress)
{
    std::ranges::fill(workload.values(), bands.front().bits());
    for (const ArithmeticBand& band : bands.subspan(1)) {
        if (band.products == 0) {
            continue;
        }
        const SparseGrid<std::int32_t> reached =
            analysis.evaluate(Cut::threshold(band.from), CutMaps::Workload, progress).maps.workload;
        workload.forEachRow([&](Index row) {
            const std::span<const std::int32_t> cols = workload.row(row).cols;
            for (const std::int32_t col : reached.row(row).cols) {
                workload.valuesOf(row)[std::ranges::lower_bound(cols, col) - cols.begin()] = band.bits();
            }
        });
    }
    return workload;
}

} // namespace spamm
