#pragma once

#include "compute/lab/studies/explain/explanation.h"
#include "ui/model/details.h"
#include "ui/model/document.h"
#include "ui/model/studies.h"

#include <exception>
#include <set>

namespace spamm::ui {

/// Something that the user must be told. The kind decides which remedy is offered.
struct Notice {
    enum class Kind { BadInput, Memory, Device, Cancelled, NeedsMatrices, LeftOut, Failure };

    Kind kind = Kind::Failure;
    QString text;
    std::vector<MatrixChoice> choices = {}; ///< Where a file holds several matrices, and one must be chosen.

    static Notice of(const std::exception& error);
};

/// How much is timed without being asked for, where that is quick.
enum class Unasked { Nothing, Gain, Findings };

/// The document, with all that has been computed for it. The views draw this, and the jobs follow from it.
struct State : Document {
    std::optional<Results> results;            ///< Of the last problem that loaded, which need not be the session's.
    std::optional<IterationResults> iteration; ///< Likewise. At most one of the two is there.
    Fingerprint fingerprint;                   ///< Of that one.
    Details details;
    RecordStore records;

    std::set<std::string> asked;              ///< The studies that are to run, by the names of their findings.
    double adviceAim = 0.0;                   ///< Where advice is asked for.
    std::vector<ProblemSettings> comparisons; ///< Each is to be timed, and becomes a pin.
    bool wantsResult = false;                 ///< To save it.
    Unasked unasked = Unasked::Findings;

    std::optional<Notice> notice;
    QString widening;                ///< Why the program has changed the precision of the present problem, if it has.
    std::optional<Session> arriving; ///< Takes over once its problem has loaded, so that a failure loses nothing.
    bool outdated = false;           ///< The results are not those of the session's problem.
    bool loadFailed = false;
    Index loadsWanted = 0;   ///< Counts them, so that the newest wins.
    Index loadsDone = 0;     ///< Likewise, so that work on earlier results ends.
    bool cutMoving = false;  ///< Measuring its error would be wasted.
    bool cutLagging = false; ///< The outcome has been behind the cut for long enough to notice.
    bool cutHalted = false;  ///< It was refused or cancelled.
    bool paused = false;     ///< By a cancel or a failure.
    std::vector<std::shared_ptr<const void>> retired; ///< Too slow to free on the GUI thread.

    bool isRecorded() const { return results ? results->isRecorded() : iteration && !iteration->records.isEmpty(); }
    bool isLoading() const { return outdated && !loadFailed; }

    /// Whether there are results of the session's own job and problem.
    bool isCurrent() const { return (results || iteration) && !outdated; }

    bool isCutAtRest() const { return results && !cutMoving && results->shows(session.cut); }

    /// Whether the outcome is yet to follow the session.
    bool isCutBehind() const
    {
        return results && !session.iteration &&
               (!results->shows(session.cut) || results->outcome.devices() != session.studies.devices);
    }

    /// The session with the problem, job and records of the results.
    Session sessionOfResults() const;

    /// That the results are of. Null without any.
    std::shared_ptr<Prepared> prepared() const;

    /// What this study has found for the results. Null if nothing.
    StoredPtr recordOf(std::string_view name) const;

    template <typename Findings>
    const Findings* found(std::string_view name) const
    {
        const StoredPtr record = recordOf(name);
        return record ? record->found<Findings>() : nullptr;
    }

    /// It outlives a change of the settings that it is about.
    StoredPtr adviceRecord() const;
    const Advice* advice() const;

    /// Null unless it is of the present cut.
    const KeptResult* currentResult() const;

    /// Puts it into the store, and into the results if it is theirs.
    void keep(const StoredPtr& record);

    /// Fills the results with what the store has for them.
    void enterRecords();

    void wantLoad();
    void forgetAsked();

    /// Lets new results, and a session that has waited for them, take over.
    void adopt(Results loaded);
    void adopt(IterationResults loaded);

    /// The baseline of a run's speed-ups: the fastest dense product of its kind among all runs. It has no time if the
    /// run's own has none.
    DenseTiming denseBaselineOf(const Curves& run) const;

    /// With that baseline. None if the run was not timed.
    std::optional<Benchmark> benchmarkOf(const Curves& run) const;

private:
    bool isOfResults(const StoredRecord& record) const;
    void enter(const StoredRecord& record);
    void retireResults(const Prepared& next);
    void takeOver();
};

} // namespace spamm::ui
