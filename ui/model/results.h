#pragma once

#include "compute/studies/measurement.h"
#include "compute/studies/conv_layer.h"
#include "compute/studies/device_split.h"
#include "compute/matrix/permuted_source.h"
#include "compute/studies/truncation.h"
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
    std::optional<CutSummary> inGivenOrder; ///< Of the same cut, where the matrices are reordered.
    std::vector<DeviceSplit> splits;        ///< In the order of allSplitKinds, or empty.

    /// The number of devices that the splits are for.
    std::optional<Index> devices() const
    {
        return splits.empty() ? std::nullopt : std::optional<Index>(std::ssize(splits.front().loads));
    }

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
    std::shared_ptr<const ConvErrors> ofLayer; ///< Null for matrices. The members above are before its MReLU.
};

/// The relative errors of a layer at one target.
struct LayerPoint {
    double targetRatio = 0.0;
    std::optional<double> beforeMrelu;
    std::optional<double> afterMrelu;
};

/// What reordered matrices were like before.
struct GivenOrder {
    std::shared_ptr<const Analysis> analysis;
    Permutation permutation;
    bool isKept = false; ///< No better order was found.
    TileMap normsOfA;
    std::vector<RatioPoint> ratios;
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
    std::optional<PointError> error;         ///< May be of an earlier cut.
    std::shared_ptr<const GivenOrder> given; ///< Null unless the settings ask for reordering.
    std::vector<Index> outputShape;          ///< Of a layer: NOHW.
    std::vector<LayerPoint> layerErrors;
    std::optional<TruncationStudy> truncation;
    QString whyNoGpu;           ///< Where the automatic choice fell back to the CPU.
    QString measurementFailure; ///< Why stage 3 cannot go on.

    /// Null unless the error was measured at the present cut.
    const PointError* currentError() const
    {
        return error && error->validProducts == outcome.summary.validProducts ? &*error : nullptr;
    }
};

/// Whether equal products make the valid ratio visibly larger than its target.
bool isLiftedByTies(double targetRatio, Index validProducts, Index totalProducts);

} // namespace spamm::ui
