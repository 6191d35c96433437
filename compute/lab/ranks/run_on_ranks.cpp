#include "compute/lab/ranks/run_on_ranks.h"

#include "compute/lab/devices.h"
#include "compute/lab/ranks/share_files.h"
#include "compute/lab/run.h"
#include "compute/matrix/ranks/on_ranks.h"
#include "compute/matrix/ranks/spread_product.h"
#include "compute/mpi/row_exchange.h"
#include "compute/mpi/thread_ranks.h"

namespace spamm {
namespace {

/// Whole on rank 0, and empty on the others.
std::shared_ptr<const NormMap> gatheredMap(mpi::Ranks& ranks, const engine::Matrix& resident, Index rows, Index cols)
{
    const SparseGrid<double> own = resident.resident()->tiles().fetchNorms();
    const TileSize tile = resident.resident()->tiles().layout().tile;
    CsrView view = own.view();
    view.cols = tilesAlong(cols, tile);
    return std::make_shared<const NormMap>(
        NormMap{mpi::exchangedRows(ranks, view, {0, tilesAlong(rows, tile)}, [](Index) { return 0; })});
}

void keepMaps(mpi::Ranks& ranks, const engine::Matrix& a, const engine::Matrix& b, Record& record)
{
    const auto [m, k, n] = record.shape;
    record.norms.a = gatheredMap(ranks, a, m, k);
    record.norms.b = b.entries() == a.entries() ? record.norms.a : gatheredMap(ranks, b, k, n);
    record.reordering = a.order() ? std::make_shared<const Reordering>(a.order()->permutation) : nullptr;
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
    if (request.wanted.forRecord) {
        keepMaps(device->ranks(), product.a, product.b, record);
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
        const auto loaded = [&](const OpenedSource& opened) {
            return engine::Matrix(opened.source)
                .inOrder(order, progress)
                .onDevice(device, record.request.problem.tile, Precision::Fp64, progress);
        };
        const engine::Matrix a = loaded(operands.a);
        keepMaps(device->ranks(), a, operands.b.source == operands.a.source ? a : loaded(operands.b), record);
    }
}

} // namespace

bool runsOnRanks(const StudyDefinition& study)
{
    return study.name == "multiply" || study.iterates();
}

bool needsRankForEachDevice(const Request& request)
{
    return request.problem.devices.size() > 1 && studyNamed(request.study).iterates();
}

void onRankForEachDevice(const Request& request, const std::function<void(const mpi::RanksPtr&)>& work)
{
    if (request.parameters.contains("thresholds")) {
        throw InputError("--thresholds compares runs on one device, not on several");
    }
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
                                      ranks, numberedDevice(problem.devices.at(ranks->rank()), problem, makeDevice));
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
