#pragma once

#include "ui/model/iteration.h"

#include <exception>

namespace spamm::ui {

/// Each pin has a colour of its own.
inline constexpr std::size_t maxPins = 4;

enum class Study { Convolution, Reordering, Truncation, Devices };

/// The settings of the studies that leave the problem as it is.
struct StudySettings {
    static constexpr Index fewestDevices = 2;

    bool truncation = false;
    std::optional<Index> devices;
    SplitKind split = SplitKind::Balanced; ///< The one that is drawn over the map.

    bool operator==(const StudySettings&) const = default;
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

    bool has(Study study) const;

    /// The problem, the cut and the way of measuring, as one request.
    Request request() const { return productRequest(problem, cut, measuring); }
    void take(const Request& request);
};

/// Something that the user must be told. The kind decides which remedy is offered.
struct Notice {
    enum class Kind { BadInput, Memory, Device, Cancelled, Failure };

    Kind kind = Kind::Failure;
    QString text;
    std::vector<MatrixChoice> choices = {}; ///< Where a file holds several matrices, and one must be chosen.

    static Notice of(const std::exception& error);
};

/// All that the views draw.
struct State {
    Session session;
    std::optional<Results> results;            ///< Of the last problem that loaded, which need not be the session's.
    std::optional<IterationResults> iteration; ///< Likewise. At most one of the two is there.
    std::optional<Notice> notice;
    bool outdated = false;   ///< The results are not those of the session's problem.
    bool cutLagging = false; ///< The outcome has been behind the cut for long enough to notice.
    bool paused = false;     ///< By a cancel or a failure.
    bool benchmarkWanted = false;
    bool truncationWanted = false;

    /// Whether there are results of the session's own job and problem.
    bool isCurrent() const { return (results || iteration) && !outdated; }

    /// That the results are of. Null without any.
    const Prepared* prepared() const;
};

} // namespace spamm::ui
