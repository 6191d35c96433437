#pragma once

#include "compute/device/device.h"
#include "compute/matrix/analysis/cut.h"
#include "compute/matrix/analysis/product_index.h"

#include <memory>
#include <span>
#include <vector>

namespace spamm {

inline constexpr Index maxSweepPoints = 1024;

/// What one threshold keeps, and what it may cost.
struct CutSummary {
    double threshold = 0.0;
    Index validProducts = 0;
    double validRatio = 0.0;
    double errorBound = 0.0;
};

struct CutResult {
    CutSummary summary;
    WorkloadMaps maps;
};

struct RatioPoint {
    double targetRatio = 0.0;
    CutSummary summary;
};

/// Throws InputError for an entry that the precision cannot hold, and for a norm above the limit.
void requireNoOverflow(const NormMap& map, Precision precision, std::string_view matrixName);

/// Stages 1 and 2: the norm maps of a problem, and all that follows from them alone.
/// Immutable, and may be used from many threads at once.
class Analysis {
public:
    /// Computes the norm maps. Throws InputError if the shapes do not match, the maps would not fit, an entry overflows
    /// the precision, or a symmetric square is none.
    Analysis(const DevicePtr& device, const Problem& problem, const Progress& progress);

    /// From norm maps that were computed before, which have the shape of the problem's tiles.
    Analysis(DevicePtr device, Problem problem, NormMaps maps, const Progress& progress);

    const Device& device() const { return *m_device; }
    const DevicePtr& sharedDevice() const { return m_device; }
    const Problem& problem() const { return m_problem; }
    const NormMaps& maps() const { return m_maps; }
    const ProductIndex& products() const { return m_products; }

    /// The ceiling of the valid ratio.
    double nonzeroRatio() const;

    /// Exact. A maximum error costs about two evaluations of the bound; the other two kinds cost less than one.
    double thresholdFor(const Cut& cut, const Progress& progress) const;

    /// One step of the slider.
    CutResult evaluate(const Cut& cut, CutMaps wanted, const Progress& progress) const;

    /// Targets spaced logarithmically from the smallest useful ratio up to the non-zero ratio.
    std::vector<double> spacedTargets(Index count) const;

    /// Threshold, valid ratio and bound at each target, in the order given.
    std::vector<RatioPoint> ratioCurve(std::span<const double> targetRatios, const Progress& progress) const;

private:
    CutResult evaluateAt(double threshold, CutMaps wanted, const Progress& progress) const;

    DevicePtr m_device;
    Problem m_problem;
    NormMaps m_maps;
    ProductIndex m_products;
    std::unique_ptr<WorkloadCounter> m_counter;
};

} // namespace spamm
