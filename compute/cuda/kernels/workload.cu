#include "compute/cuda/kernels/workload.h"

#include "compute/cuda/kernels/common.cuh"

#include <climits>

namespace spamm::cuda {
namespace {

constexpr int warps = 4;
constexpr int windowCols = 512;
constexpr int loadsInFlight = 8;

/// The cells of a row of C that a warp is summing.
struct Window {
    double bounds[windowCols];
    int valid[windowCols];
};

/// Lets a warp walk one row of C, a window at a time. It jumps over the windows that no product falls in.
class RowCounter {
public:
    __device__ RowCounter(const MapView& a, const MapView& b, double threshold, Index row, Window& window)
        : m_a(a), m_b(b), m_threshold(threshold), m_row(row), m_window(window)
    {
    }

    /// Adds the products of the window from this column on, in order of l. Returns the next column that has any.
    __device__ int fill(int firstCol) const
    {
        int next = INT_MAX;
        for (Index first = m_a.starts[m_row]; first < m_a.starts[m_row + 1]; first += lanesPerWarp) {
            // Each lane finds one row of b's part in the window, and then all take the parts in turn.
            Index begin = 0;
            int length = 0;
            double factor = 0.0;
            if (const Index cell = first + laneIndex(); cell < m_a.starts[m_row + 1]) {
                const Index rowEnd = m_b.starts[m_a.cols[cell] + 1];
                begin = partitionPoint(m_b.starts[m_a.cols[cell]], rowEnd,
                                       [&](Index at) { return m_b.cols[at] < firstCol; });
                const Index end = partitionPoint(begin, min(rowEnd, begin + windowCols),
                                                 [&](Index at) { return m_b.cols[at] - firstCol < windowCols; });
                next = end < rowEnd ? min(next, m_b.cols[end]) : next;
                length = static_cast<int>(end - begin);
                factor = m_a.norms[cell];
            }
            for (unsigned ballot = ballotOf(length > 0); ballot != 0; ballot &= ballot - 1) {
                const int lane = __ffs(static_cast<int>(ballot)) - 1;
                addPart(__shfl_sync(allLanes, factor, lane), __shfl_sync(allLanes, begin, lane),
                        __shfl_sync(allLanes, length, lane), firstCol);
                __syncwarp();
            }
        }
        return warpCombine(next, [](int one, int other) { return min(one, other); });
    }

private:
    __device__ void addPart(double factor, Index begin, int length, int firstCol) const
    {
        for (int first = laneIndex(); first < length; first += loadsInFlight * lanesPerWarp) {
            int cols[loadsInFlight];
            double norms[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                const int at = first + load * lanesPerWarp;
                cols[load] = at < length ? __ldg(m_b.cols + begin + at) - firstCol : -1;
                norms[load] = at < length ? __ldg(m_b.norms + begin + at) : 0.0;
            }
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                addProduct(cols[load], factor * norms[load]);
            }
        }
    }

    __device__ void addProduct(int col, double product) const
    {
        if (product >= m_threshold) {
            ++m_window.valid[col];
        } else if (col >= 0) {
            m_window.bounds[col] += product;
        }
    }

    const MapView& m_a;
    const MapView& m_b;
    double m_threshold;
    Index m_row;
    Window& m_window;
};

/// For a whole warp: appends the lanes' values that are not zero.
template <typename T>
__device__ void appendCells(int col, T value, const CellsView<T>& cells, Index firstCell, int& count)
{
    const unsigned ballot = ballotOf(value != 0);
    if (value != 0 && cells.cols) {
        cells.cols[firstCell + count + placeInBallot(ballot)] = col;
        cells.values[firstCell + count + placeInBallot(ballot)] = value;
    }
    count += __popc(ballot);
}

/// One warp for each row. A lane always sums the same columns, so the bound has the same bits in every run.
__global__ void countWorkload(const __grid_constant__ MapView a, const __grid_constant__ MapView b, double threshold,
                              WorkloadView results)
{
    __shared__ Window windows[warps];
    const Index row = globalThreadIndex() / lanesPerWarp;
    if (row >= a.rows) {
        return;
    }
    Window& window = windows[warpIndex()];
    const RowCounter counter(a, b, threshold, row, window);
    const Index firstCell = results.firstCells ? results.firstCells[row] : 0;
    RowTally tally;
    for (int next = 0; next != INT_MAX;) {
        const int firstCol = next - next % lanesPerWarp;
        for (int col = laneIndex(); col < windowCols; col += lanesPerWarp) {
            window.valid[col] = 0;
            window.bounds[col] = 0.0;
        }
        __syncwarp();
        next = counter.fill(firstCol);
        for (int col = laneIndex(); col < windowCols; col += lanesPerWarp) {
            tally.valid += window.valid[col];
            tally.bounds.add(window.bounds[col]);
            appendCells(firstCol + col, window.valid[col], results.workload, firstCell, tally.workloadCells);
            appendCells(firstCol + col, window.bounds[col], results.bounds, firstCell, tally.boundCells);
        }
    }
    tally.valid = warpSum(tally.valid);
    tally.bounds = {warpSum(tally.bounds.ordinary), warpSum(tally.bounds.tiny)};
    if (laneIndex() == 0) {
        results.tallies[row] = tally;
    }
}

} // namespace

void launchWorkload(const MapView& a, const MapView& b, double threshold, const WorkloadView& results,
                    cudaStream_t stream)
{
    countWorkload<<<gridFor(a.rows, warps), warps * lanesPerWarp, 0, stream>>>(a, b, positiveThreshold(threshold),
                                                                               results);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
