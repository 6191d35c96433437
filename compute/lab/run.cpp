#include "compute/lab/run.h"

#include "compute/lab/widening.h"
#include "compute/matrix/analysis/arithmetic_bands.h"
#include "compute/matrix/guards/tiny_products.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace spamm {
namespace {

void validateProblem(const ProblemSettings& problem, bool needsLayer)
{
    if (problem.layer ? problem.layer->input.empty() || problem.layer->weights.empty() : needsLayer) {
        throw InputError("give both --input and --weights, or an --example");
    }
    if (problem.layer && problem.reorder) {
        throw InputError("a layer cannot be reordered");
    }
    if (problem.symmetric && problem.devices.size() > 1) {
        throw InputError("one triangle of a symmetric square is computed on one device, not on several");
    }
    if (!problem.devices.empty()) {
        requireDeviceCount(std::ssize(problem.devices));
    } else if (problem.split) {
        throw InputError("--split needs --devices");
    }
}

void addProblem(const Prepared& prepared, Record& record)
{
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    const Shape shape = problem.shape();
    record.add({{"a", "A", problem.a->name()},
                {"b", "B", problem.b->name()},
                {"m", "rows of A (m)", shape.m},
                {"k", "columns of A (k)", shape.k},
                {"n", "columns of B (n)", shape.n},
                {"tile", "tile", edgeOf(problem.tile)},
                {"precision", "precision", std::string(nameOf(problem.precision))},
                {"symmetric", problem.symmetric ? "one triangle" : "", problem.symmetric},
                {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
                {"device", "device", record.device},
                {"flushed_a", "", record.norms.a->flushedEntries},
                {"flushed_b", "", record.norms.b->flushedEntries},
                {"total_products", "tile products", analysis.products().total()},
                {"nonzero_ratio", "non-zero ratio", analysis.nonzeroRatio(), Unit::Percent}});

    const auto warnOfFlushed = [&](const NormMap& map, const MatrixSource& source) {
        if (map.flushedEntries > 0) {
            record.warnings.push_back(flushWarning(problem.precision, map.flushedEntries, source.name()));
        }
    };
    warnOfFlushed(*record.norms.a, *problem.a);
    if (problem.b != problem.a) {
        warnOfFlushed(*record.norms.b, *problem.b);
    }
    if (const std::optional<std::string> warning = underflowWarning(analysis)) {
        record.warnings.push_back(*warning);
    }
}

void addSystem(const Prepared& prepared, Inputs inputs, Record& record)
{
    const Analysis& analysis = *prepared.analysis();
    const Problem& problem = analysis.problem();
    record.add(
        {inputs == Inputs::Overlap ? Field{"overlap", "S", problem.a->name()} : Field{"fock", "F", problem.a->name()}});
    if (record.request.problem.b) {
        record.add({{"overlap", "S", problem.b->name()}});
    }
    record.add({{"n", "rows (n)", problem.a->rows()},
                {"tile", "tile", edgeOf(problem.tile)},
                {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
                {"device", "device", record.device}});
}

void addCut(const Cut& cut, Record& record)
{
    if (cut.kind == Cut::Kind::Ratio) {
        record.add({{"target_ratio", "target ratio", cut.value, Unit::Percent}});
    } else if (cut.kind == Cut::Kind::MaxError) {
        record.add({{"max_error", "maximum skipping error", cut.value}});
    } else if (cut.kind == Cut::Kind::Error) {
        record.add({{"error_aim", "aim for the relative error", cut.value}});
    }
    const CutSummary& summary = record.cut.summary;
    record.add({{"threshold", "threshold", summary.threshold},
                {"valid_products", "valid products", summary.validProducts},
                {"valid_ratio", "valid ratio", summary.validRatio, Unit::Percent},
                {"error_bound", "skipping-error bound", summary.errorBound}});
}

void addArithmetics(const Analysis& analysis, Record& record)
{
    Table table("arithmetics",
                {{"arithmetic", "arithmetic"}, {"from", "norm products from"}, {"products", "products"}});
    for (const ArithmeticBand& band :
         arithmeticBands(analysis.products(), record.arithmetics, record.cut.summary.threshold)) {
        table.add({std::string(nameOf(band.arithmetic)), band.from, band.products});
    }
    record.tables.push_back(std::move(table));
}

/// In what the cut leaves open: the bound for a ratio, the work for a maximum error, and both for a threshold.
bool isBetter(const CutSummary& one, const CutSummary& other, Cut::Kind kind)
{
    const bool lessError = one.errorBound < other.errorBound;
    const bool lessWork = one.validProducts < other.validProducts;
    switch (kind) {
    case Cut::Kind::Ratio: return lessError;
    case Cut::Kind::MaxError: return lessWork;
    case Cut::Kind::Error:
    case Cut::Kind::Threshold: break;
    }
    return (lessError || lessWork) && one.errorBound <= other.errorBound && one.validProducts <= other.validProducts;
}

void addOrder(const Reordering& reordering, Record& record)
{
    record.add({{"order", "order", std::string(reordering.changesOrder() ? "reordered" : "given")}});
    const std::optional<Cut>& cut = record.request.cut;
    const std::optional<CutSummary>& given = record.cut.inGivenOrder;
    if (!cut || !given) {
        return;
    }
    record.add({{"given_valid_ratio", "valid ratio, given order", given->validRatio, Unit::Percent},
                {"given_error_bound", "bound, given order", given->errorBound}});
    if (isBetter(*given, record.cut.summary, cut->kind)) {
        record.notes.emplace_back("the new order is better over the whole range of ratios, but at this cut the given "
                                  "one is; leave out --reorder to use it");
    }
}

/// The tables of all runs as one, led by the settings that tell them apart.
Table stacked(std::span<const Record> runs)
{
    std::vector<Column> columns{{"tile"}, {"precision"}};
    const Table none("points", {{"target_ratio"}});
    const Table first = runs.front().csv.value_or(none);
    columns.insert(columns.end(), first.columns().begin(), first.columns().end());
    Table all(first.name(), columns);
    for (const Record& run : runs) {
        const ProblemSettings& problem = run.request.problem;
        const Table own = run.csv.value_or(none);
        for (std::size_t index = 0; index < own.rows(); ++index) {
            std::vector<Value> row{edgeOf(problem.tile), std::string(nameOf(problem.precision))};
            row.insert(row.end(), own.row(index).begin(), own.row(index).end());
            all.add(std::move(row));
        }
    }
    return all;
}

Record runOne(const Request& request, Preparation& preparation, const Progress& progress, const Listener& listener)
{
    const StudyDefinition& study = studyNamed(request.study);
    const auto prepare = [&](const ProblemSettings& problem) {
        return preparation.prepare(problem, study.reach, progress);
    };
    if (study.iterates() || study.choosesSettings) {
        ProblemSettings problem = request.problem;
        problem.precision = Precision::Fp64;
        return run(request, *prepare(problem), progress, listener);
    }
    Request widened = request;
    const auto [prepared, note] = prepareWideEnough(widened, prepare, progress);
    Record record = run(widened, *prepared, progress, listener);
    if (note) {
        record.notes.push_back(*note);
    }
    return record;
}

/// A run whose settings fail is left out with a warning, so that a batch job keeps the others.
Record runEach(const Request& lists, Preparation& preparation, const Progress& progress, const Listener& listener)
{
    Request one = lists;
    std::vector<TileSize> tiles = std::exchange(one.moreTiles, {});
    std::vector<std::string> precisions = std::exchange(one.morePrecisions, {});
    tiles.insert(tiles.begin(), one.problem.tile);
    precisions.emplace(precisions.begin(), nameOf(one.problem.precision));
    Record all;
    all.request = lists;
    std::exception_ptr firstFailure;
    for (const TileSize tile : tiles) {
        for (const std::string& precision : precisions) {
            one.problem.tile = tile;
            one.problem.precision = parsePrecision(precision);
            const auto leaveOut = [&](const std::exception& error) {
                firstFailure = firstFailure ? firstFailure : std::current_exception();
                all.warnings.push_back(fmt::format("left out tile {}, {}: {}", edgeOf(tile), precision, error.what()));
            };
            try {
                const Record& record = all.runs.emplace_back(runOne(one, preparation, progress, listener));
                all.notes.insert(all.notes.end(), record.notes.begin(), record.notes.end());
                std::ranges::copy_if(record.warnings, std::back_inserter(all.warnings), [&](const std::string& text) {
                    return std::ranges::count(all.warnings, text) == 0;
                });
            } catch (const InputError& error) {
                leaveOut(error);
            } catch (const MemoryError& error) {
                leaveOut(error);
            }
        }
    }
    if (all.runs.empty()) {
        std::rethrow_exception(firstFailure);
    }
    all.csv = stacked(all.runs);
    return all;
}

} // namespace

void validate(const Request& request)
{
    const StudyDefinition& study = studyNamed(request.study);
    if (request.cut) {
        validate(*request.cut);
    } else if (study.cut == CutUse::Required) {
        throw InputError("say how much to keep, with --ratio R, --threshold TAU, --max-error EPS or --error R");
    }
    validateProblem(request.problem, study.needsLayer());
    validateDrop(request.measuring.drop);
    for (const auto& [name, numbers] : request.parameters) {
        const auto parameter = std::ranges::find(study.parameters, name, &Parameter::name);
        if (parameter == study.parameters.end()) {
            throw InputError(fmt::format("{} has no parameter '{}'", study.name, name));
        }
        if (numbers.empty()) {
            throw InputError(fmt::format("the parameter '{}' has no value", name));
        }
        if (std::ssize(numbers) > maxSweepPoints) {
            throw InputError(fmt::format("{} {} are more than the limit of {}", numbers.size(), name, maxSweepPoints));
        }
        parameter->check(numbers);
    }
    if (study.check) {
        study.check(request);
    }
}

Record run(const Request& request, Preparation& preparation, const Progress& progress, const Listener& listener)
{
    validate(request);
    const bool hasLists = !request.moreTiles.empty() || !request.morePrecisions.empty();
    return (hasLists ? runEach : runOne)(request, preparation, progress, listener);
}

Record run(const Request& request, Prepared& prepared, const Progress& progress, const Listener& listener)
{
    validate(request);
    const StudyDefinition& study = studyNamed(request.study);
    if (study.reach == Reach::Matrices) {
        // What does not fit is refused before the search for a threshold.
        prepared.measurement(progress);
    } else if (study.choosesSettings) {
        requireNoUnderflow(*prepared.analysis(), progress);
    }
    Record record;
    record.request = request;
    record.listener = listener;
    record.device = prepared.devices().name;
    record.notes = notesOf(prepared);
    record.norms = prepared.analysis()->maps();
    record.arithmetics = prepared.analysis()->device().mixedArithmetics(request.problem.tile);
    record.shape = prepared.analysis()->problem().shape();
    record.reordering = prepared.reordering();
    if (study.iterates()) {
        addSystem(prepared, study.inputs, record);
    } else if (!study.choosesSettings && study.inputs != Inputs::Series) {
        addProblem(prepared, record);
    }
    if (request.cut && study.cut == CutUse::Required) {
        const Cut known = request.cut->needsMatrices()
                              ? Cut::threshold(prepared.thresholdFor(*request.cut, request.measuring, progress,
                                                                     request.problem.mreluBias()))
                              : *request.cut;
        record.cut = prepared.evaluate(known, request.wanted.cutMaps, progress);
        addCut(*request.cut, record);
        if (request.problem.precision == Precision::Mixed) {
            addArithmetics(*prepared.analysis(), record);
        }
    }
    if (record.reordering) {
        addOrder(*record.reordering, record);
    }
    study.run(prepared, record, progress);
    return record;
}

} // namespace spamm
