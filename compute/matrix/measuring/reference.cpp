#include "compute/matrix/measuring/reference.h"

#include "compute/matrix/guards/tile_room.h"
#include "compute/sources/tile_pattern.h"

#include <algorithm>

namespace spamm {
namespace {

constexpr Index mebibyte = Index{1} << 20;

/// Shares of the budget where the operands are loaded in parts. A's part stays while those of B pass by.
constexpr double shareOfA = 0.4;
constexpr double shareOfBAndC = 1.0 - shareOfA;

/// Cuts a side into the longest runs of whole units whose loads add up to at most `most`. A unit is never cut.
std::vector<Interval> cutByLoad(std::span<const double> loadOfUnits, double most, Index side)
{
    std::vector<Interval> runs{{0, 0}};
    double load = 0.0;
    for (const double ofUnit : loadOfUnits) {
        if (load > 0.0 && ofUnit > 0.0 && load + ofUnit > most) {
            runs.push_back({runs.back().end(), 0});
            load = 0.0;
        }
        load += ofUnit;
        runs.back().count = std::min(runs.back().count + panelUnit, side - runs.back().first);
    }
    return runs;
}

} // namespace

LoadedOperands loadOperands(const Device& device, const Problem& problem, const NormMaps& maps,
                            const Progress& progress)
{
    requireRoomToLoad(device, problem, maps);
    const std::shared_ptr<const DeviceMatrix> a =
        device.load(*problem.a, *maps.a, problem.tile, ofEntries(problem.precision), progress);
    if (problem.b == problem.a) {
        return {a, a};
    }
    return {a, device.load(*problem.b, *maps.b, problem.tile, ofEntries(problem.precision), progress)};
}

Reference::Reference(DevicePtr device, Problem problem, ReferenceGuide guide, LoadedOperands unrounded,
                     const Progress& progress)
    : m_device(std::move(device)),
      m_problem(std::move(problem)),
      m_guide(std::move(guide)),
      m_whole(std::move(unrounded)),
      m_blockEdge(edgeOf(m_device->storage(m_problem.tile).block))
{
    const bool onGpu = m_device->kind() == BackendChoice::Cuda;
    const Index blocks = inBlocks(m_guide.maps.a->norms).count() +
                         (m_problem.b == m_problem.a ? 0 : inBlocks(m_guide.maps.b->norms).count());
    const Index wholeBytes = blocks * bytesOfBlock();
    const Index roundedBytes = wholeBytes / Index{sizeof(double)} * inputBytes(m_problem.precision);
    const Index room = m_device->storage(m_problem.tile).room;
    m_budget = std::min(std::max((onGpu ? 128 : 32) * mebibyte, roundedBytes / 4), room / 2);
    m_problem.precision = Precision::Fp64;

    // Sending the same entries to a GPU again for each panel would take far longer than multiplying them.
    const bool costlyToLoad = onGpu && !(m_problem.a->isFormula() && m_problem.b->isFormula());
    if (!m_whole.a && wholeBytes <= (costlyToLoad ? room / 2 : m_budget / 2)) {
        m_whole = loadOperands(*m_device, m_problem, m_guide.maps, progress);
    }
}

ErrorSums Reference::compare(const ApproxRows& approx, double threshold, std::span<RowCells<double>> tileErrors,
                             const Progress& progress) const
{
    const Progress silent = progress.silent();
    threshold = std::min(threshold, m_guide.threshold);
    const Shape shape = m_problem.shape();
    ErrorSums sums;
    DeviceResult exact;
    for (const Panel& panel : panelsAt(threshold, silent)) {
        const DeviceMatrix& computed = approx(panel.rows);
        forEachPart(panel, silent, [&](const DeviceMatrix& a, const DeviceMatrix& b, const Interval& cols) {
            const Block region{panel.rows.first, cols.first, panel.rows.count, cols.count};
            const double across = static_cast<double>(region.col) / static_cast<double>(shape.n);
            progress.report("Measuring the error",
                            (static_cast<double>(region.row) + across * static_cast<double>(region.rows)) /
                                static_cast<double>(shape.m));
            m_device->multiply(a, b, {.threshold = threshold, .rows = panel.rows}, exact, silent);
            sums.add(m_device->instruments().compare(computed, *exact.matrix, region, tileErrors, silent));
        });
    }
    return sums;
}

Grid<double> Reference::timesVectors(const DeviceVectors& vectors, const Progress& progress) const
{
    const auto ofB = oneTimesVectors(*m_problem.b, *m_guide.maps.b, m_whole.b.get(), vectors, progress);
    return oneTimesVectors(*m_problem.a, *m_guide.maps.a, m_whole.a.get(), *ofB, progress)->fetch();
}

std::vector<Reference::Panel> Reference::panelsAt(double threshold, const Progress& progress) const
{
    const SparseGrid<double> blocksOfA = inBlocks(m_guide.maps.a->norms);
    const std::vector<Index> blocksOfC =
        productCellsInRows(blocksOfA, inBlocks(m_guide.maps.b->norms), threshold, progress);
    std::vector<double> loads(ceilDiv(m_problem.a->rows(), panelUnit));
    for (Index row = 0; row < blocksOfA.rows(); ++row) {
        const auto ofC = static_cast<double>(blocksOfC[row]);
        // In parts, C is cut along its columns too, so its panel may be larger.
        loads[row * m_blockEdge / panelUnit] +=
            m_whole.a ? ofC : std::max(static_cast<double>(blocksOfA.row(row).size()) / shareOfA, ofC / 2);
    }
    std::vector<Panel> panels;
    for (const Interval& rows :
         cutByLoad(loads, static_cast<double>(m_budget) / static_cast<double>(bytesOfBlock()), m_problem.a->rows())) {
        const auto own = std::span(blocksOfC).subspan(rows.first / m_blockEdge, ceilDiv(rows.count, m_blockEdge));
        panels.push_back({rows, std::reduce(own.begin(), own.end()) * bytesOfBlock()});
    }
    return panels;
}

void Reference::forEachPart(const Panel& panel, const Progress& progress, const VisitPart& visit) const
{
    if (m_whole.a) {
        visit(*m_whole.a, *m_whole.b, {0, m_problem.b->cols()});
        return;
    }
    const NormMap ofA = m_guide.maps.a->with(rowsOf(m_guide.maps.a->norms, panel.rows));
    const std::unique_ptr<DeviceMatrix> a = load(*m_problem.a, ofA, progress);

    const Index edge = edgeOf(m_problem.tile);
    std::vector<bool> unitIsNeeded(ceilDiv(m_problem.b->rows(), panelUnit));
    for (const std::int32_t l : ofA.norms.columns()) {
        unitIsNeeded[l * edge / panelUnit] = true;
    }
    std::vector<Index> neededRows(m_guide.maps.b->norms.rows());
    for (Index l = 0; l < std::ssize(neededRows); ++l) {
        neededRows[l] = unitIsNeeded[l * edge / panelUnit] ? l : -1;
    }
    const SparseGrid<double> needed = gatheredRows(m_guide.maps.b->norms, neededRows);
    for (const Interval& cols : columnRanges(needed, panel.bytesOfC)) {
        const Block tiles{0, cols.first / edge, needed.rows(), ceilDiv(cols.count, edge)};
        visit(*a, *load(*m_problem.b, m_guide.maps.b->with(restricted(needed, tiles)), progress), cols);
    }
}

std::vector<Interval> Reference::columnRanges(const SparseGrid<double>& neededOfB, Index bytesOfC) const
{
    // C is taken to be spread over the columns as B is.
    const SparseGrid<double> blocks = inBlocks(neededOfB);
    const auto bytesEach = static_cast<double>(bytesOfBlock() + ceilDiv(bytesOfC, blocks.count() + 1));
    std::vector<double> loads(ceilDiv(m_problem.b->cols(), panelUnit));
    for (const std::int32_t col : blocks.columns()) {
        loads[col * m_blockEdge / panelUnit] += bytesEach;
    }
    return cutByLoad(loads, shareOfBAndC * static_cast<double>(m_budget), m_problem.b->cols());
}

std::unique_ptr<DeviceVectors> Reference::oneTimesVectors(const MatrixSource& source, const NormMap& map,
                                                          const DeviceMatrix* loaded, const DeviceVectors& vectors,
                                                          const Progress& progress) const
{
    std::unique_ptr<DeviceVectors> sums = m_device->vectors(source.rows());
    if (loaded) {
        sums->addProduct(1.0, 1.0, *loaded, vectors, progress);
        return sums;
    }
    const SparseGrid<double> blocks = inBlocks(map.norms);
    std::vector<double> loads(ceilDiv(source.rows(), panelUnit));
    for (Index row = 0; row < blocks.rows(); ++row) {
        loads[row * m_blockEdge / panelUnit] += static_cast<double>(blocks.row(row).size() * bytesOfBlock());
    }
    for (const Interval& rows : cutByLoad(loads, static_cast<double>(m_budget), source.rows())) {
        progress.report("Probing the error", static_cast<double>(rows.first) / static_cast<double>(source.rows()));
        sums->addProduct(1.0, 1.0, *load(source, map.with(rowsOf(map.norms, rows)), progress.silent()), vectors,
                         progress);
    }
    return sums;
}

std::unique_ptr<DeviceMatrix> Reference::load(const MatrixSource& source, const NormMap& map,
                                              const Progress& progress) const
{
    return m_device->load(source, map, m_problem.tile, Precision::Fp64, progress);
}

SparseGrid<double> Reference::rowsOf(const SparseGrid<double>& norms, const Interval& rows) const
{
    return restricted(norms,
                      {rows.first / edgeOf(m_problem.tile), 0, tilesAlong(rows.count, m_problem.tile), norms.cols()});
}

SparseGrid<double> Reference::inBlocks(const SparseGrid<double>& norms) const
{
    return m_blockEdge == edgeOf(m_problem.tile) ? norms : pooled(norms, m_blockEdge / edgeOf(m_problem.tile));
}

} // namespace spamm
