#include "compute/cuda/kernels/measuring/workload.h"

#include "compute/cuda/kernels/common.cuh"

#include <climits>

namespace spamm::cuda {
namespace {

constexpr int warps = 4;
constexpr int windowCols = WorkloadView::windowCols;
constexpr int loadsInFlight = 8;
constexpr int longRun = 2 * lanesPerWarp;
static_assert(windowCols % (loadsInFlight * lanesPerWarp) == 0);

/// The cells of a row of C that a warp is summing.
struct Window {
    double bounds[windowCols];
    int valid[windowCols];
};

/// The cells of one row of b that lie in the window, with their factor from a.
struct Run {
    Index begin = 0;
    int length = 0;
    double factor = 0.0;
};

/// Lets a warp walk one row of C, a window at a time. It jumps over the windows that no product falls in.
class RowCounter {
public:
    __device__ RowCounter(const MapView& a, const MapView& b, double threshold, Index row, Window& window)
        : m_a(a), m_b(b), m_threshold(threshold), m_row(row), m_window(window)
    {
    }

    /// Adds the products in these columns, in order of l. Returns the next column that has any.
    __device__ int fill(int firstCol, int cols) const
    {
        int next = INT_MAX;
        for (Index first = m_a.starts[m_row]; first < m_a.starts[m_row + 1]; first += lanesPerWarp) {
            // Each lane finds one run, and then all take the runs in turn.
            Run run;
            if (const Index cell = first + laneIndex(); cell < m_a.starts[m_row + 1]) {
                const Index rowEnd = m_b.starts[m_a.cols[cell] + 1];
                const Index begin = partitionPoint(m_b.starts[m_a.cols[cell]], rowEnd,
                                                   [&](Index at) { return m_b.cols[at] < firstCol; });
                const Index end = partitionPoint(begin, min(rowEnd, begin + cols),
                                                 [&](Index at) { return m_b.cols[at] - firstCol < cols; });
                next = end < rowEnd ? min(next, m_b.cols[end]) : next;
                run = {begin, static_cast<int>(end - begin), m_a.norms[cell]};
            }
            if (ballotOf(run.length != cols) == 0) {
                addFullRuns(run, cols);
            } else if (warpSum(run.length) >= longRun * __popc(ballotOf(run.length > 0))) {
                addLongRuns(run, firstCol);
            } else {
                addRuns(run, firstCol);
            }
        }
        return warpCombine(next, [](int one, int other) { return min(one, other); });
    }

private:
    /// Where every run fills the window, a lane keeps its columns in registers.
    __device__ void addFullRuns(const Run& own, int cols) const
    {
        for (int first = 0; first < cols; first += loadsInFlight * lanesPerWarp) {
            const auto colOf = [&](int load) { return first + load * lanesPerWarp + laneIndex(); };
            double bounds[loadsInFlight];
            int valid[loadsInFlight] = {};
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                bounds[load] = m_window.bounds[colOf(load)];
            }
#pragma unroll 2
            for (int lane = 0; lane < lanesPerWarp; ++lane) {
                const double* norms = m_b.norms + __shfl_sync(allLanes, own.begin, lane);
                const double factor = __shfl_sync(allLanes, own.factor, lane);
#pragma unroll
                for (int load = 0; load < loadsInFlight; ++load) {
                    const double product = factor * (colOf(load) < cols ? __ldg(norms + colOf(load)) : 0.0);
                    valid[load] += product >= m_threshold ? 1 : 0;
                    bounds[load] += product >= m_threshold ? 0.0 : product;
                }
            }
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                m_window.bounds[colOf(load)] = bounds[load];
                m_window.valid[colOf(load)] += valid[load];
            }
        }
        __syncwarp();
    }

    /// One run at a time, so that its loads share one round of shuffles.
    __device__ void addLongRuns(const Run& own, int firstCol) const
    {
        for (unsigned waiting = ballotOf(own.length > 0); waiting != 0; waiting &= waiting - 1) {
            const int lane = lowestBitOf(waiting);
            const int length = __shfl_sync(allLanes, own.length, lane);
            const Index begin = __shfl_sync(allLanes, own.begin, lane);
            const double factor = __shfl_sync(allLanes, own.factor, lane);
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
            __syncwarp();
        }
    }

