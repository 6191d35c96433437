#include "ui/model/computations.h"
#include "ui/model/recorded.h"
#include "ui/model/tasks.h"

namespace spamm::ui {
namespace {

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

Entry loadSystem(Preparation& preparation, const ProblemSettings& problem, const IterationSettings& settings,
                 const Progress& progress)
{
    IterationResults run{problem, settings,
                         preparation.prepare(iterationRequest(problem, settings).problem, Reach::Iteration, progress)};
    // Here, so that a slip of the finger leaves the last results in place.
    if (settings.job == IterationSettings::Job::Density) {
        validate(settings.filling(), run.matrices().a->name(), run.matrices().a->rows());
    }
    const auto& [first, second] = run.prepared->analysis()->maps();
    run.normsOfFirst = normsOf(first);
    run.normsOfSecond = second == first ? run.normsOfFirst : normsOf(second);
    run.isScattered = looksScattered(*run.prepared, progress);
    return [run](State& state) { state.adopt(run); };
}

Task loadTask(const State& state, const std::shared_ptr<Preparation>& preparation)
{
    Session session = state.arriving.value_or(state.session);
    session.problem = state.session.problem;
    session.iteration = state.session.iteration;
    session.records = state.session.records;
    const auto work = [session, preparation](const Progress& progress, const Hear&) -> Entry {
        if (!session.records.isEmpty()) {
            return openRecords(session, progress);
        }
        if (session.iteration) {
            return loadSystem(*preparation, session.problem, *session.iteration, progress);
        }
        return [results = load(*preparation, session.problem, session.cut, progress)](State& s) { s.adopt(results); };
    };
    const auto fail = [](State& s, const Notice& notice) {
        s.loadFailed = true;
        s.notice = loadFailure(notice, s);
    };
    return {work, fail,
            [number = state.loadsWanted](const State& s) { return s.isLoading() && s.loadsWanted == number; }};
}

Task surveyTask(const Results& results)
{
    const auto work = [prepared = results.prepared, targets = results.targets,
                       hasEntries = !results.isRecorded()](const Progress& progress, const Hear&) {
        const Analysis& analysis = *prepared->analysis();
        return intoResults([ratios = analysis.ratioCurve(targets, progress),
                            histogram = histogramOf(analysis.products(), progress),
                            decay = decayOf(analysis.maps().a->norms),
                            isScattered = hasEntries && looksScattered(*prepared, progress)](Results& r) {
            // A recorded sweep has brought its own.
            if (r.curves.ratios.empty()) {
                r.curves.ratios = ratios;
            }
            r.histogram = histogram;
            r.decay = decay;
            r.isScattered = isScattered;
        });
    };
    const auto fail = [](State& s, const Notice& notice) {
        s.paused = true;
        s.notice = notice;
    };
    return {work, fail, [](const State& s) { return !s.isLoading(); }};
}

} // namespace

std::optional<Task> nextLoadingTask(const State& state, const std::shared_ptr<Preparation>& preparation)
{
    if (state.isLoading()) {
        return loadTask(state, preparation);
    }
    return state.results && !state.results->histogram ? std::optional(surveyTask(*state.results)) : std::nullopt;
}

} // namespace spamm::ui
