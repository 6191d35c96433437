#include "compute/lab/ranks/run_on_ranks.h"

#include "compute/lab/devices.h"
#include "compute/lab/ranks/share_files.h"
#include "compute/lab/run.h"
#include "compute/matrix/ranks/on_ranks.h"
#include "compute/matrix/ranks/spread_product.h"
#include "compute/mpi/row_exchange.h"
#include "compute/mpi/thread_ranks.h"

#include <fmt/format.h>

namespace spamm {
namespace {

MapShare mapShareOf(const engine::Matrix& resident, Index rows, Index cols, Index flushed, const Progress& progress)
{
    const DeviceMatrix& tiles = resident.resident()->tiles();
    const TileSize tile = tiles.layout().tile;
    return {engine::resized(std::make_shared<const SparseSource>(resident.name(), tiles.fetchNorms(), progress),
                            tilesAlong(rows, tile), tilesAlong(cols, tile), progress),
            flushed};
}

void keepMapShares(const engine::SpreadProduct& product, Record& record, const Progress& progress)
{
    const auto [m, k, n] = product.shape;
    record.mapShares = {mapShareOf(product.a, m, k, product.flushedOfA, progress)};
    if (product.b.entries() != product.a.entries()) {
        record.mapShares.push_back(mapShareOf(product.b, k, n, product.flushedOfB, progress));
    }
}

/// Whole on rank 0, and empty on the others.
std::shared_ptr<const NormMap> gatheredMap(mpi::Ranks& ranks, const MapShare& share, const Progress& progress)
{
    const auto own = mpi::storedRows(share.norms, progress);
    return std::make_shared<const NormMap>(
        NormMap{mpi::exchangedRows(ranks, own->entries(), {0, own->rows()}, [](Index) { return 0; })});
}

void multiplyOn(const SpreadDevicePtr& device, const Operands& operands, Record& record, const Progress& progress)
{
    ProblemSettings& problem = record.request.problem;
    const Request& request = record.request;
    const engine::Settings settings{device,
                                    request.cut.value_or(Cut()),
                                    problem.tile,
                                    request.namesPrecision ? std::optional(problem.precision) : std::nullopt,
                                    request.reorderIfGiven(),
                                    request.measuring,
                                    problem.symmetric};
    engine::SpreadProduct product =
        engine::multiplyShares({operands.a.source, operands.b.source, problem.transposesB}, settings, progress);
    static_cast<Report&>(record) = std::move(product.report);
    problem.precision = product.c.resident()->precision();
    record.shape = product.shape;
    reportRanks(*device, product.c.rows(), record);
    if (request.wanted.result) {
        record.result = engine::resized(product.c.onHost(progress).entries(), record.shape.m, record.shape.n, progress);
    }
    if (const auto& order = product.a.order()) {
        record.reordering = std::make_shared<const Reordering>(order->permutation);
    } else if (problem.reorder) {
        record.reordering = std::make_shared<const Reordering>(identityPermutation(record.shape.m));
    }
    if (request.wanted.forRecord || request.wanted.wholeMaps) {
        keepMapShares(product, record, progress);
    }
    if (request.wanted.wholeMaps) {
        record.norms.a = gatheredMap(device->ranks(), record.mapShares.front(), progress);
        record.norms.b = record.mapShares.size() == 1 ? record.norms.a
                                                      : gatheredMap(device->ranks(), record.mapShares.back(), progress);
    }
    if (request.wanted.cutMaps != CutMaps::None && device->ranks().rank() == 0) {
        record.cut.maps = device->instruments()
                              .workloadCounter(record.norms)
                              ->count(product.threshold, request.wanted.cutMaps, progress);
    }
}

void iterateOn(const SpreadDevicePtr& device, const Operands& operands, Record& record, const Progress& progress)
{
    const Index rows = operands.a.source->rows();
    if (operands.complexOne() && record.request.wanted.forRecord) {
        throw InputError("a record is for real matrices");
    }
    studyNamed(record.request.study).runWithoutMaps(device, operands, record, progress);
    record.shape = {rows, rows, rows};
    reportRanks(*device, operands.complexOne() ? 2 * rows : rows, record);
    if (record.request.wanted.forRecord) {
        const auto order = record.reordering->changesOrder()
                               ? std::make_shared<const engine::Order>(record.reordering->permutation)
                               : nullptr;
        const auto keepMapOf = [&](const OpenedSource& opened) {
            const engine::Matrix loaded = engine::Matrix(opened.source)
                                              .inOrder(order, progress)
                                              .onDevice(device, record.request.problem.tile, Precision::Fp64, progress);
            record.mapShares.push_back(mapShareOf(loaded, rows, rows, 0, progress));
        };
        keepMapOf(operands.a);
        if (operands.b.source != operands.a.source) {
            keepMapOf(operands.b);
        }
    }
}

} // namespace

bool runsOnRanks(const StudyDefinition& study)
{
    return study.name == "multiply" || study.iterates();
}

std::optional<std::string> whyNotOnRanks(const Request& request)
{
    const StudyDefinition& study = studyNamed(request.study);
    if (!runsOnRanks(study)) {
        return fmt::format("{} is not shared among devices", study.name);
    }
    if (request.parameters.contains("thresholds")) {
        return "--thresholds is not shared among devices";
    }
    if (const Precision precision = request.problem.precision; precision != Precision::Fp32 && !isWide(precision)) {
        return fmt::format("a product in {} is not shared among devices", nameOf(precision));
    }
    return std::nullopt;
}

void onRankForEachDevice(const Request& request, const std::function<void(const mpi::RanksPtr&)>& work)
{
    const ProblemSettings& problem = request.problem;
    mpi::onThreads(
        static_cast<int>(problem.devices.size()),
        [&](const mpi::RanksPtr& ranks) { ranks->call([&] { work(ranks); }); },
        [&](int rank) { return numberedDevice(problem.devices.at(rank), problem, makeDevice)->buffers(); });
}

Record runOnRanks(const Request& request, const mpi::RanksPtr& ranks, const Progress& progress)
{
    validate(request);
    const ProblemSettings& problem = request.problem;
    const SpreadDevicePtr device =
        problem.devices.empty() ? spreadDeviceFor(ranks, problem.backend, std::nullopt)
                                : std::make_shared<const mpi::SpreadDevice>(
                                      ranks, numberedDevice(problem.devices.at(ranks->rank()), problem, makeDevice),
                                      problem.split != SplitKind::Bands);
    const OpenedSource a = openShare(*ranks, problem.a, progress);
    Operands operands{a, problem.b && problem.b != problem.a ? openShare(*ranks, *problem.b, progress) : a};
    if (problem.pattern) {
        operands.pattern.emplace(openShare(*ranks, {*problem.pattern, problem.a.read}, progress).source);
        engine::Matrix(a.source).requirePattern(*operands.pattern);
    }

    Record record;
    record.request = request;
    record.device = device->name();
    record.arithmetics = device->mixedArithmetics(problem.tile);
    if (const std::string source = structureSourceOf(problem, request.structure);
        request.wanted.forRecord && !source.empty() && ranks->rank() == 0) {
        record.space = std::make_shared<const Space>(Space{openStructure(source, a.source->rows(), progress), {}});
    }
    (studyNamed(request.study).iterates() ? iterateOn : multiplyOn)(device, operands, record, progress);
    for (const std::vector<std::string>& notes :
         {operands.a.notes, operands.b.notes, record.space ? record.space->notes : std::vector<std::string>()}) {
        record.notes.insert(record.notes.end(), notes.begin(), notes.end());
    }
    return record;
}

} // namespace spamm
