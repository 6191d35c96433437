#include "ui/model/computations.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace spamm::ui {
namespace {

constexpr int histogramBins = 48;
constexpr std::size_t benchmarkStride = 9;

/// The ends are exact.
std::vector<double> logSpaced(double low, double high, int count)
{
    std::vector<double> values(count);
    for (int index = 0; index < count; ++index) {
        values[index] = std::exp(std::lerp(std::log(low), std::log(high), index / (count - 1.0)));
    }
    values.front() = low;
    values.back() = high;
    return values;
}

} // namespace

CutOutcome outcomeOf(const Analysis& analysis, const Cut& cut, const Progress& progress)
{
    CutResult result = analysis.evaluate(cut, progress);
    const Grid<std::int32_t>& counts = result.maps.workload;
    Grid<double> workload(counts.rows(), counts.cols(),
                          std::vector<double>(counts.cells().begin(), counts.cells().end()));
    return {cut, result.summary, TileMap::of(std::move(workload)), TileMap::of(std::move(result.maps.bounds))};
}

Histogram histogramOf(const ProductIndex& products, const Progress& progress)
{
    Histogram histogram;
    if (products.positive() == 0) {
        return histogram;
    }
    const double widening = products.largest() < 1.01 * products.smallest() ? 2.0 : 1.0;
    const double pastLargest = std::nextafter(products.largest(), std::numeric_limits<double>::infinity());
    histogram.edges = logSpaced(products.smallest() / widening, pastLargest * widening, histogramBins + 1);
    Index remaining = products.positive();
    for (int bin = 0; bin < histogramBins; ++bin) {
        progress.report("Counting products", static_cast<double>(bin) / histogramBins);
        const Index above = products.countValid(histogram.edges[bin + 1]);
        histogram.counts.push_back(remaining - above);
        remaining = above;
    }
    return histogram;
}

PointError errorAt(Measurement& measurement, const CutSummary& cut, const Progress& progress)
{
    MeasuredError error = measurement.multiply(cut.threshold, progress);
    return {cut.validProducts, error.frobenius, error.relative, TileMap::of(std::move(error.perTile))};
}

Benchmark benchmarkOf(Measurement& measurement, std::span<const double> curve, double presentTarget,
                      const Progress& progress)
{
    std::vector<double> targets{presentTarget > 0.0 ? std::min(presentTarget, curve.back()) : curve.front(),
                                curve.back()};
    for (std::size_t index = 0; index < curve.size(); index += benchmarkStride) {
        targets.push_back(curve[index]);
    }
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    return measurement.bench(targets, progress);
}

Measurement& LazyMeasurement::get(const Progress& progress)
{
    if (!m_measurement) {
        m_measurement = std::make_unique<Measurement>(m_analysis, progress);
    }
    return *m_measurement;
}

} // namespace spamm::ui
