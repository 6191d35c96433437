#include "compute/lab/run.h"

#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/guards/widening.h"
#include "compute/matrix/product_report.h"
#include "compute/matrix/settings.h"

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
    if (problem.transposesB && (problem.layer || problem.symmetric)) {
        throw InputError(problem.layer ? "a layer has no B to transpose"
                                       : "give only one of --symmetric and --transpose-b");
    }
    if (!problem.devices.empty()) {
        requireDeviceCount(std::ssize(problem.devices));
    } else if (problem.split) {
        throw InputError("--split needs --devices");
    }
    if (problem.split == SplitKind::Cyclic) {
        throw InputError("with --split cyclic every device would need all of B; choose balanced or bands");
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

/// For a request that wants no map: prepares its problems in an order that pays. Empty where the given one will do.
std::function<std::shared_ptr<Prepared>(const ProblemSettings&)>
inOrderThatPays(const Request& request, Preparation& preparation, const Progress& progress)
{
    const Operands operands = preparation.open(request.problem, progress);
    const DevicePtr device = preparation.started().device;
    const auto ordered = engine::inWorkingOrder(engine::Matrix(operands.a.source), engine::Matrix(operands.b.source),
                                                {device, request.cut.value_or(Cut())}, engine::Work::Product, progress);
    if (!ordered.first.order()) {
        return nullptr;
    }
    return [=, &preparation, &progress](const ProblemSettings& settings) {
        const Problem problem{ordered.first.entries(), ordered.second.entries(), settings.tile, settings.precision,
                              settings.symmetric};
        requireRoomToReach(Reach::Matrices, *device, problem);
        const auto analysis = std::make_shared<const Analysis>(device, problem, progress);
        return std::make_shared<Prepared>(
            preparation.started(), operands, analysis,
            std::make_shared<const Reordering>(ordered.first.order()->permutation, analysis));
    };
}

Record runOne(const Request& request, Preparation& preparation, const Progress& progress, const Listener& listener)
{
    const StudyDefinition& study = studyNamed(request.study);
    if (request.wanted.noMaps && (study.runWithoutMaps != nullptr || study.runComplex != nullptr) &&
        !request.parameters.contains("thresholds")) {
        const Operands operands = preparation.open(request.problem, progress);
        if (const auto direct = operands.complexOne() ? study.runComplex : study.runWithoutMaps) {
            Record record;
            record.request = request;
            direct(preparation.started().device, operands, record, progress);
            return record;
        }
    }
    const bool mayReorder = study.reordersByItself && request.wanted.noMaps && request.cut && !request.keepsOrder &&
                            !request.problem.reorder;
    const auto inOrder = mayReorder ? inOrderThatPays(request, preparation, progress) : nullptr;
    const auto prepare = [&](const ProblemSettings& problem) {
        return inOrder ? inOrder(problem) : preparation.prepare(problem, study.reach, progress);
    };
    if (study.iterates() || study.choosesSettings) {
        ProblemSettings problem = request.problem;
        problem.precision = Precision::Fp64;
        return run(request, *prepare(problem), progress, listener);
    }
    std::shared_ptr<Prepared> prepared = prepare(request.problem);
    const auto note = request.namesPrecision ? std::nullopt : whyToWiden(*prepared->analysis(), request.cut, progress);
    if (!note) {
        return run(request, *prepared, progress, listener);
    }
    Request widened = request;
    widened.problem.precision = Precision::Fp64;
    prepared = prepare(widened.problem);
    Record record = run(widened, *prepared, progress, listener);
    record.notes.push_back(*note);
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
    if (request.keepsOrder && request.problem.reorder) {
        throw InputError("give only one of --reorder and --no-reorder");
    }
    if (!request.structure.empty() && !request.wanted.forRecord) {
        throw InputError("--structure is for the window to show, so it needs --record");
    }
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
    record.device = prepared.started().name;
    record.notes = notesOf(prepared);
    record.norms = prepared.analysis()->maps();
    record.arithmetics = prepared.analysis()->device().mixedArithmetics(request.problem.tile);
    record.shape = prepared.analysis()->problem().shape();
    record.reordering = prepared.reordering();
    if (const std::string source = structureSourceOf(request.problem, request.structure);
        request.wanted.forRecord && !source.empty()) {
        record.space = spaceOf(source, *prepared.operands().a.source, progress);
        std::ranges::copy(record.space->notes, std::back_inserter(record.notes));
    }
    if (!study.iterates() && !study.choosesSettings && study.inputs != Inputs::Series) {
        reportProblem(*prepared.analysis(), record.device, record);
    }
    if (request.cut && study.cut == CutUse::Required) {
        const Cut known =
            prepared.withoutMatrices(*request.cut, request.measuring, request.problem.mreluBias(), progress);
        record.cut =
            reportCut(prepared, *request.cut, request.measuring, request.wanted.cutMaps, record, progress, known);
    } else if (record.reordering && !study.iterates()) {
        record.add({orderField(record.reordering->changesOrder())});
    }
    study.run(prepared, record, progress);
    return record;
}

} // namespace spamm
