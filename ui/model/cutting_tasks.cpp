#include "ui/model/computations.h"
#include "ui/model/tasks.h"

namespace spamm::ui {
namespace {

std::optional<Task> stepTask(const State& state, const IterationResults& run)
{
    const Index number = run.shownStep(state.session.view);
    if (state.outdated || number == 0 || !run.steps[number - 1].factors.a || (run.maps && run.maps->number == number)) {
        return std::nullopt;
    }
    const auto work = [number, step = run.steps[number - 1], prepared = run.prepared](const Progress& progress,
                                                                                      const Hear&) -> Entry {
        return [maps = mapsOf(step, number, prepared->analysis()->device(), progress)](State& s) {
            // A run that has started again has other steps.
            if (s.iteration && maps.number <= std::ssize(s.iteration->steps)) {
                s.iteration->maps = maps;
            }
        };
    };
    return Task{work, haltCut};
}

} // namespace

/// A running step is left to finish, so that results keep arriving during a drag; the next takes the newest cut.
std::optional<Task> nextCuttingTask(const State& state)
{
    if (state.iteration) {
        return stepTask(state, *state.iteration);
    }
    const Cut cut = state.session.cut;
    const std::optional<Cut> known = state.results ? state.results->known(cut) : std::nullopt;
    if (!state.results || !known || !state.isCutBehind()) {
        return std::nullopt;
    }
    const auto work = [subject = Subject::of(*state.results), cut, known = *known,
                       devices = state.session.studies.devices](const Progress& progress, const Hear&) {
        return intoResults([cut, outcome = outcomeOf(subject, known, devices, progress)](Results& r) {
            const std::optional<BoundMap> earlier = r.outcome.bounds;
            r.outcome = outcome;
            r.outcome.cut = cut;
            r.outcome.bounds = outcome.bounds ? outcome.bounds : earlier;
        });
    };
    return Task{work, haltCut};
}

} // namespace spamm::ui
