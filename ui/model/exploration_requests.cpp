// The measurements that run only when the user asks. A failure of one leaves the others going.

#include "compute/lab/run.h"
#include "ui/model/exploration.h"

namespace spamm::ui {

void Exploration::requestBenchmark()
{
    if (requireMatrices()) {
        m_state.benchmarkWanted = true;
        resume();
    }
}

void Exploration::requestTruncation()
{
    if (requireMatrices()) {
        m_state.truncationWanted = true;
        resume();
    }
}

void Exploration::requestScaling()
{
    if (requireMatrices()) {
        m_state.scalingWanted = true;
        resume();
    }
}

void Exploration::requestAdvice(double relativeError)
{
    if (requireMatrices()) {
        m_state.adviceWanted = relativeError;
        m_measuring.cancel();
        resume();
    }
}

void Exploration::requestComparison(std::vector<ProblemSettings> others)
{
    if (m_state.results && requireMatrices()) {
        std::erase(others, m_state.results->settings);
        m_state.comparisonsWanted = std::move(others);
        m_state.benchmarkWanted = m_state.results->wholeBenchmark() == nullptr;
        resume();
    }
}

void Exploration::applyAdvice(const Candidate& candidate)
{
    if (!m_state.advised || !candidate.tile || !requireMatrices()) {
        return;
    }
    const Cut aim = Cut::error(m_state.advised->advice.aim);
    ProblemSettings problem = m_state.session.problem;
    problem.tile = *candidate.tile;
    problem.precision = candidate.precision;
    problem.reorder = candidate.reorder;
    problem.symmetric = candidate.symmetric;
    setProblem(problem);
    setCut(aim);
}

void Exploration::forgetRequests()
{
    m_state.benchmarkWanted = false;
    m_state.truncationWanted = false;
    m_state.scalingWanted = false;
    m_state.adviceWanted.reset();
    m_state.comparisonsWanted.clear();
}

bool Exploration::requireMatrices()
{
    const bool areMissing = m_state.isRecorded() && !m_state.outdated;
    if (areMissing) {
        notify(Notice{Notice::Kind::NeedsMatrices, "this takes the matrices, which a record does not hold"});
    }
    return !areMissing;
}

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
    const StudySettings& studies = m_state.session.studies;
    if (m_state.truncationWanted) {
        measure(m_state.truncationWanted, measureTruncation);
    } else if (m_state.benchmarkWanted) {
        measure(m_state.benchmarkWanted, [targets = targetsToTime(results, studies.timedErrors)](
                                             const Subject& subject, const Progress& progress) {
            return measureSpeed(subject, targets, progress);
        });
    } else if (m_state.scalingWanted && studies.scaling) {
        measure(m_state.scalingWanted, [settings = *studies.scaling](const Subject& subject, const Progress& progress) {
            return measureScaling(subject, settings, progress);
        });
    } else if (!m_state.comparisonsWanted.empty()) {
        startComparison(results);
    }
}

void Exploration::startAdvice(const Results& results, double relativeError)
{
    m_measuring.start(
        [this, subject = Subject::of(results), relativeError](const Progress& progress) {
            Record record = run({"advise", subject.problem, Cut::error(relativeError)}, *subject.prepared, progress);
            return [this, advised = Advised{subject.problem, record.found<Advice>()}] {
                m_state.advised = advised;
                m_state.adviceWanted.reset();
            };
        },
        [this](const std::exception& error) {
            m_state.adviceWanted.reset();
            m_state.notice = Notice::of(error);
        });
}

void Exploration::startComparison(const Results& results)
{
    const ProblemSettings other = m_state.comparisonsWanted.front();
    m_measuring.start(
        [this, subject = Subject::of(results), other,
         errors = m_state.session.studies.timedErrors](const Progress& progress) {
            return [this, other, curves = measureOther(subject, other, errors, progress)] {
                std::erase(m_state.comparisonsWanted, other);
                if (m_state.session.pins.size() < maxPins) {
                    m_state.session.pins.push_back(curves);
                }
            };
        },
        [this, other](const std::exception& error) {
            std::erase(m_state.comparisonsWanted, other);
            m_state.notice = Notice::of(error);
        });
}

} // namespace spamm::ui
