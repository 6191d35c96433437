#pragma once

#include "compute/matrix/ranks/rank_share.h"
#include "ui/model/curves.h"
#include "ui/model/iteration.h"

#include <set>

namespace spamm::ui {

/// Each pin has a colour and a mark of its own.
inline constexpr std::size_t maxPins = 7;

/// The settings of the studies that leave the problem as it is.
struct StudySettings {
    static constexpr Index fewestDevices = 2;

    std::set<std::string> switches; ///< The keys of those that are on, and have no settings.
    std::optional<Index> devices;
    SplitKind split = SplitKind::Balanced; ///< The one that is drawn over the map.
    std::optional<ScalingSettings> scaling;
    std::vector<double> timedErrors{1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8}; ///< Where the speed is measured.

    void turn(const std::string& key, bool on)
    {
        switches.erase(key);
        if (on) {
            switches.insert(key);
        }
    }

    bool operator==(const StudySettings&) const = default;
};

/// All that was timed on request, which a session keeps since it may have taken long.
struct Timings {
    Fingerprint fingerprint;
    std::optional<Curves> curves;             ///< Where they have a benchmark.
    std::map<std::string, std::any> findings; ///< Of the other studies, by their names.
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
    QStringList records;   ///< Where there are any, the results are their run of the problem, or else their first.
    std::string structure; ///< The file that places the rows in space. May be empty.

    // These are not saved.
    QString file; ///< That it was opened from or saved to.
    FromRecords fromRecords;
    std::vector<RankShare> ranks;        ///< Of the record that is shown, if spamm-mpi has made it.
    bool namesPrecision = false;         ///< As in a Request. A file always names one.
    std::optional<Fingerprint> expected; ///< Only on the way from a record to its matrices.

    std::optional<Timings> timings; ///< Only on their way to a file, or from one to the store.

    bool showsRanks() const { return !records.isEmpty() && !ranks.empty(); }

    /// For each of so many rows or tile rows, the rank that has held it.
    std::vector<Index> ownersOf(Index count, Index rowsOfEach) const;

    bool canPin(const Curves& curves) const { return !curves.ratios.empty() && pins.size() < maxPins; }

    /// Whether the same results serve both.
    bool loadsAlike(const Session& other) const;

    /// The problem, the cut and the way of measuring, as one request.
    Request request() const;
    void take(const Request& request);
};

} // namespace spamm::ui
