#include "ui/model/recorded.h"

#include "compute/lab/records/record_file.h"
#include "compute/lab/studies/scale/scaling.h"
#include "ui/model/computations.h"

#include <algorithm>

namespace spamm::ui {
namespace {

std::vector<RecordedRun> runsOf(const QStringList& records, const Progress& progress)
{
    std::vector<RecordedRun> runs;
    for (const QString& path : records) {
        progress.report("Reading the record", 0.0);
        std::ranges::move(readRecord(sourceText(path), progress), std::back_inserter(runs));
    }
    return runs;
}

bool iterates(const RecordedRun& run)
{
    return run.request.study == "density" || run.request.study == "inverse-root";
}

Cut cutOf(const RecordedRun& run)
{
    if (run.request.cut && !run.request.cut->needsMatrices()) {
        return *run.request.cut;
    }
    if (run.threshold) {
        return Cut::threshold(*run.threshold);
    }
    if (const auto* benchmark = run.found<Benchmark>(); benchmark && !benchmark->points.empty()) {
        return Cut::threshold(benchmark->points.at(benchmark->points.size() / 2).threshold);
    }
    return Session().cut;
}

ProblemSettings problemOf(const RecordedRun& run)
{
    ProblemSettings problem = run.request.problem;
    problem.series.clear();
    return problem;
}

/// Different studies of one problem on one device show together, as the window's own would.
using Group = std::vector<const RecordedRun*>;

std::vector<Group> grouped(std::span<const RecordedRun> runs)
{
    std::vector<Group> groups;
    for (const RecordedRun& run : runs) {
        const auto complements = [&](const RecordedRun* other) {
            return problemOf(*other) == problemOf(run) && other->device == run.device &&
                   other->request.study != run.request.study && iterates(*other) == iterates(run);
        };
        const auto group =
            std::ranges::find_if(groups, [&](const auto& one) { return std::ranges::all_of(one, complements); });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(&run);
    }
    return groups;
}

std::vector<StoredPtr> storedOf(const Group& group, const Prepared& prepared)
{
    std::vector<StoredPtr> records;
    for (const RecordedRun* run : group) {
        StoredRecord record{run->request, problemOf(*run), Fingerprint::of(prepared, true), run->findings, run->csv};
        if (run->found<ProductOutcome>() || run->found<ConvErrors>()) {
            const Index valid = prepared.analysis()->products().countValid(run->threshold.value_or(0.0));
            record.findings = pointOf(run->findings, valid, run->csv);
        }
        records.push_back(std::make_shared<const StoredRecord>(std::move(record)));
    }
    return records;
}

Results recordedResults(const Group& group, const Cut& cut, const Progress& progress)
{
    const RecordedRun& first = *group.front();
    Results results = resultsOf(preparedFrom(first, progress), problemOf(first), first.arithmetics, cut, progress);
    Curves& curves = results.curves;
    curves.isFromRecord = true;
    for (const RecordedRun* run : group) {
        if (run->found<ProductOutcome>() || run->found<Benchmark>()) {
            curves.measuring = run->request.measuring;
        }
        if (const auto* sweep = run->found<Sweep>()) {
            curves.roundingFloor = run->roundingFloor;
            curves.ratios.resize(sweep->points.size());
            std::ranges::transform(sweep->points, curves.ratios.begin(), &SweepPoint::cut);
        }
    }
    for (const StoredPtr& record : storedOf(group, *results.prepared)) {
        results.enter(*record);
    }
    return results;
}

IterationResults iterationOf(const RecordedRun& run, const Progress& progress)
{
    const Request& request = run.request;
    IterationSettings settings;
    settings.job = request.study == "density" ? IterationSettings::Job::Density : IterationSettings::Job::InverseRoot;
    settings.takeFilling(request);
    settings.thresholds = request.numbers("thresholds");
    for (const auto& [name, kind] : {std::pair("error", Aim::Kind::Error), {"threshold", Aim::Kind::Threshold}}) {
        for (const double value : request.numbers(name)) {
            settings.aim = {kind, value, request.stepPrecision};
        }
    }
    IterationResults results{request.problem, settings, preparedFrom(run, progress)};
    results.normsOfFirst = normsOf(run.maps.a);
    results.normsOfSecond = normsOf(run.maps.b);
    if (const auto* outcome = run.found<std::shared_ptr<IterationOutcome>>()) {
        results.steps = (*outcome)->steps;
        results.finished = std::make_shared<const Finished>(Finished{*outcome, run.csv, nullptr});
    }
    return results;
}

/// The session as the records complete it, and what they hold.
struct Opened {
    Session session;
    std::optional<Results> results;
    std::optional<IterationResults> iteration;
    std::vector<StoredPtr> records;
    PlacementPtr placement;
    std::size_t runsLeftOut = 0;
};

/// Switches the run's study on, and brings its figures to the front.
void showStudyOf(const RecordedRun& run, Session& session)
{
    QStringList& front = session.view.frontFigures;
    for (const StudyKind& kind : studyKinds()) {
        if (kind.timed && kind.timed->command == run.request.study) {
            kind.turn(session, true);
            front = kind.front;
        }
    }
    if (const auto* scaling = run.found<Scaling>()) {
        session.studies.scaling = {scaling->aim, run.request.numbers("sizes"), run.request.problem.series};
    } else if (run.found<ThresholdSweep>()) {
        front = {"error-by-threshold"};
    } else if (run.request.study == "split") {
        session.studies.devices = std::max(run.request.count("count", usualDeviceCount), StudySettings::fewestDevices);
        front = {"device-map", "device-loads"};
    } else if (!run.ranks.empty()) {
        front = {"rank-map", "rank-loads", "rank-traffic", "rank-time"};
        session.view.space.quantity = SiteQuantity::Rank;
    }
}

/// Returns how many found no room.
std::size_t pinAll(std::span<const Group> groups, std::vector<Curves>& pins, const Progress& progress)
{
    std::size_t leftOut = 0;
    for (const Group& group : groups) {
        if (pins.size() == maxPins || iterates(*group.front())) {
            ++leftOut;
            continue;
        }
        Results other = recordedResults(group, Cut::threshold(std::numeric_limits<double>::max()), progress);
        if (other.curves.ratios.empty()) {
            other.curves.ratios = other.analysis->ratioCurve(other.targets, progress);
        }
        other.curves.request = productRequest(other.settings, cutOf(*group.front()), other.curves.measuring);
        pins.push_back(std::move(other.curves));
    }
    return leftOut;
}

Opened openedFrom(Session session, const Progress& progress)
{
    const std::vector<RecordedRun> runs = runsOf(session.records, progress);
    const std::vector<Group> groups = grouped(runs);
    const FromRecords wanted = std::exchange(session.fromRecords, {});
    const auto isChosen = [&](const Group& group) {
        return !wanted.pins && !iterates(*group.front()) && problemOf(*group.front()) == session.problem;
    };
    const auto chosen = std::ranges::find_if(groups, isChosen);
    const Group& shown = chosen == groups.end() ? groups.front() : *chosen;
    Opened opened;
    session.ranks = shown.front()->ranks;
    for (const RecordedRun* run : shown) {
        if (wanted.pins) {
            showStudyOf(*run, session);
        }
        if (run->space) {
            opened.placement = std::make_shared<const Placement>(run->space, run->order);
            session.view.frontFigures << (wanted.pins && (!iterates(*run) || !run->ranks.empty())
                                              ? QStringList{"structure"}
                                              : QStringList());
        }
    }
    if (iterates(*shown.front())) {
        opened.iteration = iterationOf(*shown.front(), progress);
        opened.iteration->records = session.records;
        opened.records = storedOf({shown.front()}, *opened.iteration->prepared);
        opened.runsLeftOut = runs.size() - 1;
        opened.session = std::move(session);
        return opened;
    }
    const Cut first = wanted.cut || session.cut.needsMatrices() ? cutOf(*shown.front()) : session.cut;
    Results& results = opened.results.emplace(recordedResults(shown, first, progress));
    results.records = session.records;
    opened.records = storedOf(shown, *results.prepared);
    if (wanted.cut || !results.known(session.cut)) {
        session.cut = first;
    }
    for (const Group& group : groups) {
        if (!iterates(*group.front())) {
            results.recorded.push_back(problemOf(*group.front()));
        }
    }
    session.measuring = results.curves.measuring;
    if (wanted.pins) {
        opened.runsLeftOut = pinAll(std::span(groups).subspan(1), session.pins, progress);
    }
    opened.session = std::move(session);
    return opened;
}

/// The run that was shown takes the place of the pin that is shown next, so the charts keep all their curves.
void tradePlaces(const Results& shown, const Curves& next, Session& session)
{
    const auto pin = std::ranges::find_if(session.pins, [&](const Curves& one) {
        return one.sharesDenseCallWith(next) && one.tile == next.tile && one.precision == next.precision;
    });
    Curves left = shown.curves;
    left.request = productRequest(shown.settings, session.cut, left.measuring);
    left.name = std::exchange(session.runName, pin == session.pins.end() ? QString() : pin->name);
    const auto place = pin == session.pins.end() ? pin : session.pins.erase(pin);
    if (session.canPin(left)) {
        session.pins.insert(place, std::move(left));
    }
}

void enterOpened(const Opened& opened, State& state)
{
    if (state.arriving) {
        state.arriving = opened.session;
    } else if (state.results && opened.results) {
        tradePlaces(*state.results, opened.results->curves, state.session);
        state.session.measuring = opened.session.measuring;
        state.session.ranks = opened.session.ranks;
        if (!opened.results->known(state.session.cut)) {
            state.session.cut = opened.results->outcome.cut;
        }
    }
    if (opened.iteration) {
        state.adopt(*opened.iteration);
    } else if (opened.results) {
        state.adopt(*opened.results);
    }
    for (const StoredPtr& record : opened.records) {
        state.keep(record);
    }
    state.asked.clear();
    state.details.placement = state.details.recordedPlacement = opened.placement;
    if (opened.runsLeftOut > 0) {
        state.notice = {Notice::Kind::LeftOut,
                        QString("%1 of the recorded runs cannot be shown: the window compares up to %2 products, or "
                                "shows one iteration")
                            .arg(opened.runsLeftOut)
                            .arg(maxPins + 1)};
    }
}

} // namespace

Entry openRecords(const Session& session, const Progress& progress)
{
    return [opened = openedFrom(session, progress)](State& state) { enterOpened(opened, state); };
}

} // namespace spamm::ui
