#pragma once

#include "compute/lab/studies/bench/benchmark.h"
#include "compute/lab/studies/sweep/sweep.h"

#include <QString>

namespace spamm::ui {

/// The curves of one problem: what pinning keeps. They fill in as they are computed.
struct Curves {
    QString matrices;
    TileSize tile = TileSize::T32;
    Precision precision = Precision::Fp32;
    QString device;
    Index totalProducts = 0;
    double nonzeroRatio = 0.0;
    std::vector<RatioPoint> ratios;
    std::optional<Sweep> sweep;
    Measuring measuring; ///< Of all products: the floor's, the benchmark's and that at the present cut.
    std::optional<double> roundingFloor;
    std::optional<Benchmark> benchmark;
    QString folder;                 ///< Of the matrices' files, which tells apart those of one name.
    QString name;                   ///< As the user has given it, or empty.
    bool isFromRecord = false;      ///< It then needs no saving.
    std::optional<Request> request; ///< Of a pin: its problem, cut and measuring. Older sessions lack it.

    /// None until the sweep has found the norm of the product, and where that is zero.
    std::optional<double> relative(double error) const
    {
        return sweep && sweep->normExact > 0.0 ? std::optional(error / sweep->normExact) : std::nullopt;
    }

    bool areErrorsEstimates() const { return measuring.measure == Measure::Probe; }

    /// Whether they differ only in what the dense product does not know.
    bool sharesDenseCallWith(const Curves& other) const
    {
        return device == other.device && folder == other.folder && matrices == other.matrices &&
               ofEntries(precision) == ofEntries(other.precision);
    }
};

} // namespace spamm::ui
