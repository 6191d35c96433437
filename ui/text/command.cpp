#include "ui/text/command.h"

#include "compute/run/command_text.h"

namespace spamm::ui {
namespace {

std::vector<Request> requestsOf(const Results& results, const StudySettings& studies)
{
    ProblemSettings problem = results.settings;
    problem.backend = results.analysis->device().kind();
    std::vector requests{productRequest(problem, results.outcome.cut, results.curves.measuring)};
    if (problem.layer) {
        return requests;
    }
    if (!results.measurementFailure.isEmpty()) {
        requests.front().study = "analyze";
    }
    if (studies.truncation) {
        requests.push_back({"truncate", problem});
    }
    if (studies.devices) {
        requests.push_back(sliderRequest(problem, results.outcome.cut, studies.devices));
    }
    return requests;
}

} // namespace

QString commandOf(const Results& results, const StudySettings& studies)
{
    QStringList commands;
    for (const Request& request : requestsOf(results, studies)) {
        commands << shownSource(spamm::commandOf(request));
    }
    return commands.join(" && ");
}

} // namespace spamm::ui
