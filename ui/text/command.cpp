#include "ui/text/command.h"

#include "compute/lab/arguments/command_text.h"
#include "compute/lab/studies/study_list.h"

#include <algorithm>

namespace spamm::ui {
namespace {

Request benchRequestOf(const ProblemSettings& problem, const Curves& curves, const Benchmark& benchmark)
{
    std::vector<double> targets(benchmark.points.size());
    std::ranges::transform(benchmark.points, targets.begin(), &BenchPoint::targetRatio);
    return {"bench", problem, std::nullopt, curves.measuring, {{"ratios", targets}}};
}

std::vector<Request> requestsOf(const State& state, const Results& results)
{
    Session session = state.sessionOfResults();
    ProblemSettings& problem = session.problem;
    problem.backend = results.isRecorded() ? problem.backend : results.analysis->device().kind();
    std::vector requests{productRequest(problem, results.outcome.cut, results.curves.measuring)};
    if (problem.layer) {
        return requests;
    }
    if (!results.measurementFailure.isEmpty()) {
        requests.front().study = "analyze";
    }
    if (const StoredPtr bench = state.recordOf("bench"); bench && bench->isAsked && results.curves.benchmark) {
        requests.push_back(benchRequestOf(problem, results.curves, *results.curves.benchmark));
    }
    for (const Curves& pin : session.pins) {
        if (pin.request && pin.benchmark && !pin.request->problem.layer) {
            requests.push_back(benchRequestOf(pin.request->problem, pin, *pin.benchmark));
        }
    }
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed && hasStudy(session, kind.study) && state.recordOf(kind.timed->command)) {
            requests.push_back(kind.timed->request(session));
        }
    }
    if (session.studies.devices) {
        requests.push_back(sliderRequest(problem, results.outcome.cut, session.studies.devices));
    }
    return requests;
}

std::vector<Request> requestsOf(const State& state, const IterationResults& run)
{
    ProblemSettings problem = run.problem;
    problem.backend = !run.records.isEmpty() ? problem.backend : run.prepared->analysis()->device().kind();
    std::vector<Request> requests;
    if (run.finished || !run.sweep) {
        requests.push_back(iterationRequest(problem, run.settings));
    }
    if (const StoredPtr compared = state.recordOf("thresholds")) {
        IterationSettings settings = run.settings;
        settings.thresholds = compared->request.numbers("thresholds");
        requests.push_back(thresholdsRequest(problem, settings));
    }
    return requests;
}

} // namespace

QString commandOf(const State& state)
{
    std::vector<Request> requests;
    if (state.iteration) {
        requests = requestsOf(state, *state.iteration);
    } else if (state.results) {
        requests = requestsOf(state, *state.results);
    }
    QStringList commands;
    for (Request& request : requests) {
        const bool hasError = request.parameters.contains("error") || (request.cut && request.cut->needsMatrices());
        request.keepsOrder = hasError && studyNamed(request.study).reordersByItself && !request.problem.reorder;
        commands << shownSource(spamm::commandOf(request));
    }
    return commands.join(" && ");
}

} // namespace spamm::ui
