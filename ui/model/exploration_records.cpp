// Saved records, as results that have their maps and all that was measured, but no matrices.

#include "compute/run/record_file.h"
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

void enterProduct(const ProductOutcome& product, Results& results)
{
    const Index valid = product.figures.validProducts;
    if (!results.settings.layer) {
        results.product = {valid, product.figures, product.peakBytes};
    }
    if (product.error) {
        results.error = {valid, product.error->frobenius, product.error->relative, {}, nullptr, nullptr};
    }
}

void enter(const RecordedRun& run, Results& results)
{
    Curves& curves = results.curves;
    if (run.product || run.benchmark) {
        curves.measuring = run.request.measuring;
    }
    if (run.product) {
        enterProduct(*run.product, results);
    } else if (run.sweep) {
        curves.sweep = run.sweep;
        curves.roundingFloor = run.roundingFloor;
        curves.ratios.resize(run.sweep->points.size());
        std::ranges::transform(run.sweep->points, curves.ratios.begin(), &SweepPoint::cut);
        results.sweepTable = run.csv;
    } else if (run.benchmark) {
        curves.benchmark = run.benchmark;
        std::ranges::sort(curves.benchmark->points, {}, &BenchPoint::validRatio);
        results.benchmarkTable = run.csv;
    } else if (run.truncation) {
        results.truncation = run.truncation;
        results.truncationTable = run.csv;
    } else if (run.scaling) {
        results.scaling = run.scaling;
        results.scalingTable = run.csv;
    }
}

/// Different studies of one problem on one device show together, as the window's own would.
std::vector<std::vector<const RecordedRun*>> grouped(std::span<const RecordedRun> runs)
{
    std::vector<std::vector<const RecordedRun*>> groups;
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

Results recordedResults(std::span<const RecordedRun* const> group, const Cut& cut, const Progress& progress)
{
    const RecordedRun& first = *group.front();
    Results results = resultsOf(preparedFrom(first, progress), problemOf(first), first.arithmetics, cut, progress);
    for (const RecordedRun* run : group) {
        enter(*run, results);
    }
    return results;
}

IterationResults iterationOf(const RecordedRun& run, const Progress& progress)
{
    const Request& request = run.request;
    IterationSettings settings;
    settings.job = request.study == "density" ? IterationSettings::Job::Density : IterationSettings::Job::InverseRoot;
    settings.occupied = request.count("occupied", 0);
    settings.thresholds = request.numbers("thresholds");
    for (const auto& [name, kind] : {std::pair("error", Aim::Kind::Error), {"threshold", Aim::Kind::Threshold}}) {
        for (const double value : request.numbers(name)) {
            settings.aim = {kind, value, request.stepPrecision, request.problem.mixed};
        }
    }
    IterationResults results{request.problem, settings, preparedFrom(run, progress)};
    if (run.iteration) {
        results.steps = run.iteration->steps;
        results.finished = std::make_shared<Finished>(run.iteration, run.csv, nullptr);
    }
    results.sweep = run.thresholds;
    results.sweepTable = run.thresholds ? run.csv : nullptr;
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

void showStudiesOf(const Results& results, Session& session)
{
    session.studies.truncation = session.studies.truncation || results.truncation;
    if (results.scaling) {
        session.studies.scaling = {results.scaling->aim};
        session.view.frontFigures = {"scaling-time", "scaling-memory"};
    }
}

Opened openRecords(Session session, const Progress& progress)
{
    const std::vector<RecordedRun> runs = runsOf(session.records, progress);
    const auto groups = grouped(runs);
    const RecordedRun& first = runs.front();
    const FromRecords wanted = std::exchange(session.fromRecords, {});
    Opened opened;
    if (iterates(first)) {
        opened.iteration = iterationOf(first, progress);
        opened.iteration->records = session.records;
        opened.runsLeftOut = runs.size() - 1;
        opened.session = std::move(session);
        return opened;
    }
    if (wanted.cut || session.cut.needsMatrices()) {
        session.cut = cutOf(first);
    }
    Results& results = opened.results.emplace(recordedResults(groups.front(), session.cut, progress));
    results.records = session.records;
    session.measuring = results.curves.measuring;
    if (first.advice) {
        opened.advised = {results.settings, *first.advice};
    }
    if (wanted.pins) {
        showStudiesOf(results, session);
    }
    for (std::size_t group = 1; wanted.pins && group < groups.size(); ++group) {
        if (session.pins.size() == maxPins || iterates(*groups[group].front())) {
            ++opened.runsLeftOut;
            continue;
        }
        Results other = recordedResults(groups[group], Cut::threshold(std::numeric_limits<double>::max()), progress);
        if (other.curves.ratios.empty()) {
            other.curves.ratios = other.analysis->ratioCurve(other.targets, progress);
        }
        session.pins.push_back(std::move(other.curves));
    }
    opened.session = std::move(session);
    return opened;
}

} // namespace

Worker::Job Exploration::recordLoader(const Session& session)
{
    return [this, session](const Progress& progress) {
        return [this, opened = openRecords(session, progress)] {
            m_arriving = opened.session;
            if (opened.iteration) {
                adopt(*opened.iteration);
            } else if (opened.results) {
                adopt(*opened.results);
            }
            m_state.advised = opened.advised;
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
