#include "ui/model/session.h"

namespace spamm::ui {

bool Session::loadsAlike(const Session& other) const
{
    // Thresholds are compared beside the run.
    const auto runOf = [](std::optional<IterationSettings> settings) {
        if (settings) {
            settings->thresholds.clear();
        }
        return settings;
    };
    return problem == other.problem && records == other.records && runOf(iteration) == runOf(other.iteration);
}

std::vector<Index> Session::ownersOf(Index count, Index rowsOfEach) const
{
    std::vector<Index> owners(count);
    for (Index at = 0, rank = 0; at < count; owners[at++] = rank) {
        while (rank + 1 < std::ssize(ranks) && ranks[rank + 1].firstRow <= at * rowsOfEach) {
            ++rank;
        }
    }
    return owners;
}

Request Session::request() const
{
    Request request = productRequest(problem, cut, measuring);
    request.namesPrecision = namesPrecision;
    return request;
}

void Session::take(const Request& request)
{
    problem = request.problem;
    cut = request.cut.value_or(cut);
    measuring = request.measuring;
    namesPrecision = request.namesPrecision;
}

} // namespace spamm::ui
