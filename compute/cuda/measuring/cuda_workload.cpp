#include "compute/cuda/measuring/cuda_workload.h"

#include "compute/cuda/kernels/measuring/workload.h"
#include "compute/cuda/runtime/mapped_array.h"
#include "compute/cuda/runtime/runtime.h"

#include <limits>
#include <mutex>
#include <optional>

namespace spamm::cuda {
namespace {

class DeviceMap {
public:
    DeviceMap(const SparseGrid<double>& norms, const Stream& stream)
        : m_rows(norms.rows()),
          m_starts(stream.upload(norms.starts())),
          m_cols(stream.upload(norms.columns())),
          m_norms(stream.upload(norms.values()))
    {
    }

    MapView view() const { return {m_rows, m_starts.data(), m_cols.data(), m_norms.data()}; }

private:
    Index m_rows;
    DeviceArray<Index> m_starts;
    DeviceArray<std::int32_t> m_cols;
    DeviceArray<double> m_norms;
};

/// Where the kernel writes a map, on the device and on the host. Each row has room for all its cells that have any
/// product, so one pass is enough.
template <typename T>
class StagedCells {
public:
    explicit StagedCells(Index cells) : m_deviceCols(cells), m_deviceValues(cells), m_cols(cells), m_values(cells) {}

    CellsView<T> view() const
    {
        return {m_deviceCols.data(), m_deviceValues.data(), m_cols.onDevice(), m_values.onDevice()};
    }

    SparseGrid<T> gathered(std::span<const RowTally> tallies, int RowTally::* length, std::span<const Index> firstCells,
                           Index rows, Index cols) const
    {
        const Index pieces = std::ssize(tallies) / rows;
        std::vector<Index> lengths(rows);
        for (Index piece = 0; piece < std::ssize(tallies); ++piece) {
            lengths[piece / pieces] += tallies[piece].*length;
        }
        SparseGrid<T> map(lengths, cols);
        map.forEachRow([&](Index row) {
            for (Index piece = row * pieces, filled = 0; piece < (row + 1) * pieces; ++piece) {
                const Index count = tallies[piece].*length;
                std::copy_n(m_cols.onHost() + firstCells[piece], count, map.columnsOf(row).begin() + filled);
                std::copy_n(m_values.onHost() + firstCells[piece], count, map.valuesOf(row).begin() + filled);
                filled += count;
            }
        });
        return map;
    }

private:
    DeviceArray<std::int32_t> m_deviceCols;
    DeviceArray<T> m_deviceValues;
    MappedArray<std::int32_t> m_cols;
    MappedArray<T> m_values;
};

Index pieceColsFor(Index rows, Index cols)
{
    constexpr Index enoughWarps = 4096;
    // The warps run in waves, of which the last is partly idle. So more are better, as long as their pieces are wide.
    constexpr Index manyWarps = 8 * enoughWarps;
    const auto colsFor = [=](Index warps) { return ceilDiv(cols, ceilDiv(warps, rows)); };
    return std::min(roundUp(colsFor(enoughWarps), 32), roundUp(colsFor(manyWarps), WorkloadView::windowCols));
}

class CudaWorkloadCounter final : public WorkloadCounter {
public:
    CudaWorkloadCounter(const NormMaps& maps, int device)
        : m_stream(device, Stream::Priority::Interactive),
          m_rows(maps.a->norms.rows()),
          m_cols(maps.b->norms.cols()),
          m_pieceCols(pieceColsFor(m_rows, m_cols)),
          m_pieces(ceilDiv(m_cols, m_pieceCols)),
          m_a(std::make_shared<const DeviceMap>(maps.a->norms, m_stream)),
          m_b(maps.b == maps.a ? m_a : std::make_shared<const DeviceMap>(maps.b->norms, m_stream)),
          m_tallies(m_rows * m_pieces)
    {
    }

    WorkloadMaps count(double threshold, CutMaps wanted, const Progress& progress) const override
    {
        const std::scoped_lock lock(m_counting);
        progress.throwIfStopped();
        m_stream.makeCurrent();
        WorkloadView results;
        if (wanted != CutMaps::None) {
            findRoomOfRows();
            results.firstCells = m_deviceFirstCells.data();
            results.workload = setUp(m_workload).view();
        }
        if (wanted == CutMaps::WorkloadAndBounds) {
            results.bounds = setUp(m_bounds).view();
        }
        const std::span<const RowTally> tallies = tally(threshold, results);

        WorkloadMaps maps;
        SquareSum bounds;
        maps.validInRows.resize(m_rows);
        for (Index piece = 0; piece < std::ssize(tallies); ++piece) {
            maps.validInRows[piece / m_pieces] += tallies[piece].valid;
            bounds.add(tallies[piece].bounds);
        }
        maps.errorBound = bounds.root();
        if (results.workload.cols) {
            maps.workload = setUp(m_workload).gathered(tallies, &RowTally::workloadCells, m_firstCells, m_rows, m_cols);
        }
        if (results.bounds.cols) {
            maps.bounds = setUp(m_bounds).gathered(tallies, &RowTally::boundCells, m_firstCells, m_rows, m_cols);
        }
        return maps;
    }

private:
    std::span<const RowTally> tally(double threshold, WorkloadView results) const
    {
        results.pieces = static_cast<int>(m_pieces);
        results.pieceCols = static_cast<int>(m_pieceCols);
        results.tallies = m_tallies.data();
        launchWorkload(m_a->view(), m_b->view(), threshold, results, m_stream.get());
        m_stream.synchronize();
        return {m_tallies.data(), m_tallies.data() + m_rows * m_pieces};
    }

    template <typename T>
    const StagedCells<T>& setUp(std::optional<StagedCells<T>>& staged) const
    {
        if (staged) {
            return *staged;
        }
        // As much again for the map that is gathered from it.
        requireRoom("a map of the product's tiles", 2 * m_firstCells.back() * Index{sizeof(std::int32_t) + sizeof(T)},
                    availableHostBytes(), "host");
        return staged.emplace(m_firstCells.back());
    }

    /// With everything skipped, each cell that has any product has a bound.
    void findRoomOfRows() const
    {
        if (m_deviceFirstCells.data()) {
            return;
        }
        m_firstCells = {0};
        for (const RowTally& row : tally(std::numeric_limits<double>::infinity(), {})) {
            m_firstCells.push_back(m_firstCells.back() + roundUp(row.boundCells, WorkloadView::rowAlignment));
        }
        m_deviceFirstCells = m_stream.upload<Index>(m_firstCells);
    }

    Stream m_stream;
    Index m_rows;
    Index m_cols;
    Index m_pieceCols;
    Index m_pieces;
    std::shared_ptr<const DeviceMap> m_a;
    std::shared_ptr<const DeviceMap> m_b;
    PinnedArray<RowTally> m_tallies;

    mutable std::mutex m_counting; ///< Guards the tallies and all below, which is set up when first needed.
    mutable std::vector<Index> m_firstCells;
    mutable DeviceArray<Index> m_deviceFirstCells;
    mutable std::optional<StagedCells<std::int32_t>> m_workload;
    mutable std::optional<StagedCells<double>> m_bounds;
};

} // namespace

std::unique_ptr<WorkloadCounter> makeWorkloadCounter(const NormMaps& maps, int device)
{
    return std::make_unique<CudaWorkloadCounter>(maps, device);
}

} // namespace spamm::cuda
