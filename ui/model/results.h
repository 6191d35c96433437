#pragma once

#include "compute/lab/studies/survey/decay.h"
#include "compute/lab/studies/survey/histogram.h"
#include "compute/matrix/analysis/arithmetic_bands.h"
#include "ui/model/curves.h"
#include "ui/model/record_store.h"
#include "ui/model/settings.h"
#include "ui/model/tile_map.h"

#include <memory>
#include <optional>
#include <vector>

namespace spamm::ui {

/// Shares the norms.
TileMap normsOf(const std::shared_ptr<const NormMap>& map);

struct LoadedMatrix {
    TileMap norms;
    Index flushedEntries = 0;

    /// For each l, the largest norm that its tiles there are multiplied by.
    std::shared_ptr<const std::vector<double>> partners;
};

struct BoundMap {
    Index validProducts = 0; ///< Valid sets are nested, so their size tells them apart.
    TileMap perTile;
};

/// Stage 2 at one cut.
struct CutOutcome {
    Cut cut;
    CutSummary summary;
    TileMap workload;
    std::optional<BoundMap> bounds;         ///< A large one follows later, and is until then that of an earlier cut.
    std::optional<CutSummary> inGivenOrder; ///< Of the same cut, where the matrices are reordered.
    std::vector<DeviceSplit> splits;        ///< In the order of allSplitKinds, or empty.
    TablePtr splitTable;
    std::vector<ArithmeticBand> bands; ///< Of a mixed product, from the coarsest.
    TileMap widestArithmetics;         ///< Likewise, in bits.

    /// The same cut, in a form that needs no matrices.
    Cut knownCut() const { return cut.needsMatrices() ? Cut::threshold(summary.threshold) : cut; }

    bool hasCurrentBounds() const { return bounds && bounds->validProducts == summary.validProducts; }

    /// The number of devices that the splits are for.
    std::optional<Index> devices() const
    {
        return splits.empty() ? std::nullopt : std::optional<Index>(std::ssize(splits.front().loads));
    }

    /// Where the cut stands on the axis of target ratios.
    double target() const { return cut.kind == Cut::Kind::Ratio ? cut.value : summary.validRatio; }
};

/// The threshold that was found for a relative error.
struct AimedCut {
    Cut cut;
    double threshold = 0.0;
};

/// What one C̃ holds, and what it took.
struct PointProduct {
    Index validProducts = 0;
    ResultFigures figures;
    Index peakBytes = 0;
};

/// The error of one C̃: measured, or a probe's estimate.
struct PointError {
    Index validProducts = 0;
    double frobenius = 0.0;
    std::optional<double> relative;
    TileMap perTile;                           ///< An estimate's has no rows.
    std::shared_ptr<const ConvErrors> ofLayer; ///< Null for matrices. The members above are before its MReLU.
    TablePtr table;                            ///< Of a layer.
};

/// What a store keeps of a product or a layer at one cut.
struct MeasuredPoint {
    std::optional<PointProduct> product;
    std::optional<PointError> error;
};

/// Makes a pyramid of its map of errors, so it is not for the GUI thread.
MeasuredPoint pointOf(const std::any& findings, Index validProducts, const TablePtr& table);

/// The relative errors of a layer at one target.
struct LayerPoint {
    double targetRatio = 0.0;
    std::optional<double> beforeMrelu;
    std::optional<double> afterMrelu;
};

/// What reordered matrices were like before.
struct GivenOrder {
    std::shared_ptr<const Analysis> analysis;
    bool isKept = false; ///< No better order was found.
    TileMap normsOfA;
    std::vector<RatioPoint> ratios;
};

/// All that is known about one problem.
struct Results {
    ProblemSettings settings;
    QStringList records;                   ///< That it was read from. It then has no matrices, and measures nothing.
    std::vector<ProblemSettings> recorded; ///< All that those records hold, these settings included.
    std::vector<Precision> arithmetics;    ///< That the device has for a mixed product.
    std::shared_ptr<Prepared> prepared;
    std::shared_ptr<const Analysis> analysis;
    LoadedMatrix a;
    LoadedMatrix b;
    std::vector<double> targets; ///< Of the curves: ascending, and at least two.
    CutOutcome outcome;
    Curves curves;
    std::optional<Histogram> histogram;
    std::vector<DecayPoint> decay;
    bool isScattered = false; ///< Another order is likely to pay.
    std::optional<AimedCut> aimed;
    double estimatedFloor = 0.0; ///< From the norm maps, and only in fp32.
    bool matricesLoaded = false;
    std::optional<PointProduct> product;     ///< May be of an earlier cut. A layer has none.
    std::optional<PointError> error;         ///< May be of an earlier cut.
    std::shared_ptr<const GivenOrder> given; ///< Null unless the settings ask for reordering.
    std::vector<Index> outputShape;          ///< Of a layer: NOHW.
    std::vector<LayerPoint> layerErrors;
    std::optional<double> denseEstimate; ///< In seconds.
    bool timesUnasked = true;            ///< Until that has failed.
    QString boundsFailure;               ///< Why the bounds cannot be mapped.
    QString measurementFailure;          ///< Why stage 3 cannot go on.

    bool isRecorded() const { return !records.isEmpty(); }

    /// Null until all of its cuts have been timed.
    const Benchmark* wholeBenchmark() const
    {
        return curves.benchmark && !curves.benchmark->isPartial ? &*curves.benchmark : nullptr;
    }

    /// The cut in a form that needs no matrices. None while its threshold has not been found. A record cannot search
    /// for a relative error, and gives the cheapest of its timed cuts that meets it.
    std::optional<Cut> known(const Cut& cut) const;

    /// Whether the outcome is that of this cut.
    bool shows(const Cut& cut) const { return outcome.cut == cut && outcome.knownCut() == known(cut); }

    /// Null unless the error was measured at the present cut.
    const PointError* currentError() const
    {
        return error && error->validProducts == outcome.summary.validProducts ? &*error : nullptr;
    }

    const PointProduct* currentProduct() const
    {
        return product && product->validProducts == outcome.summary.validProducts ? &*product : nullptr;
    }

    /// Null unless the present cut is one of the benchmark's.
    const BenchPoint* currentlyTimed() const;

    /// At the present cut: measured there, or else by the benchmark.
    std::optional<double> currentRelativeError() const;

    /// Forgets what was found in another way. A layer is always measured exactly, with nothing dropped.
    /// Returns whether anything has changed.
    bool measureWith(const Measuring& wanted);

    /// The one way in for all that has been measured: here, for a session, or for a record.
    void enter(const StoredRecord& record);
};

/// Whether equal products make the valid ratio visibly larger than its target.
bool isLiftedByTies(double targetRatio, Index validProducts, Index totalProducts);

} // namespace spamm::ui
