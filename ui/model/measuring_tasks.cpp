#include "compute/lab/studies/bench/dense_rate.h"
#include "ui/model/computations.h"
#include "ui/model/tasks.h"

namespace spamm::ui {
namespace {

/// A benchmark runs the dense product some twenty times over, and an explanation the present product some ten times.
constexpr double longestUnaskedDense = 0.15;
constexpr double longestUnaskedProduct = 1.0;

using Measurer = std::function<std::function<void(Results&)>(const Subject&, const Progress&)>;

void failMeasurement(State& state, const Notice& cause)
{
    if (state.results) {
        state.results->measurementFailure = cause.text;
    }
    state.forgetAsked();
    // Why the newest settings did not load matters more than what became of the older ones.
    if (!state.loadFailed) {
        state.notice = {cause.kind, "the product cannot be measured: " + cause.text};
    }
}

bool lacksAim(const State& state)
{
    return state.results && !state.results->known(state.session.cut) && !state.cutHalted && !state.outdated;
}

/// It is then also cancelled when this is false.
Task only(Task task, std::function<bool(const State&)> holds)
{
    task.isWanted = [before = task.isWanted, holds = std::move(holds)](const State& s) {
        return before(s) && holds(s);
    };
    return task;
}

Task atThisCut(Task task, const State& state)
{
    return only(std::move(task), [cut = state.session.cut](const State& s) { return s.session.cut == cut; });
}

/// Whatever is running gives way to what the user has just typed in.
Task yielding(Task task)
{
    return only(std::move(task), [](const State& s) { return !lacksAim(s) && !s.asked.contains("advise"); });
}

Task measuringTask(const Results& results, Measurer measure)
{
    return {[subject = Subject::of(results), measure = std::move(measure)](const Progress& progress, const Hear&) {
                return intoResults(measure(subject, progress));
            },
            failMeasurement, [](const State& s) { return !s.isLoading(); }};
}

/// Without which the figures are incomplete. The store may have it already.
Task neededStudy(const Request& request, const State& state)
{
    Task task = studyTask(request, state, false);
    if (const StoredPtr known = state.records.newest([&](const StoredRecord& one) { return one.request == request; })) {
        task.work = [known](const Progress&, const Hear&) -> Entry { return [known](State& s) { s.keep(known); }; };
    }
    task.fail = failMeasurement;
    task.isWanted = [](const State& s) { return !s.isLoading(); };
    return task;
}

Task aimTask(const State& state, const Results& results)
{
    Task task = measuringTask(results, [cut = state.session.cut](const Subject& subject, const Progress& progress) {
        const Cut known =
            subject.prepared->withoutMatrices(cut, subject.measuring, subject.problem.mreluBias(), progress);
        return [cut, known](Results& r) { r.aimed = {cut, known.value}; };
    });
    task.fail = haltCut;
    return atThisCut(task, state);
}

Task resultTask(const State& state, const Results& results)
{
    const auto work = [subject = Subject::of(results), cut = results.outcome.summary](const Progress& progress,
                                                                                      const Hear&) -> Entry {
        const MultiplyOptions options{
            .threshold = cut.threshold, .drop = subject.measuring.drop, .measure = Measure::None, .keepResult = true};
        const SourcePtr matrix = subject.prepared->measurement(progress).multiply(options, progress).result;
        return [kept = keptResultOf(matrix, cut.validProducts, *subject.prepared->analysis(), progress)](State& s) {
            s.retired.push_back(std::make_shared<std::optional<KeptResult>>(std::exchange(s.details.result, kept)));
        };
    };
    return atThisCut({work, failDetails, [](const State& s) { return !s.isLoading(); }}, state);
}

std::optional<Task> nextNeeded(const State& state, const Results& results)
{
    const Subject present = Subject::of(results);
    if (!results.currentError() && !results.currentProduct()) {
        Request request = productRequest(present.problem, results.outcome.knownCut(), present.measuring);
        request.wanted.errorMap = true;
        return atThisCut(neededStudy(request, state), state);
    }
    if (isResultWanted(state) && state.currentResult() == nullptr && state.details.failure.isEmpty()) {
        return resultTask(state, results);
    }
    if (!results.curves.sweep) {
        return neededStudy(present.requestAt("sweep", results.targets), state);
    }
    if (!results.curves.roundingFloor && present.measuring.measure != Measure::None) {
        return measuringTask(results, [](const Subject& subject, const Progress& progress) {
            return [floor = subject.prepared->roundingFloor(subject.measuring.measure, progress)](Results& r) {
                r.curves.roundingFloor = floor;
            };
        });
    }
    if (results.settings.layer && results.layerErrors.empty()) {
        return measuringTask(results, [](const Subject& subject, const Progress& progress) {
            return [points = layerErrorsOf(subject, progress)](Results& r) { r.layerErrors = points; };
        });
    }
    return std::nullopt;
}

Request benchRequest(const State& state, const Results& results)
{
    return Subject::of(results).requestAt("bench", targetsToTime(results, state.session.studies.timedErrors));
}

Request explainRequest(const Results& results)
{
    return {"explain", results.settings, results.outcome.cut, results.curves.measuring};
}

Task comparisonTask(const State& state, const Results& results)
{
    const ProblemSettings other = state.comparisons.front();
    const auto work = [subject = Subject::of(results), other, cut = state.session.cut,
                       errors = state.session.studies.timedErrors](const Progress& progress, const Hear&) -> Entry {
        Curves curves = measureOther(subject, other, errors, progress);
        curves.request = productRequest(other, cut, subject.measuring);
        return [other, curves](State& s) {
            std::erase(s.comparisons, other);
            if (s.session.canPin(curves)) {
                s.remember({"Pin"});
                s.session.pins.push_back(curves);
            }
        };
    };
    const auto fail = [other](State& s, const Notice& notice) {
        std::erase(s.comparisons, other);
        s.notice = notice;
    };
    return {work, fail, [other](const State& s) { return std::ranges::count(s.comparisons, other) > 0; }};
}

std::optional<Task> nextAsked(const State& state, const Results& results)
{
    if (state.asked.contains("bench")) {
        return studyTask(benchRequest(state, results), state, true);
    }
    if (state.asked.contains("explain")) {
        return atThisCut(studyTask(explainRequest(results), state, true), state);
    }
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed && state.asked.contains(kind.timed->command)) {
            return studyTask(kind.timed->request(state.sessionOfResults()), state, true);
        }
    }
    return state.comparisons.empty() ? std::nullopt : std::optional(comparisonTask(state, results));
}

