// Which job runs next. A job captures copies of what it needs, and touches the model only in its delivery.

#include "ui/model/computations.h"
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
    if (m_state.results) {
        const Results& results = *m_state.results;
        advanceCut(results);
        if (!m_state.paused && m_load != Load::Running) {
            advanceOverview(results);
            advanceMeasurement(results);
        }
    }
    emit changed();
}

void Exploration::startLoad()
{
    m_load = Load::Running;
    const Cut cut = m_arriving ? m_arriving->cut : m_state.session.cut;
    m_loading.start(
        [this, loader = m_loader, problem = m_state.session.problem, cut](const Progress& progress) {
            return [this, results = loader->load(problem, cut, progress)] { adopt(results); };
        },
        [this](const std::exception& error) {
            m_load = Load::Failed;
            m_state.notice = Notice::of(error);
        });
}

void Exploration::adopt(Results results)
{
    m_cutting.cancel();
    m_measuring.release(std::exchange(m_measurement, std::make_shared<LazyMeasurement>(results.analysis)));
    if (m_state.results) {
        forgetWhatNoLongerFits(m_state.session.view, m_state.results->analysis->problem(), results.analysis->problem());
        m_measuring.release(std::make_shared<Results>(std::move(*m_state.results)));
    }
    if (m_arriving) {
        m_state.session = std::move(*m_arriving);
        m_state.session.problem = results.settings;
    }
    m_state.results = std::move(results);
    m_load = Load::Done;
    m_cutHalted = false;
    if (std::exchange(m_arriving, std::nullopt)) {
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
        m_cutting.start(
            [this, analysis = results.analysis, given = results.given, cut, devices](const Progress& progress) {
                return entering([outcome = outcomeOf(*analysis, given.get(), cut, devices, progress)](Results& r) {
                    r.outcome = outcome;
                });
            },
            [this](const std::exception& error) {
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
    m_loading.start(
        [this, analysis = results.analysis, targets = results.targets](const Progress& progress) {
            return entering([ratios = analysis->ratioCurve(targets, progress),
                             histogram = histogramOf(analysis->products(), progress)](Results& r) {
                r.curves.ratios = ratios;
                r.histogram = histogram;
            });
        },
        [this](const std::exception& error) {
            m_state.paused = true;
            m_state.notice = Notice::of(error);
        });
}

void Exploration::advanceMeasurement(const Results& results)
{
    if (m_measuring.busy()) {
        return;
    }
    m_measuringPoint = false;
    // The quick curves come first, since they share the processor with stage 3.
    if (!results.histogram || !results.measurementFailure.isEmpty()) {
        return;
    }
    const auto fail = [this](const std::exception& error) { failMeasurement(error); };
    const bool cutAtRest = !m_settling.isActive() && results.outcome.cut == m_state.session.cut;
    if (!results.curves.sweep) {
        measure(
            [targets = results.targets](Measurement& measurement, const Progress& progress) {
                return [sweep = measurement.sweep(targets, progress)](Results& r) { r.curves.sweep = sweep; };
            },
            fail);
    } else if (cutAtRest && !results.currentError()) {
        m_measuringPoint = true;
        measure(
            [cut = results.outcome.summary, layer = results.settings.layer](Measurement& measurement,
                                                                            const Progress& progress) {
                return [error = errorAt(measurement, cut, layer, progress)](Results& r) { r.error = error; };
            },
            fail);
    } else if (!results.curves.roundingFloor) {
        measure(
            [](Measurement& measurement, const Progress& progress) {
                const double floor = measurement.roundingFloor(progress).frobenius;
                return [floor](Results& r) { r.curves.roundingFloor = floor; };
            },
            fail);
    } else if (results.settings.layer && results.layerErrors.empty()) {
        measure(
            [layer = *results.settings.layer](Measurement& measurement, const Progress& progress) {
                return [points = layerErrorsOf(measurement, layer, progress)](Results& r) { r.layerErrors = points; };
            },
            fail);
    } else if (cutAtRest && m_state.truncationWanted) {
        startTruncation();
    } else if (cutAtRest && m_state.benchmarkWanted) {
        measure(
            [this, targets = results.targets, now = results.outcome.target()](Measurement& measurement,
                                                                              const Progress& progress) {
                return [this, benchmark = benchmarkOf(measurement, targets, now, progress)](Results& r) {
                    r.curves.benchmark = benchmark;
                    m_state.benchmarkWanted = false;
                };
            },
            [this](const std::exception& error) {
                m_state.benchmarkWanted = false;
                m_state.notice = Notice::of(error);
            });
    }
}

void Exploration::startTruncation()
{
    measure(
        [this](Measurement& measurement, const Progress& progress) {
            return [this, study = truncationOf(measurement, progress)](Results& r) {
                r.truncation = study;
                m_state.truncationWanted = false;
            };
        },
        [this](const std::exception& error) {
            m_state.truncationWanted = false;
            m_state.notice = Notice::of(error);
        });
}

void Exploration::measure(MeasuringStep step, Worker::FailureHandler onFailure)
{
    m_measuring.start([this, measurement = m_measurement, step = std::move(step)](
                          const Progress& progress) { return entering(step(measurement->get(progress), progress)); },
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

Worker::Delivery Exploration::entering(Entry entry)
{
    return [this, entry = std::move(entry)] {
        if (m_state.results) {
            entry(*m_state.results);
        }
    };
}

} // namespace spamm::ui
