#pragma once

#include "ui/model/results.h"

// The steps that jobs are made of. All may be slow, so none is for the GUI thread.

namespace spamm::ui {

/// `given` may be null.
CutOutcome outcomeOf(const Analysis& analysis, const GivenOrder* given, const Cut& cut, std::optional<Index> devices,
                     const Progress& progress);

Histogram histogramOf(const ProductIndex& products, const Progress& progress);

PointError errorAt(Measurement& measurement, const CutSummary& cut, const std::optional<LayerSetting>& layer,
                   const Progress& progress);

/// At a few of the curve's targets.
std::vector<LayerPoint> layerErrorsOf(Measurement& measurement, const LayerSetting& layer, const Progress& progress);

/// At the points that `spamm truncate` takes by default.
TruncationStudy truncationOf(Measurement& measurement, const Progress& progress);

/// Times a few of the curve's targets, and the present one.
Benchmark benchmarkOf(Measurement& measurement, std::span<const double> curve, double presentTarget,
                      const Progress& progress);

/// Loads the matrices for stage 3 on first use. For one thread at a time.
class LazyMeasurement {
public:
    explicit LazyMeasurement(std::shared_ptr<const Analysis> analysis) : m_analysis(std::move(analysis)) {}

    Measurement& get(const Progress& progress);

private:
    std::shared_ptr<const Analysis> m_analysis;
    std::unique_ptr<Measurement> m_measurement;
};

} // namespace spamm::ui
