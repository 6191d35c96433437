// Which job runs next while the session is one of an iteration.

#include "compute/lab/run.h"
#include "ui/model/exploration.h"
#include "ui/model/timings.h"

namespace spamm::ui {

void Exploration::setJob(const ProblemSettings& problem, std::optional<IterationSettings> iteration)
{
    Session& session = m_state.session;
    if (problem == session.problem && iteration == session.iteration) {
        return;
    }
    if (iteration) {
        try {
            validate(iteration->aim);
        } catch (const InputError& error) {
            notify(Notice::of(error));
            return;
        }
        // The comparison takes long, and is asked for anew.
        iteration->thresholds.clear();
    }
    session.records.clear();
    session.problem = problem;
    session.problem.symmetric = problem.symmetric && !iteration;
    session.iteration = std::move(iteration);
    requestLoad();
}

void Exploration::requestThresholds()
{
    if (std::optional<IterationSettings>& iteration = m_state.session.iteration;
        iteration && m_state.iteration && requireMatrices()) {
        iteration->thresholds = m_state.iteration->settings.thresholds = thresholdsAround(iteration->aim);
        m_state.iteration->sweep.reset();
        resume();
    }
}

Worker::Job Exploration::systemLoader(const IterationSettings& settings)
{
    return [this, preparation = m_preparation, problem = m_state.session.problem, settings](const Progress& progress) {
        const Request request = iterationRequest(problem, settings);
        const IterationResults run{problem, settings,
                                   preparation->prepare(request.problem, Reach::Iteration, progress)};
        // Here, so that a slip of the finger leaves the last results in place.
        if (settings.job == IterationSettings::Job::Density) {
            validate(settings.filling(), run.matrices().a->name(), run.matrices().a->rows());
        }
        return [this, run] { adopt(run); };
    };
}

void Exploration::adopt(IterationResults run)
{
    m_state.session.view.step.reset();
    takeOver(run.problem, run.settings, *run.prepared);
    m_state.iteration = std::move(run);
    restoreTimings(m_state);
}

void Exploration::advanceIteration(IterationResults& run)
{
    if (const Index number = run.shownStep(m_state.session.view); number > 0 && run.steps[number - 1].factors.a &&
                                                                  (!run.maps || run.maps->number != number) &&
                                                                  !m_cutting.busy() && !m_cutHalted) {
        m_cutting.start(
            [&run, number, step = run.steps[number - 1], prepared = run.prepared](const Progress& progress) {
                return
                    [&run, maps = mapsOf(step, number, prepared->analysis()->device(), progress)] { run.maps = maps; };
            },
            [this](const std::exception& error) {
                m_cutHalted = true;
                m_state.notice = Notice::of(error);
            });
    }
    if (m_state.paused || m_measuring.busy() || !run.failure.isEmpty() || !run.settings.isComplete() ||
        m_state.isRecorded()) {
        return;
    }
    if (!run.finished) {
        startIteration(run);
    } else if (!run.settings.thresholds.empty() && !run.sweep) {
        startThresholds(run);
    }
}

/// `run` outlives every delivery, since whatever replaces it cancels the workers first.
void Exploration::startIteration(IterationResults& run)
{
    m_cutting.cancel();
    m_measuring.release(std::make_shared<std::vector<spamm::Step>>(std::exchange(run.steps, {})));
    run.maps.reset();
    m_measuring.start(
        [this, &run, request = iterationRequest(run.problem, run.settings),
         prepared = run.prepared](const Progress& progress) {
            const auto hear = [&](const std::any& finding) {
                QMetaObject::invokeMethod(
                    this, [this, &run, job = progress.silent(), step = std::any_cast<spamm::Step>(finding)] {
                        if (!job.stopRequested()) {
                            run.steps.push_back(step);
                            advance();
                        }
                    });
            };
            Record record = spamm::run(request, *prepared, progress, hear);
            return [&run, finished = std::make_shared<Finished>(record.found<std::shared_ptr<IterationOutcome>>(),
                                                                tableOf(record), record.reordering)] {
                run.finished = finished;
            };
        },
        [this, &run](const std::exception& error) {
            m_state.notice = Notice::of(error);
            run.failure = m_state.notice->text;
        });
}

void Exploration::startThresholds(IterationResults& run)
{
    m_measuring.start(
        [&run, request = thresholdsRequest(run.problem, run.settings),
         prepared = run.prepared](const Progress& progress) {
            Record record = spamm::run(request, *prepared, progress);
            return [&run, sweep = record.found<ThresholdSweep>()] { run.sweep = sweep; };
        },
        [this](const std::exception& error) {
            forgetThresholds();
            m_state.notice = Notice::of(error);
        });
}

void Exploration::forgetThresholds()
{
    if (m_state.session.iteration && m_state.iteration && !m_state.iteration->sweep) {
        m_state.session.iteration->thresholds.clear();
        m_state.iteration->settings.thresholds.clear();
    }
}

} // namespace spamm::ui
