// Which job runs next. A job captures copies of what it needs, and touches the model only in its delivery.

#include "ui/model/exploration.h"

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

} // namespace

void Exploration::advance()
{
    if (m_load == Load::Wanted && !m_state.paused) {
        startLoad();
    }
    m_state.outdated = m_load != Load::Done;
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
    m_loading.start(m_state.session.iteration ? systemLoader(*m_state.session.iteration) : productLoader,
                    [this](const std::exception& error) {
                        m_load = Load::Failed;
                        m_state.notice = Notice::of(error);
                    });
}

void Exploration::adopt(Results results)
{
    takeOver(results.settings, std::nullopt, results.analysis->problem());
    m_state.results = std::move(results);
}

void Exploration::takeOver(const ProblemSettings& problem, const std::optional<IterationSettings>& iteration,
                           const Problem& matrices)
{
    if (const Prepared* before = m_state.prepared()) {
        forgetWhatNoLongerFits(m_state.session.view, before->analysis()->problem(), matrices);
    }
    for (Worker* worker : {&m_cutting, &m_bounding, &m_measuring}) {
        worker->cancel();
    }
    m_measuring.release(std::make_shared<std::optional<Results>>(std::exchange(m_state.results, std::nullopt)));
    m_measuring.release(
        std::make_shared<std::optional<IterationResults>>(std::exchange(m_state.iteration, std::nullopt)));
    m_load = Load::Done;
    m_cutHalted = m_state.cutLagging = false;
    if (const std::optional<Session> arrived = std::exchange(m_arriving, std::nullopt)) {
        m_state.session = *arrived;
        m_state.session.problem = problem;
        m_state.session.iteration = iteration;
        emit opened();
    }
}

/// A running step is left to finish, so that results keep arriving during a drag; the next takes the newest cut.
void Exploration::advanceCut(const Results& results)
{
    const Cut cut = m_state.session.cut;
    const std::optional<Index> devices = m_state.session.studies.devices;
    const bool behind = results.outcome.cut != cut || results.outcome.devices() != devices;
    if (behind && !m_cutHalted && !m_cutting.busy()) {
        m_lag.start();
        const auto step = [cut, devices](const Subject& subject, const Progress& progress) {
            return [outcome = outcomeOf(subject, cut, devices, progress)](Results& r) {
                const std::optional<BoundMap> earlier = r.outcome.bounds;
                r.outcome = outcome;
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
    const auto step = [cut = results.outcome.cut](const Subject& subject, const Progress& progress) {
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
    if (m_measuring.busy()) {
        return;
    }
    m_measuringPoint = false;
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
        measure([cut = results.outcome.cut](const Subject& subject, const Progress& progress) {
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

/// A failure of one of these leaves the other measurements going.
void Exploration::startRequested(const Results& results)
{
    const auto measure = [&](bool& wanted, Step step) {
        const auto once = [&wanted, step = std::move(step)](const Subject& subject, const Progress& progress) {
            return [&wanted, entry = step(subject, progress)](Results& r) {
                entry(r);
                wanted = false;
            };
        };
        start(m_measuring, results, once, [this, &wanted](const std::exception& error) {
            wanted = false;
            m_state.notice = Notice::of(error);
        });
    };
    if (m_state.truncationWanted) {
        measure(m_state.truncationWanted, measureTruncation);
    } else if (m_state.benchmarkWanted) {
        measure(m_state.benchmarkWanted, [targets = results.targets, now = results.outcome.target()](
                                             const Subject& subject, const Progress& progress) {
            return measureSpeed(subject, targets, now, progress);
        });
    }
}

bool Exploration::isCutAtRest(const Results& results) const
{
    return !m_settling.isActive() && results.outcome.cut == m_state.session.cut;
}

void Exploration::start(Worker& worker, const Results& results, Step step, Worker::FailureHandler onFailure)
{
    worker.start(
        [this, subject = Subject::of(results), step = std::move(step)](const Progress& progress) {
            return [this, entry = step(subject, progress)] {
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
    m_state.benchmarkWanted = false;
    m_state.truncationWanted = false;
    notice.text.prepend("the product cannot be measured: ");
    // Why the newest settings did not load matters more than what became of the older ones.
    if (m_load != Load::Failed) {
        m_state.notice = notice;
    }
}

} // namespace spamm::ui
