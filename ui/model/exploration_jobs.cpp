// Which job runs next. A job captures copies of what it needs, and touches the model only in its delivery.

#include "compute/matrix/guards/widening.h"
#include "ui/model/exploration.h"
#include "ui/model/timings.h"

namespace spamm::ui {
namespace {

void forgetWhatNoLongerFits(ViewSettings& view, const Problem& before, const Problem& after)
{
    if (before.shape() != after.shape()) {
        view.zoom.clear();
    }
    if (before.tiles() != after.tiles()) {
        view.selected.reset();
    }
}

/// Whoever has only changed a setting of a record does not expect its matrices to be read.
Notice loadFailure(Notice notice, const State& state)
{
    const Session& session = state.session;
    if (notice.kind == Notice::Kind::BadInput && state.results && state.isRecorded() && session.records.isEmpty() &&
        filesOf(session.problem) == filesOf(state.results->settings)) {
        return {Notice::Kind::NeedsMatrices, "the record does not hold these settings. " + notice.text};
    }
    return notice;
}

} // namespace

void Exploration::widenIfNeeded()
{
    const std::optional<Results>& results = m_state.results;
    Session& session = m_state.session;
    if (m_load != Load::Done || !results || session.iteration || m_state.isRecorded()) {
        return;
    }
    if (const auto note = session.namesPrecision ? std::nullopt
                                                 : whyToWiden(*results->analysis, session.request().cut,
                                                              [&] { return results->estimatedFloor; })) {
        session.problem.precision = Precision::Fp64;
        wantLoad();
        m_state.widening = QString::fromStdString(*note);
    }
}

void Exploration::advance()
{
    widenIfNeeded();
    if (m_load == Load::Wanted && !m_state.paused) {
        startLoad();
    }
    m_state.outdated = m_load != Load::Done;
    if (std::exchange(m_justOpened, false)) {
        emit opened();
    }
    if (m_state.iteration && !m_state.outdated) {
        advanceIteration(*m_state.iteration);
    } else if (m_state.results && !m_state.session.iteration) {
        Results& results = *m_state.results;
        if (results.measureWith(m_state.session.measuring)) {
            m_measuring.cancel();
            // What could not be measured in one way may be in another.
            if (!std::exchange(results.measurementFailure, {}).isEmpty() && !m_state.outdated && !m_state.paused) {
                m_state.notice.reset();
            }
        }
        advanceCut(results);
        if (!m_state.paused && m_load != Load::Running) {
            advanceOverview(results);
            advanceBounds(results);
            advanceMeasurement(results);
        }
    }
    emit changed();
}

void Exploration::startLoad()
{
    m_load = Load::Running;
    const Cut cut = m_arriving ? m_arriving->cut : m_state.session.cut;
    const Worker::Job productLoader = [this, preparation = m_preparation, problem = m_state.session.problem,
                                       cut](const Progress& progress) {
        return [this, results = load(*preparation, problem, cut, progress)] { adopt(results); };
    };
    const Session& session = m_state.session;
    const Worker::Job loader = session.iteration ? systemLoader(*session.iteration) : productLoader;
    m_loading.start(session.records.isEmpty() ? loader : recordLoader(m_arriving.value_or(session)),
                    [this](const std::exception& error) {
                        m_load = Load::Failed;
                        m_state.notice = loadFailure(Notice::of(error), m_state);
                    });
}

void Exploration::adopt(Results results)
{
    takeOver(results.settings, std::nullopt, *results.prepared);
    m_state.results = std::move(results);
    restoreTimings(m_state);
}

void Exploration::takeOver(const ProblemSettings& problem, const std::optional<IterationSettings>& iteration,
                           const Prepared& prepared)
{
    if (const Prepared* before = m_state.prepared()) {
        forgetWhatNoLongerFits(m_state.session.view, before->analysis()->problem(), prepared.analysis()->problem());
    }
    rememberTimings(m_state);
    for (Worker* worker : {&m_cutting, &m_bounding, &m_measuring}) {
        worker->cancel();
    }
    m_measuring.release(std::make_shared<std::optional<Results>>(std::exchange(m_state.results, std::nullopt)));
    m_measuring.release(
        std::make_shared<std::optional<IterationResults>>(std::exchange(m_state.iteration, std::nullopt)));
    m_load = Load::Done;
    m_cutHalted = m_state.cutLagging = false;
    if (const std::optional<Session> arrived = std::exchange(m_arriving, std::nullopt)) {
        const QStringList records = m_state.session.records;
        m_state.session = *arrived;
        m_state.session.records = records;
        m_state.session.problem = problem;
        m_state.session.iteration = iteration;
        m_justOpened = true;
    }
    if (const auto expected = std::exchange(m_state.session.expected, std::nullopt);
        expected && !expected->resembles(MatrixTraits::of(prepared))) {
        m_state.notice = {Notice::Kind::LeftOut,
                          "these are not the matrices of the record: their size or their tile norms differ"};
    }
    if (m_state.advised && !m_state.advised->isFor(problem)) {
        m_state.advised.reset();
    }
}

/// A running step is left to finish, so that results keep arriving during a drag; the next takes the newest cut.
void Exploration::advanceCut(const Results& results)
{
    const Cut cut = m_state.session.cut;
    const std::optional<Index> devices = m_state.session.studies.devices;
    const bool behind = !results.shows(cut) || results.outcome.devices() != devices;
    if (const std::optional<Cut> known = results.known(cut); known && behind && !m_cutHalted && !m_cutting.busy()) {
        m_lag.start();
        const auto step = [cut, known = *known, devices](const Subject& subject, const Progress& progress) {
            return [cut, outcome = outcomeOf(subject, known, devices, progress)](Results& r) {
                const std::optional<BoundMap> earlier = r.outcome.bounds;
                r.outcome = outcome;
                r.outcome.cut = cut;
                r.outcome.bounds = outcome.bounds ? outcome.bounds : earlier;
            };
        };
        start(m_cutting, results, step, [this](const std::exception& error) {
            m_cutHalted = true;
            m_state.notice = Notice::of(error);
        });
    }
    m_state.cutLagging = behind && (m_cutHalted || !m_lag.isActive());
}

void Exploration::advanceOverview(const Results& results)
{
    if (results.histogram || m_loading.busy()) {
        return;
    }
    const auto step = [targets = results.targets](const Subject& subject, const Progress& progress) {
        return survey(*subject.prepared->analysis(), targets, progress);
    };
    start(m_loading, results, step, [this](const std::exception& error) {
        m_state.paused = true;
        m_state.notice = Notice::of(error);
    });
}

void Exploration::advanceBounds(const Results& results)
{
    if (results.outcome.hasCurrentBounds() || !isCutAtRest(results) || m_bounding.busy() ||
        !results.boundsFailure.isEmpty()) {
        return;
    }
    const auto step = [cut = results.outcome.knownCut()](const Subject& subject, const Progress& progress) {
        return mapBounds(subject, cut, progress);
    };
    start(m_bounding, results, step, [this](const std::exception& error) {
        if (m_state.results) {
            m_state.results->boundsFailure = Notice::of(error).text;
        }
    });
}

void Exploration::advanceMeasurement(const Results& results)
{
    if (m_measuring.busy() || results.isRecorded()) {
        return;
    }
    m_measuringPoint = false;
    if (m_state.adviceWanted) {
        startAdvice(results, *m_state.adviceWanted);
        return;
    }
    if (!results.known(m_state.session.cut) && !m_cutHalted && !m_state.outdated) {
        startAim(results);
        return;
    }
    // The quick curves and the slider come first, since they share the processor with stage 3.
    if (!results.histogram || !isCutAtRest(results) || !results.measurementFailure.isEmpty()) {
        return;
    }
    const auto measure = [&](Step step) {
        start(m_measuring, results, std::move(step), [this](const std::exception& error) { failMeasurement(error); });
    };
    if (!results.matricesLoaded) {
        // A step of its own, which a move of the slider does not cancel.
        measure(loadMatrices);
    } else if (!results.currentError() && !results.currentProduct()) {
        m_measuringPoint = true;
        measure([cut = results.outcome.knownCut()](const Subject& subject, const Progress& progress) {
            return measureCut(subject, cut, progress);
        });
    } else if (!results.curves.sweep) {
        measure([targets = results.targets](const Subject& subject, const Progress& progress) {
            return measureSweep(subject, targets, progress);
        });
    } else if (!results.curves.roundingFloor && results.curves.measuring.measure != Measure::None) {
        measure(measureFloor);
    } else if (results.settings.layer && results.layerErrors.empty()) {
        measure(measureLayer);
    } else {
        startRequested(results);
    }
}

void Exploration::startAim(const Results& results)
{
    m_measuringPoint = true;
    const auto step = [cut = m_state.session.cut](const Subject& subject, const Progress& progress) {
        return findAim(subject, cut, progress);
    };
    start(m_measuring, results, step, [this](const std::exception& error) {
        m_cutHalted = true;
        m_state.notice = Notice::of(error);
    });
}

bool Exploration::isCutAtRest(const Results& results) const
{
    return !m_settling.isActive() && results.shows(m_state.session.cut);
}

void Exploration::start(Worker& worker, const Results& results, Step step, Worker::FailureHandler onFailure)
{
    worker.start(
        [this, subject = Subject::of(results), step = std::move(step)](const Progress& progress) {
            Subject growing = subject;
            growing.enterEarly = [this, job = progress.silent()](const Entry& entry) {
                QMetaObject::invokeMethod(this, [this, job, entry] {
                    if (!job.stopRequested() && m_state.results) {
                        entry(*m_state.results);
                        emit changed();
                    }
                });
            };
            return [this, entry = step(growing, progress)] {
                if (m_state.results) {
                    entry(*m_state.results);
                }
            };
        },
        std::move(onFailure));
}

void Exploration::failMeasurement(const std::exception& error)
{
    Notice notice = Notice::of(error);
    if (m_state.results) {
        m_state.results->measurementFailure = notice.text;
    }
    forgetRequests();
    notice.text.prepend("the product cannot be measured: ");
    // Why the newest settings did not load matters more than what became of the older ones.
    if (m_load != Load::Failed) {
        m_state.notice = notice;
    }
}

} // namespace spamm::ui
