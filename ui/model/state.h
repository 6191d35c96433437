#pragma once

#include "compute/lab/studies/advise/advice.h"
#include "ui/model/iteration.h"

#include <exception>

namespace spamm::ui {

/// Each pin has a colour and a mark of its own.
inline constexpr std::size_t maxPins = 7;

enum class Study { Convolution, Reordering, Truncation, Devices, Scaling };

/// The settings of the studies that leave the problem as it is.
struct StudySettings {
    static constexpr Index fewestDevices = 2;

    bool truncation = false;
    std::optional<Index> devices;
    SplitKind split = SplitKind::Balanced; ///< The one that is drawn over the map.
    std::optional<ScalingSettings> scaling;
    std::vector<double> timedErrors{1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8}; ///< Where the speed is measured.

    bool operator==(const StudySettings&) const = default;
};

/// All that was timed on request, which a session keeps since it may have taken long.
struct Timings {
    QString device;
    Index positiveProducts = 0; ///< These three tell whether the matrices are still the same.
    double largestProduct = 0.0;
    std::optional<double> normSample; ///< That of MatrixTraits. Not every session has it.
    std::optional<Curves> curves;     ///< Where they have a benchmark.
    std::optional<TruncationStudy> truncation;
    std::optional<Scaling> scaling;
    std::optional<ThresholdSweep> thresholds;
    std::optional<Advice> advice;
};

/// Enough to notice that matrices are not those of a record, or of timings.
struct MatrixTraits {
    Shape shape;
    double largestProduct = 0.0;
    double normSample = 0.0; ///< A mean of the logarithms of some tile norms, so that the small ones count too.

    static MatrixTraits of(const Prepared& prepared);

    /// Another device may round the norms in another way.
    bool resembles(const MatrixTraits& other) const;
};

/// What is taken from records that are opened for the first time.
struct FromRecords {
    bool pins = false; ///< Their other runs.
    bool cut = false;
};

/// What the user has chosen: all that a session file holds.
struct Session {
    ProblemSettings problem;
    Cut cut = Cut::ratio(0.1);
    Measuring measuring;
    ViewSettings view;
    std::vector<Curves> pins;
    StudySettings studies;
    std::optional<IterationSettings> iteration; ///< Takes the place of the product, and of its cut and studies.
    QString runName;                            ///< Of the present curves, until they are pinned.
    QStringList records; ///< Where there are any, the results are their run of the problem, or else their first.
    FromRecords fromRecords;
    bool namesPrecision = false;          ///< As in a Request. It is not saved, since a file always names one.
    std::optional<MatrixTraits> expected; ///< Only on the way from a record to its matrices.
    std::optional<Timings> timings;       ///< Only on their way to a file, or from one to the results.

    bool has(Study study) const;
    bool canPin(const Curves& curves) const { return !curves.ratios.empty() && pins.size() < maxPins; }

    /// The problem, the cut and the way of measuring, as one request.
    Request request() const;
    void take(const Request& request);
};

/// Something that the user must be told. The kind decides which remedy is offered.
struct Notice {
    enum class Kind { BadInput, Memory, Device, Cancelled, NeedsMatrices, LeftOut, Failure };

    Kind kind = Kind::Failure;
    QString text;
    std::vector<MatrixChoice> choices = {}; ///< Where a file holds several matrices, and one must be chosen.

    static Notice of(const std::exception& error);
};

/// Advice outlives a change of the settings that it is about.
struct Advised {
    ProblemSettings problem;
    Advice advice;

    bool isFor(const ProblemSettings& other) const
    {
        return problem.a == other.a && problem.b == other.b && !other.layer && problem.backend == other.backend;
    }
};

/// They come back with their settings.
struct EarlierTimings {
    ProblemSettings problem;
    std::optional<IterationSettings> iteration;
    Timings timings;
};

/// All that the views draw.
struct State {
    Session session;
    std::optional<Results> results;            ///< Of the last problem that loaded, which need not be the session's.
    std::optional<IterationResults> iteration; ///< Likewise. At most one of the two is there.
    std::optional<Notice> notice;
    QString widening;        ///< Why the program has changed the precision of the present problem, if it has.
    bool outdated = false;   ///< The results are not those of the session's problem.
    bool cutLagging = false; ///< The outcome has been behind the cut for long enough to notice.
    bool paused = false;     ///< By a cancel or a failure.
    bool benchmarkWanted = false;
    bool truncationWanted = false;
    bool scalingWanted = false;
    std::optional<double> adviceWanted;             ///< For this relative error.
    std::vector<ProblemSettings> comparisonsWanted; ///< Each is timed, and becomes a pin.
    std::optional<Advised> advised;
    std::vector<EarlierTimings> earlierTimings;

    bool isRecorded() const { return results ? results->isRecorded() : iteration && !iteration->records.isEmpty(); }

    /// Whether there are results of the session's own job and problem.
    bool isCurrent() const { return (results || iteration) && !outdated; }

    /// The baseline of a run's speed-ups: the fastest dense product of its kind among all runs. It has no time if the
    /// run's own has none.
    DenseTiming denseBaselineOf(const Curves& run) const;

    /// That the results are of. Null without any.
    const Prepared* prepared() const;
};

} // namespace spamm::ui