    /// Several loads are under way at once, whether they are of one long run or of several short ones.
    __device__ void addRuns(const Run& own, int firstCol) const
    {
        int done = 0;
        for (unsigned waiting = ballotOf(own.length > 0); waiting != 0;) {
            int cols[loadsInFlight];
            double norms[loadsInFlight];
            double factors[loadsInFlight];
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                const int lane = lowestBitOf(waiting);
                const int left = __shfl_sync(allLanes, waiting != 0 ? own.length : 0, lane) - done;
                const Index cell = __shfl_sync(allLanes, own.begin, lane) + done + laneIndex();
                factors[load] = __shfl_sync(allLanes, own.factor, lane);
                cols[load] = laneIndex() < left ? __ldg(m_b.cols + cell) - firstCol : -1;
                norms[load] = laneIndex() < left ? __ldg(m_b.norms + cell) : 0.0;
                done = left > lanesPerWarp ? done + lanesPerWarp : 0;
                waiting &= done == 0 ? waiting - 1 : waiting;
            }
#pragma unroll
            for (int load = 0; load < loadsInFlight; ++load) {
                addProduct(cols[load], factors[load] * norms[load]);
                __syncwarp();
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

template <typename T>
__device__ void copyPackets(const T* from, int count, T* to)
{
    for (int at = laneIndex() * Packet<T>::size; at < count; at += lanesPerWarp * Packet<T>::size) {
        *reinterpret_cast<Packet<T>*>(to + at) = *reinterpret_cast<const Packet<T>*>(from + at);
    }
}

/// For a whole warp. The bus is many times quicker at long writes than at the short ones that append cells.
template <typename T>
__device__ void sendToHost(const CellsView<T>& cells, Index firstCell, int count)
{
    if (cells.cols) {
        copyPackets(cells.cols + firstCell, count, cells.colsOnHost + firstCell);
        copyPackets(cells.values + firstCell, count, cells.valuesOnHost + firstCell);
    }
}

/// One warp for each piece of a row. A lane always sums the same columns, so the bound has the same bits in every run.
__global__ void countWorkload(const __grid_constant__ MapView a, const __grid_constant__ MapView b, double threshold,
                              WorkloadView results)
{
    __shared__ Window windows[warps];
    const Index row = globalThreadIndex() / lanesPerWarp;
    const Index piece = row * gridDim.y + blockIdx.y;
    if (row >= a.rows) {
        return;
    }
    Window& window = windows[warpIndex()];
    const RowCounter counter(a, b, threshold, row, window);
    const Index firstCell = results.firstCells ? results.firstCells[piece] : 0;
    RowTally tally;
    const int endCol = static_cast<int>(blockIdx.y + 1) * results.pieceCols;
    for (int next = endCol - results.pieceCols; next < endCol;) {
        const int firstCol = next - next % lanesPerWarp;
        const int cols = min(windowCols, endCol - firstCol);
        for (int col = laneIndex(); col < cols; col += lanesPerWarp) {
            window.valid[col] = 0;
            window.bounds[col] = 0.0;
        }
        __syncwarp();
        next = counter.fill(firstCol, cols);
        for (int col = laneIndex(); col < cols; col += lanesPerWarp) {
            tally.valid += window.valid[col];
            tally.bounds.add(window.bounds[col]);
            appendCells(firstCol + col, window.valid[col], results.workload, firstCell, tally.workloadCells);
            appendCells(firstCol + col, window.bounds[col], results.bounds, firstCell, tally.boundCells);
        }
    }
    __syncwarp();
    sendToHost(results.workload, firstCell, tally.workloadCells);
    sendToHost(results.bounds, firstCell, tally.boundCells);
    tally.valid = warpSum(tally.valid);
    tally.bounds = {warpSum(tally.bounds.ordinary), warpSum(tally.bounds.tiny)};
    if (laneIndex() == 0) {
        results.tallies[piece] = tally;
    }
}

} // namespace

void launchWorkload(const MapView& a, const MapView& b, double threshold, const WorkloadView& results,
                    cudaStream_t stream)
{
    const dim3 grid(gridFor(a.rows, warps), results.pieces);
    countWorkload<<<grid, warps * lanesPerWarp, 0, stream>>>(a, b, positiveThreshold(threshold), results);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
