#pragma once

#include "compute/lab/preparation.h"
#include "ui/model/state.h"

namespace spamm::ui {

/// How what a worker has found enters the state.
using Entry = std::function<void(State&)>;

/// Takes an entry before the work has ended, for what is shown while it grows.
using Hear = std::function<void(Entry)>;

/// Its work captures copies of what it needs, and runs on a worker. The rest runs on the GUI thread.
struct Task {
    std::function<Entry(const Progress&, const Hear&)> work;

    /// Must see to it that the task is not next again.
    std::function<void(State&, const Notice&)> fail;

    /// It is cancelled once this is false, and in any case when other results take over.
    std::function<bool(const State&)> isWanted = [](const State&) { return true; };

    bool isUnasked = false; ///< Nobody is waiting for it.
};

/// For a task on the results of a product, which are still there whenever it delivers.
inline Entry intoResults(std::function<void(Results&)> enter)
{
    return [enter = std::move(enter)](State& state) {
        if (state.results) {
            enter(*state.results);
        }
    };
}

inline void haltCut(State& state, const Notice& notice)
{
    state.cutHalted = true;
    state.notice = notice;
}

inline void failDetails(State& state, const Notice& notice)
{
    state.details.failure = notice.text;
    if (std::exchange(state.wantsResult, false)) {
        state.notice = notice;
    }
}

// What is to run next on each worker, if anything.

/// Stage 1, and then the curves of stage 2.
std::optional<Task> nextLoadingTask(const State& state, const std::shared_ptr<Preparation>& preparation);

/// A step of either slider.
std::optional<Task> nextCuttingTask(const State& state);

/// Larger maps, the structure and its colours, and entries: all that must not hold up the slider.
std::optional<Task> nextDetailTask(const State& state);

/// Stage 3.
std::optional<Task> nextMeasuringTask(const State& state);
std::optional<Task> nextIterationTask(const State& state);

/// Runs a study on the results, and keeps what it finds. It is no longer asked for once it has ended, in whatever way.
Task studyTask(const Request& request, const State& state, bool isAsked);

/// Whether anything is waiting for the entries of the result.
bool isResultWanted(const State& state);

/// Of the colours that the view asks for. None where the job or a record lacks that quantity.
std::optional<SiteColours::Key> wantedColours(const State& state);

} // namespace spamm::ui
