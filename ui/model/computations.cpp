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

CutOutcome outcomeOf(const Analysis& analysis, const GivenOrder* given, const Cut& cut, std::optional<Index> devices,
                     const Progress& progress)
{
    CutResult result = analysis.evaluate(cut, progress);
    const Grid<std::int32_t>& counts = result.maps.workload;
    Grid<double> workload(counts.rows(), counts.cols(),
                          std::vector<double>(counts.cells().begin(), counts.cells().end()));
    return {cut,
            result.summary,
            TileMap::of(std::move(workload)),
            TileMap::of(std::move(result.maps.bounds)),
            given ? std::optional(given->analysis->evaluate(cut, progress).summary) : std::nullopt,
            devices ? allSplits(counts, *devices) : std::vector<DeviceSplit>()};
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

PointError errorAt(Measurement& measurement, const CutSummary& cut, const std::optional<LayerSetting>& layer,
                   const Progress& progress)
{
    const Epilogue epilogue{layer ? layer->mreluBias : std::nullopt};
    const auto errors = std::make_shared<const ConvErrors>(measureConv(measurement, cut.threshold, epilogue, progress));
    const MeasuredError& error = errors->beforeMrelu;
    return {cut.validProducts, error.frobenius, error.relative,
            TileMap::of(std::shared_ptr<const Grid<double>>(errors, &error.perTile)), layer ? errors : nullptr};
}

std::vector<LayerPoint> layerErrorsOf(Measurement& measurement, const LayerSetting& layer, const Progress& progress)
{
    // Layers have little to skip, so most of the points are at large ratios.
    constexpr std::array shares{0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
    const Analysis& analysis = measurement.analysis();
    const double ceiling = analysis.nonzeroRatio() > 0.0 ? analysis.nonzeroRatio() : 1.0;
    std::vector<LayerPoint> points;
    for (const double share : shares) {
        progress.report("Measuring the layer", static_cast<double>(points.size()) / shares.size());
        const double threshold = analysis.thresholdFor(Cut::ratio(share * ceiling), progress.silent());
        const ConvErrors errors = measureConv(measurement, threshold, {layer.mreluBias}, progress.silent());
        points.push_back({share * ceiling, errors.beforeMrelu.relative,
                          errors.afterMrelu ? errors.afterMrelu->relative : std::nullopt});
    }
    return points;
}

TruncationStudy truncationOf(Measurement& measurement, const Progress& progress)
{
    // Unlike studyTruncation(), this times SpAMM on the matrices that are loaded already.
    const Analysis& analysis = measurement.analysis();
    const std::unique_ptr<SparseMultiplier> multiplier = sparseMultiplierFor(analysis.device());
    const std::vector<double> deltas = spacedDeltas(analysis.problem(), defaultTruncationPoints, progress);
    return {multiplier->library(), truncationCurve(analysis, *multiplier, deltas, progress),
            measurement.bench(analysis.spacedTargets(defaultTruncationPoints), progress)};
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
