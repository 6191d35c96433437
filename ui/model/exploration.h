#pragma once

#include "ui/model/jobs.h"

#include <QTimer>

namespace spamm::ui {

/// What the user can do. Each call changes the document or says what is asked for, and the jobs follow. No call blocks.
class Exploration : public QObject {
    Q_OBJECT

public:
    explicit Exploration(DeviceFactory devices = makeDevice);

    const State& state() const { return m_state; }
    const Jobs& jobs() const { return m_jobs; }

    /// Whether any work is running or about to.
    bool busy() const { return m_jobs.busy() || m_state.cutMoving; }

    /// The session's cut, view and pins take over once its problem has loaded, so a failure loses nothing.
    void open(Session session);

    /// One step of the history. A session that cannot be is refused with a notice.
    void edit(const Change& change, const std::function<void(Session&)>& how);

    // Edits that do nothing where nothing would change.
    void setProblem(const ProblemSettings& problem);
    void setJob(const ProblemSettings& problem, std::optional<IterationSettings> iteration); ///< None for a product.
    void setCut(const Cut& cut, bool isDragged = false);
    void setMeasuring(const Measuring& measuring);
    void setView(const ViewSettings& view);
    void setStudies(const StudySettings& studies);
    void setStructure(const std::string& file);

    /// Takes over settings that were timed at this cut, which is with nothing dropped.
    void apply(const ProblemSettings& problem, const Cut& cut);

    /// Returns to the problem that the results are of.
    void revert();

    void undo() { travel(&Document::undo); }
    void redo() { travel(&Document::redo); }

    bool canPin() const;
    void pin();

    /// Tells the document where it has been saved.
    void setFile(const QString& path) { m_state.session.file = path; }

    /// Runs the study whose findings have this name.
    void ask(const std::string& study);
    void askForAdvice(double relativeError);

    /// Times the present settings and each of these, which become pins.
    void askForComparison(std::vector<ProblemSettings> others);

    /// Whether to compute the result and keep it, though no figure shows it.
    void wantResult(bool isWanted);

    void setUnasked(Unasked unasked);

    /// Whether there are matrices to measure with. If not, it says so.
    bool requireMatrices();

    void cancel();

    /// Goes on after a cancel, and tries again what has failed.
    void resume();

    void notify(std::optional<Notice> notice);

signals:
    void changed();

    /// The session that was last passed to open() has taken over.
    void opened();

private:
    /// Brings the rest of the state in line with a session that has changed.
    void follow(const Session& before);
    void travel(void (Document::*step)());

    void widenIfNeeded();
    void advance();

    State m_state;
    bool m_isOpening = false;
    QTimer m_settling; ///< Runs while the cut is moving.
    QTimer m_lag;
    Jobs m_jobs;
};

} // namespace spamm::ui
