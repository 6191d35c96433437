#include "ui/model/timings.h"

#include <utility>

namespace spamm::ui {
namespace {

Timings noneFor(const Prepared& prepared)
{
    const ProductIndex& products = prepared.analysis()->products();
    Timings timings;
    timings.device = QString::fromStdString(prepared.devices().name);
    timings.positiveProducts = products.positive();
    timings.largestProduct = products.largest();
    timings.normSample = MatrixTraits::of(prepared).normSample;
    return timings;
}

void setAside(const Timings& timings, bool isSameDevice, State& state)
{
    const bool isPinned = timings.curves && state.session.pins.size() < maxPins;
    if (timings.curves && isPinned) {
        state.session.pins.push_back(*timings.curves);
    }
    if (!isPinned || timings.truncation || timings.scaling || timings.thresholds || timings.advice) {
        const QString cause = isSameDevice ? "of matrices that have changed since" : "from " + timings.device;
        state.notice = {Notice::Kind::LeftOut,
                        QString("the session's timings are %1, so %2 shown; saving it again drops the rest")
                            .arg(cause, isPinned ? "only its speed curve is" : "they are not")};
    }
}

Timings timingsOf(const Results& results)
{
    Timings timings = noneFor(*results.prepared);
    if (results.curves.benchmark) {
        Curves& curves = timings.curves.emplace(results.curves);
        // Just after a session has been opened, its timings are there before the curves.
        if (curves.ratios.empty()) {
            curves.ratios = {{results.outcome.target(), results.outcome.summary}};
        }
    }
    timings.truncation = results.truncation;
    timings.scaling = results.scaling;
    return timings;
}

bool hasAny(const Timings& timings)
{
    return timings.curves || timings.truncation || timings.scaling || timings.advice || timings.thresholds;
}

bool standFor(const Timings& timings, const Prepared& prepared)
{
    const Timings own = noneFor(prepared);
    return timings.device == own.device && timings.positiveProducts == own.positiveProducts &&
           timings.largestProduct == own.largestProduct &&
           (!timings.normSample || timings.normSample == own.normSample);
}

void enter(const Timings& timings, Results& results)
{
    if (timings.curves) {
        results.curves.measuring = timings.curves->measuring;
        results.curves.benchmark = timings.curves->benchmark;
    }
    results.truncation = timings.truncation;
    results.scaling = timings.scaling;
}

/// Of the results that there are, which need not be the session's.
Timings timingsOf(const State& state)
{
    Timings timings = state.results ? timingsOf(*state.results) : noneFor(*state.prepared());
    if (state.iteration) {
        timings.thresholds = state.iteration->sweep;
    }
    return timings;
}

void enter(const Timings& timings, State& state)
{
    if (std::optional<Results>& results = state.results) {
        enter(timings, *results);
        if (timings.advice) {
            state.advised = {results->settings, *timings.advice};
        }
    } else if (state.iteration) {
        state.iteration->sweep = timings.thresholds;
    }
}

bool areOfTheResults(const EarlierTimings& earlier, const State& state)
{
    if (const std::optional<IterationResults>& run = state.iteration; run && earlier.iteration) {
        IterationSettings settings = run->settings;
        if (settings.thresholds.empty()) {
            settings.thresholds = earlier.iteration->thresholds;
        }
        return earlier.problem == run->problem && earlier.iteration == settings;
    }
    return state.results && !earlier.iteration && earlier.problem == state.results->settings;
}

void restoreEarlier(State& state)
{
    for (const EarlierTimings& earlier : state.earlierTimings) {
        if (areOfTheResults(earlier, state) && standFor(earlier.timings, *state.prepared())) {
            enter(earlier.timings, state);
            if (state.iteration && earlier.iteration) {
                state.session.iteration = state.iteration->settings = *earlier.iteration;
            }
        }
    }
}

} // namespace

Session withTimings(const State& state)
{
    Session session = state.session;
    if (!state.isCurrent() || state.isRecorded()) {
        return session;
    }
    Timings timings = timingsOf(state);
    if (state.results && state.advised) {
        timings.advice = state.advised->advice;
    }
    if (hasAny(timings)) {
        session.timings = std::move(timings);
    }
    return session;
}

void rememberTimings(State& state)
{
    if (state.prepared() == nullptr || state.isRecorded()) {
        return;
    }
    std::erase_if(state.earlierTimings, [&](const EarlierTimings& earlier) { return areOfTheResults(earlier, state); });
    const Timings timings = timingsOf(state);
    if (!hasAny(timings)) {
        return;
    }
    if (state.results) {
        state.earlierTimings.push_back({state.results->settings, std::nullopt, timings});
    } else if (state.iteration) {
        state.earlierTimings.push_back({state.iteration->problem, state.iteration->settings, timings});
    }
}

void restoreTimings(State& state)
{
    const std::optional<Timings> timings = std::exchange(state.session.timings, std::nullopt);
    if (timings && standFor(*timings, *state.prepared())) {
        enter(*timings, state);
    } else if (timings) {
        setAside(*timings, timings->device.toStdString() == state.prepared()->devices().name, state);
    } else if (!state.isRecorded()) {
        restoreEarlier(state);
    }
}

} // namespace spamm::ui
