#pragma once

#include "compute/measure/measurement.h"
#include "ui/model/settings.h"

#include <memory>
#include <optional>
#include <vector>

namespace spamm::ui {

/// A map with the range of its positive finite values, which is found off the GUI thread.
struct TileMap {
    std::shared_ptr<const Grid<double>> cells;
    double smallestPositive = 0.0; ///< Both are 0 where no value is positive.
    double largest = 0.0;

    static TileMap of(std::shared_ptr<const Grid<double>> cells);
    static TileMap of(Grid<double> cells);

    bool operator==(const TileMap&) const = default;
};

struct LoadedMatrix {
    TileMap norms;
    QStringList notes; ///< From the reader.
    Index flushedEntries = 0;
};

/// Stage 2 at one cut.
struct CutOutcome {
    Cut cut;
    CutSummary summary;
    TileMap workload;
    TileMap bounds;

    /// Where the cut stands on the axis of target ratios.
    double target() const { return cut.kind == Cut::Kind::Ratio ? cut.value : summary.validRatio; }
};

/// Of the positive norm products. Bin b holds those from edges[b] up to, but not including, edges[b + 1].
struct Histogram {
    std::vector<double> edges;
    std::vector<Index> counts;
};

/// The measured error of one C̃.
struct PointError {
    Index validProducts = 0; ///< Valid sets are nested, so their size tells them apart.
    double frobenius = 0.0;
    std::optional<double> relative;
    TileMap perTile;
};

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
    std::optional<double> roundingFloor;
    std::optional<Benchmark> benchmark;
};

/// All that is known about one problem.
struct Results {
    ProblemSettings settings;
    std::shared_ptr<const Analysis> analysis;
    LoadedMatrix a;
    LoadedMatrix b;
    std::vector<double> targets; ///< Of the curves: ascending, and at least two.
    CutOutcome outcome;
    Curves curves;
    std::optional<Histogram> histogram;
    std::optional<PointError> error; ///< May be of an earlier cut.
    QString measurementFailure;      ///< Why stage 3 cannot go on.

    /// Null unless the error was measured at the present cut.
    const PointError* currentError() const
    {
        return error && error->validProducts == outcome.summary.validProducts ? &*error : nullptr;
    }
};

/// Whether equal products make the valid ratio visibly larger than its target.
bool isLiftedByTies(double targetRatio, Index validProducts, Index totalProducts);

} // namespace spamm::ui
