#include "ui/text/command.h"

#include "compute/lab/arguments/command_text.h"

#include "compute/lab/studies/study_list.h"
#include <algorithm>

namespace spamm::ui {
namespace {

std::vector<Request> requestsOf(const Results& results, const StudySettings& studies)
{
    ProblemSettings problem = results.settings;
    problem.backend = results.isRecorded() ? problem.backend : results.analysis->device().kind();
    std::vector requests{productRequest(problem, results.outcome.cut, results.curves.measuring)};
    if (problem.layer) {
        return requests;
    }
    if (!results.measurementFailure.isEmpty()) {
        requests.front().study = "analyze";
    }
    if (const std::optional<Benchmark>& benchmark = results.curves.benchmark) {
        std::vector<double> targets(benchmark->points.size());
        std::ranges::transform(benchmark->points, targets.begin(), &BenchPoint::targetRatio);
        requests.push_back({"bench", problem, std::nullopt, results.curves.measuring, {{"ratios", targets}}});
    }
    if (studies.scaling && results.scaling) {
        requests.push_back(scalingRequest(problem, *studies.scaling));
    }
    if (studies.truncation) {
        requests.push_back({"truncate", problem});
    }
    if (studies.devices) {
        requests.push_back(sliderRequest(problem, results.outcome.cut, studies.devices));
    }
    return requests;
}

std::vector<Request> requestsOf(const IterationResults& run)
{
    ProblemSettings problem = run.problem;
    problem.backend = !run.records.isEmpty() ? problem.backend : run.prepared->analysis()->device().kind();
    std::vector<Request> requests;
    if (run.finished || !run.sweep) {
        requests.push_back(iterationRequest(problem, run.settings));
    }
    if (run.sweep) {
        requests.push_back(thresholdsRequest(problem, run.settings));
    }
    return requests;
}

} // namespace

QString commandOf(const State& state)
{
    std::vector<Request> requests;
    if (state.iteration) {
        requests = requestsOf(*state.iteration);
    } else if (state.results) {
        requests = requestsOf(*state.results, state.session.studies);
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