std::optional<Task> nextUnasked(const State& state, const Results& results)
{
    if (!results.denseEstimate) {
        return measuringTask(results, [](const Subject& subject, const Progress& progress) {
            const Analysis& analysis = *subject.prepared->analysis();
            const double rate = denseRate(analysis.device(), subject.problem.precision, progress);
            return [seconds = expectedDenseSeconds(analysis, rate)](Results& r) { r.denseEstimate = seconds; };
        });
    }
    if (results.wholeBenchmark() == nullptr && *results.denseEstimate < longestUnaskedDense) {
        return studyTask(benchRequest(state, results), state, false);
    }
    const PointProduct* product = results.currentProduct();
    const StoredPtr known = state.recordOf("explain");
    if (state.unasked == Unasked::Findings && product != nullptr && product->figures.seconds < longestUnaskedProduct &&
        (!known || known->isPartial || known->request != explainRequest(results))) {
        return studyTask(explainRequest(results), state, false);
    }
    return std::nullopt;
}

bool mayTimeUnasked(const State& state)
{
    return state.unasked != Unasked::Nothing && state.isCurrent() && state.isCutAtRest() && state.asked.empty() &&
           state.comparisons.empty() && state.results && state.results->timesUnasked &&
           (!isResultWanted(state) || state.currentResult() != nullptr || !state.details.failure.isEmpty());
}

std::optional<Task> nextAtRest(const State& state, const Results& results)
{
    if (std::optional<Task> needed = nextNeeded(state, results)) {
        return yielding(*needed);
    }
    if (std::optional<Task> asked = nextAsked(state, results)) {
        return yielding(*asked);
    }
    std::optional<Task> task = mayTimeUnasked(state) ? nextUnasked(state, results) : std::nullopt;
    if (task) {
        task->isWanted = mayTimeUnasked;
        task->isUnasked = true;
        task->fail = [](State& s, const Notice&) { intoResults([](Results& r) { r.timesUnasked = false; })(s); };
    }
    return task;
}

std::optional<Task> nextInAnyWay(const State& state, const Results& results)
{
    if (state.asked.contains("advise")) {
        return only(studyTask({"advise", results.settings, Cut::error(state.adviceAim)}, state, true),
                    [aim = state.adviceAim](const State& s) { return s.adviceAim == aim; });
    }
    if (lacksAim(state)) {
        return only(aimTask(state, results), [](const State& s) { return !s.asked.contains("advise"); });
    }
    // The quick curves and the slider come first, since they share the processor with stage 3.
    if (!results.histogram || !state.isCutAtRest() || !results.measurementFailure.isEmpty()) {
        return std::nullopt;
    }
    if (!results.matricesLoaded) {
        // A task of its own, which a move of the slider does not cancel.
        return measuringTask(results, [](const Subject& subject, const Progress& progress) {
            subject.prepared->measurement(progress);
            return [](Results& r) { r.matricesLoaded = true; };
        });
    }
    return nextAtRest(state, results);
}

} // namespace

std::optional<Task> nextMeasuringTask(const State& state)
{
    if (!state.results || state.session.iteration) {
        return std::nullopt;
    }
    const std::optional<Task> task = nextInAnyWay(state, *state.results);
    const auto isMeasuredAlike = [measuring = state.results->curves.measuring](const State& s) {
        return s.results && s.results->curves.measuring == measuring;
    };
    return task ? std::optional(only(*task, isMeasuredAlike)) : std::nullopt;
}

} // namespace spamm::ui
