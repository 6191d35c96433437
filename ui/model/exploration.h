#pragma once

#include "ui/model/computations.h"
#include "ui/model/state.h"
#include "ui/model/worker.h"

#include <QTimer>

namespace spamm::ui {

/// The one model: it owns the state and the jobs. Every request only records what is wanted; advance() then starts
/// whatever is missing, each stage on a worker of its own. No call blocks.
class Exploration : public QObject {
    Q_OBJECT

public:
    explicit Exploration(DeviceFactory devices = makeDevice);
    ~Exploration() override;

    const State& state() const { return m_state; }

    /// Whether any work is running or about to.
    bool busy() const;
    bool isMeasuring() const { return m_measuring.busy(); }
    Activity activity() const;

    /// The session's cut, view and pins take over once its problem has loaded, so a failure loses nothing.
    void open(Session session);
    void setProblem(const ProblemSettings& given);

    /// Without an iteration, the job is the product.
    void setJob(const ProblemSettings& problem, std::optional<IterationSettings> iteration);
    void setCut(const Cut& cut);
    void setMeasuring(const Measuring& measuring);
    void setView(const ViewSettings& view);
    void setStudies(const StudySettings& studies);

    /// Returns to the problem that the results are of.
    void revert();

    void requestBenchmark();
    void requestTruncation();
    void requestThresholds();
    void requestScaling();
    void requestAdvice(double relativeError);

    /// Times the present settings and each of these, which become pins.
    void requestComparison(std::vector<ProblemSettings> others);

    /// Takes over the settings and the aim of one of the advice's candidates.
    void applyAdvice(const Candidate& candidate);

    bool canPin() const;
    void pin();
    void unpin(std::size_t index);

    /// Of a pin, or else of the present curves. An empty name gives back the automatic one.
    void nameRun(std::optional<std::size_t> pin, const QString& name);

    void cancel();

    /// Goes on after a cancel, and tries again what has failed.
    void resume();

    void notify(std::optional<Notice> notice);

signals:
    void changed();

    /// The session that was last passed to open() has taken over.
    void opened();

private:
    enum class Load { Done, Wanted, Running, Failed };

    /// A step computes on a worker, and returns how to enter its result.
    using Step = std::function<Entry(const Subject&, const Progress&)>;

    void requestLoad();
    void wantLoad();
    void widenIfNeeded();
    void forgetRequests();

    /// Whether there are matrices to measure with. If not, it says so.
    bool requireMatrices();
    void advance();
    void startLoad();
    void adopt(Results results);
    void adopt(IterationResults run);

    /// Ends the work on the results that there are, lets go of them, and lets a session that was opened take over.
    void takeOver(const ProblemSettings& problem, const std::optional<IterationSettings>& iteration,
                  const Prepared& prepared);
    void advanceCut(const Results& results);
    void advanceOverview(const Results& results);
    void advanceMeasurement(const Results& results);
    void advanceBounds(const Results& results);
    void startAim(const Results& results);
    void startRequested(const Results& results);
    void startAdvice(const Results& results, double relativeError);
    void startComparison(const Results& results);
    Worker::Job recordLoader(const Session& session);
    bool isCutAtRest(const Results& results) const;
    void start(Worker& worker, const Results& results, Step step, Worker::FailureHandler onFailure);
    void failMeasurement(const std::exception& error);
    void clearBadInput();

    Worker::Job systemLoader(const IterationSettings& settings);
    void advanceIteration(IterationResults& run);
    void startIteration(IterationResults& run);
    void startThresholds(IterationResults& run);
    void forgetThresholds();

    std::array<Worker*, 4> workers() { return {&m_loading, &m_cutting, &m_bounding, &m_measuring}; }

    State m_state;
    std::optional<Session> m_arriving;
    Load m_load = Load::Done;
    bool m_cutHalted = false;
    bool m_measuringPoint = false;
    bool m_justOpened = false;
    QTimer m_settling; ///< Runs while the cut is moving, when measuring its error would be wasted.
    QTimer m_lag;

    std::shared_ptr<Preparation> m_preparation; ///< Used only on the loading worker.
    Worker m_loading;                           ///< Stage 1, and the curves of stage 2.
    Worker m_cutting;
    Worker m_bounding; ///< A large map of the bounds, which must not hold up the next step of the slider.
    Worker m_measuring;
};

} // namespace spamm::ui
