// Saved records, as results that have their maps and all that was measured, but no matrices.

#include "compute/lab/records/record_file.h"
#include "ui/model/exploration.h"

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
    return run.iteration || run.thresholds;
}

Cut cutOf(const RecordedRun& run)
{
    if (run.request.cut && !run.request.cut->needsMatrices()) {
        return *run.request.cut;
    }
    if (run.threshold) {
        return Cut::threshold(*run.threshold);
    }
    if (run.benchmark && !run.benchmark->points.empty()) {
        return Cut::threshold(run.benchmark->points.at(run.benchmark->points.size() / 2).threshold);
    }
    return Session().cut;
}

ProblemSettings problemOf(const RecordedRun& run)
{
    ProblemSettings problem = run.request.problem;
    problem.series.clear();
    return problem;
}

void enterProduct(const ProductOutcome& product, const RecordedRun& run, Results& results)
{
    const Index valid = product.figures.validProducts;
    if (!results.settings.layer) {
        results.product = {valid, product.figures, product.peakBytes};
    }
    if (product.error) {
        PointError error{valid, product.error->frobenius, product.error->relative, {}, nullptr, nullptr};
        if (results.settings.layer) {
            error.ofLayer = std::make_shared<const ConvErrors>(ConvErrors{*product.error, run.afterMrelu, nullptr});
            error.table = run.csv;
        }
        results.error = std::move(error);
    }
}

void enter(const RecordedRun& run, Results& results)
{
    Curves& curves = results.curves;
    if (run.product || run.benchmark) {
        curves.measuring = run.request.measuring;
    }
    if (run.product) {
        enterProduct(*run.product, run, results);
    } else if (run.sweep) {
        curves.sweep = run.sweep;
        curves.roundingFloor = run.roundingFloor;
        curves.ratios.resize(run.sweep->points.size());
        std::ranges::transform(run.sweep->points, curves.ratios.begin(), &SweepPoint::cut);
    } else if (run.benchmark) {
        curves.benchmark = run.benchmark;
        std::ranges::sort(curves.benchmark->points, {}, &BenchPoint::validRatio);
    } else if (run.truncation) {
        results.truncation = run.truncation;
    } else if (run.scaling) {
        results.scaling = run.scaling;
    }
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

Results recordedResults(const Group& group, const Cut& cut, const Progress& progress)
{
    const RecordedRun& first = *group.front();
    Results results = resultsOf(preparedFrom(first, progress), problemOf(first), first.arithmetics, cut, progress);
    for (const RecordedRun* run : group) {
        enter(*run, results);
    }
    results.curves.isFromRecord = true;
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
    if (run.iteration) {
        results.steps = run.iteration->steps;
        results.finished = std::make_shared<Finished>(run.iteration, run.csv, nullptr);
    }
    results.sweep = run.thresholds;
    return results;
}

/// The session as the records complete it, and what they hold.
struct Opened {
    Session session;
    std::optional<Results> results;
    std::optional<IterationResults> iteration;
    std::optional<Advised> advised;
    std::size_t runsLeftOut = 0;
};

/// Switches the run's study on, and brings its figures to the front.
void showStudyOf(const RecordedRun& run, Session& session)
{
    QStringList& front = session.view.frontFigures;
    if (run.truncation) {
        session.studies.truncation = true;
        front = {"truncation-by-work", "truncation-by-time"};
    } else if (run.scaling) {
        session.studies.scaling = {run.scaling->aim, run.request.numbers("sizes"), run.request.problem.series};
        front = {"scaling-time", "scaling-memory"};
    } else if (run.thresholds) {
        front = {"error-by-threshold"};
    } else if (run.request.study == "split") {
        session.studies.devices = std::max(run.request.count("count", usualDeviceCount), StudySettings::fewestDevices);
        front = {"device-map", "device-loads"};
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
        pins.push_back(std::move(other.curves));
    }
    return leftOut;
}

Opened openRecords(Session session, const Progress& progress)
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
    for (const RecordedRun* run : shown) {
        if (wanted.pins) {
            showStudyOf(*run, session);
        }
        if (run->advice) {
            opened.advised = {problemOf(*run), *run->advice};
        }
    }
    if (iterates(*shown.front())) {
        opened.iteration = iterationOf(*shown.front(), progress);
        opened.iteration->records = session.records;
        opened.runsLeftOut = runs.size() - 1;
        opened.session = std::move(session);
        return opened;
    }
    const Cut first = wanted.cut || session.cut.needsMatrices() ? cutOf(*shown.front()) : session.cut;
    Results& results = opened.results.emplace(recordedResults(shown, first, progress));
    results.records = session.records;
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
void tradePlaces(const Curves& shown, const Curves& next, Session& session)
{
    const auto pin = std::ranges::find_if(session.pins, [&](const Curves& one) {
        return one.sharesDenseCallWith(next) && one.tile == next.tile && one.precision == next.precision;
    });
    Curves left = shown;
    left.name = std::exchange(session.runName, pin == session.pins.end() ? QString() : pin->name);
    const auto place = pin == session.pins.end() ? pin : session.pins.erase(pin);
    if (session.canPin(left)) {
        session.pins.insert(place, std::move(left));
    }
}

} // namespace

Worker::Job Exploration::recordLoader(const Session& session)
{
    return [this, session](const Progress& progress) {
        return [this, opened = openRecords(session, progress)] {
            if (m_arriving) {
                m_arriving = opened.session;
                m_state.advised.reset();
            } else if (m_state.results && opened.results) {
                tradePlaces(m_state.results->curves, opened.results->curves, m_state.session);
                m_state.session.measuring = opened.session.measuring;
                if (!opened.results->known(m_state.session.cut)) {
                    m_state.session.cut = opened.results->outcome.cut;
                }
            }
            if (opened.iteration) {
                adopt(*opened.iteration);
            } else if (opened.results) {
                adopt(*opened.results);
            }
            if (opened.advised) {
                m_state.advised = opened.advised;
            }
            if (opened.runsLeftOut > 0) {
                m_state.notice = {Notice::Kind::LeftOut,
                                  QString("%1 of the recorded runs cannot be shown: the window compares up to %2 "
                                          "products, or shows one iteration")
                                      .arg(opened.runsLeftOut)
                                      .arg(maxPins + 1)};
            }
        };
    };
}

} // namespace spamm::ui
