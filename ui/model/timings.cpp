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

} // namespace

Session withTimings(const State& state)
{
    Session session = state.session;
    if (!state.isCurrent() || state.isRecorded()) {
        return session;
    }
    Timings timings = noneFor(*state.prepared());
    if (const std::optional<Results>& results = state.results) {
        if (results->curves.benchmark) {
            Curves& curves = timings.curves.emplace(results->curves);
            // Just after a session has been opened, its timings are there before the curves.
            if (curves.ratios.empty()) {
                curves.ratios = {{results->outcome.target(), results->outcome.summary}};
            }
        }
        timings.benchmarkTable = results->benchmarkTable;
        timings.truncation = results->truncation;
        timings.truncationTable = results->truncationTable;
        timings.scaling = results->scaling;
        timings.scalingTable = results->scalingTable;
        timings.advice = state.advised ? std::optional(state.advised->advice) : std::nullopt;
    } else if (state.iteration) {
        timings.thresholds = state.iteration->sweep;
        timings.thresholdsTable = state.iteration->sweepTable;
    }
    if (timings.curves || timings.truncation || timings.scaling || timings.advice || timings.thresholds) {
        session.timings = std::move(timings);
    }
    return session;
}

void restoreTimings(State& state)
{
    const std::optional<Timings> timings = std::exchange(state.session.timings, std::nullopt);
    if (!timings) {
        return;
    }
    const Timings own = noneFor(*state.prepared());
    if (timings->device != own.device || timings->positiveProducts != own.positiveProducts ||
        timings->largestProduct != own.largestProduct) {
        setAside(*timings, timings->device == own.device, state);
    } else if (std::optional<Results>& results = state.results) {
        if (timings->curves) {
            results->curves.measuring = timings->curves->measuring;
            results->curves.benchmark = timings->curves->benchmark;
        }
        results->benchmarkTable = timings->benchmarkTable;
        results->truncation = timings->truncation;
        results->truncationTable = timings->truncationTable;
        results->scaling = timings->scaling;
        results->scalingTable = timings->scalingTable;
        if (timings->advice) {
            state.advised = {results->settings, *timings->advice};
        }
    } else if (state.iteration) {
        state.iteration->sweep = timings->thresholds;
        state.iteration->sweepTable = timings->thresholdsTable;
    }
}

} // namespace spamm::ui
