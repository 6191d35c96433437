#include "ui/model/state.h"

#include "ui/model/timings.h"

#include <algorithm>
#include <new>

namespace spamm::ui {

Session State::sessionOfResults() const
{
    Session own = session;
    if (results) {
        own.problem = results->settings;
        own.records = results->records;
        own.iteration.reset();
    } else if (iteration) {
        own.problem = iteration->problem;
        own.records = iteration->records;
        own.iteration = iteration->settings;
    }
    return own;
}

std::shared_ptr<Prepared> State::prepared() const
{
    if (iteration) {
        return iteration->prepared;
    }
    return results ? results->prepared : nullptr;
}

bool State::isOfResults(const StoredRecord& record) const
{
    if (!record.fingerprint.matches(fingerprint)) {
        return false;
    }
    if (!iteration) {
        return results && record.problem == results->settings && record.name() != "thresholds";
    }
    IterationSettings settings = iteration->settings;
    settings.thresholds = record.request.numbers("thresholds");
    return isRecorded() || record.request == thresholdsRequest(iteration->problem, settings);
}

StoredPtr State::recordOf(std::string_view name) const
{
    return records.newest([&](const StoredRecord& one) { return one.name() == name && isOfResults(one); });
}

StoredPtr State::adviceRecord() const
{
    const auto subjectOf = [](const ProblemSettings& p) {
        return std::tie(p.a, p.b, p.layer, p.transposesB, p.backend);
    };
    return records.newest([&](const StoredRecord& one) {
        return results && one.name() == "advise" && subjectOf(one.problem) == subjectOf(results->settings) &&
               one.fingerprint.isRecorded == isRecorded();
    });
}

const Advice* State::advice() const
{
    const StoredPtr record = adviceRecord();
    return record ? record->found<Advice>() : nullptr;
}

const KeptResult* State::currentResult() const
{
    const std::optional<KeptResult>& kept = details.result;
    return kept && (!results || kept->validProducts == results->outcome.summary.validProducts) ? &*kept : nullptr;
}

void State::enter(const StoredRecord& record)
{
    if (!isOfResults(record)) {
        return;
    }
    if (results) {
        results->enter(record);
    } else if (const auto* sweep = record.found<ThresholdSweep>(); sweep && iteration) {
        iteration->sweep = *sweep;
    }
}

void State::keep(const StoredPtr& record)
{
    records.put(record);
    enter(*record);
}

void State::enterRecords()
{
    for (const StoredPtr& record : records.all()) {
        enter(*record);
    }
}

void State::wantLoad()
{
    ++loadsWanted;
    outdated = true;
    loadFailed = paused = false;
    forgetAsked();
    notice.reset();
    widening.clear();
}

void State::forgetAsked()
{
    asked.clear();
    comparisons.clear();
    wantsResult = false;
}

void State::adopt(Results loaded)
{
    retireResults(*loaded.prepared);
    results = std::move(loaded);
    takeOver();
}

void State::adopt(IterationResults loaded)
{
    retireResults(*loaded.prepared);
    iteration = std::move(loaded);
    session.view.step.reset();
    takeOver();
    if (iteration && !iteration->settings.thresholds.empty() && !iteration->sweep) {
        asked.insert("thresholds");
    }
}

void State::retireResults(const Prepared& next)
{
    if (const std::shared_ptr<Prepared> before = prepared()) {
        const Problem& earlier = before->analysis()->problem();
        if (earlier.shape() != next.analysis()->problem().shape()) {
            session.view.zoom.clear();
            session.view.space.site.reset();
        }
        if (earlier.tiles() != next.analysis()->problem().tiles()) {
            session.view.selected.reset();
        }
    }
    retired.push_back(std::make_shared<std::optional<Results>>(std::exchange(results, std::nullopt)));
    retired.push_back(std::make_shared<std::optional<IterationResults>>(std::exchange(iteration, std::nullopt)));
    retired.push_back(std::make_shared<Details>(std::exchange(details, {})));
    records.forget([](const StoredRecord& one) { return !one.isTiming() || one.fingerprint.isRecorded; });
}

void State::takeOver()
{
    ++loadsDone;
    outdated = cutHalted = cutLagging = false;
    fingerprint = Fingerprint::of(*prepared(), isRecorded());
    if (const std::optional<Session> arrived = std::exchange(arriving, std::nullopt)) {
        session = *arrived;
        session = sessionOfResults();
    }
    if (const auto expected = std::exchange(session.expected, std::nullopt);
        expected && !expected->resembles(fingerprint)) {
        notice = {Notice::Kind::LeftOut,
                  "these are not the matrices of the record: their size or their tile norms differ"};
    }
    if (results) {
        results->measureWith(session.measuring);
    }
    storeTimings(*this);
    enterRecords();
}

DenseTiming State::denseBaselineOf(const Curves& run) const
{
    const auto timingOf = [](const Curves& one) {
        return one.benchmark ? DenseTiming{one.benchmark->denseLibrary, one.benchmark->denseSeconds} : DenseTiming{};
    };
    DenseTiming fastest = timingOf(run);
    const auto consider = [&](const Curves& other) {
        if (DenseTiming timing = timingOf(other);
            timing.seconds && timing.seconds < fastest.seconds && other.sharesDenseCallWith(run)) {
            fastest = std::move(timing);
        }
    };
    std::ranges::for_each(session.pins, consider);
    if (results) {
        consider(results->curves);
    }
    return fastest;
}

std::optional<Benchmark> State::benchmarkOf(const Curves& run) const
{
    std::optional<Benchmark> benchmark = run.benchmark;
    if (const DenseTiming dense = denseBaselineOf(run); benchmark && dense.seconds) {
        benchmark->denseLibrary = dense.name;
        benchmark->denseSeconds = dense.seconds;
        for (BenchPoint& point : benchmark->points) {
            point.speedup = *dense.seconds / point.seconds;
        }
    }
    return benchmark;
}

Notice Notice::of(const std::exception& error)
{
    if (const auto* needed = dynamic_cast<const ChoiceNeeded*>(&error)) {
        return {Kind::BadInput, error.what(), needed->choices()};
    }
    if (dynamic_cast<const InputError*>(&error)) {
        return {Kind::BadInput, error.what()};
    }
    if (dynamic_cast<const DeviceError*>(&error)) {
        return {Kind::Device, error.what()};
    }
    if (dynamic_cast<const MemoryError*>(&error)) {
        return {Kind::Memory, error.what()};
    }
    if (dynamic_cast<const std::bad_alloc*>(&error)) {
        return {Kind::Memory, "out of memory"};
    }
    return {Kind::Failure, error.what()};
}

} // namespace spamm::ui
