#include "compute/cuda/kernels/transfer/reading.h"

#include "compute/cuda/kernels/mixed/tiles.cuh"

namespace spamm::cuda {
namespace {

using Form = Readable::Form;

constexpr int warps = 8;
constexpr int threads = warps * lanesPerWarp;

__device__ double elementOf(const void* elements, Precision type, Index place)
{
    switch (type) {
    case Precision::Fp64: return static_cast<const double*>(elements)[place];
    case Precision::Fp16: return __half2float(static_cast<const __half*>(elements)[place]);
    case Precision::Bf16: return __bfloat162float(static_cast<const __nv_bfloat16*>(elements)[place]);
    default: return static_cast<const float*>(elements)[place];
    }
}

__device__ void setElement(void* elements, Precision type, Index place, double value)
{
    if (type == Precision::Fp64) {
        static_cast<double*>(elements)[place] = value;
    } else {
        static_cast<float*>(elements)[place] = static_cast<float>(value);
    }
}

/// The patches of a matrix of quarters or of mixed tiles, by their numbers in its rows.
class Patches {
public:
    explicit __device__ Patches(const Readable& matrix) : m_matrix(matrix) {}

    __device__ PatchRow inRow(int row) const
    {
        return isMixed() ? mixed::linksOf(m_matrix.mixed, row) : m_matrix.quarters.patchRows[row];
    }

    __device__ int colOf(int patch) const
    {
        return isMixed() ? m_matrix.mixed.links[patch].col : m_matrix.quarters.patches[patch].col;
    }

    /// −1 where none is stored.
    __device__ int at(int row, int col) const
    {
        const PatchRow own = inRow(row);
        const int end = own.first + own.count;
        const int patch = partitionPoint(own.first, end, [&](int tried) { return colOf(tried) < col; });
        return patch < end && colOf(patch) == col ? patch : -1;
    }

    __device__ double entry(int patch, int row, int col) const
    {
        if (isMixed()) {
            constexpr int edge = mixed::tileEdge;
            const mixed::Tile tile =
                mixed::tileOf(m_matrix.mixed, m_matrix.mixed.links[patch].patch, row / edge, col / edge);
            return tile.norm == 0.0 ? 0.0 : mixed::TileReader(tile).at(row % edge, col % edge);
        }
        const int slot = m_matrix.quarters.patches[patch].quarters.at(row / quarterEdge, col / quarterEdge);
        const Index place = Index{slot} * quarterEntries + (row % quarterEdge * quarterEdge + col % quarterEdge);
        return slot < 0 ? 0.0 : elementOf(m_matrix.quarters.entries, m_matrix.type, place);
    }

private:
    __device__ bool isMixed() const { return m_matrix.form == Form::Mixed; }

    const Readable& m_matrix;
};

/// Finds any entry. It remembers its last patch, which the next entry is likely to share.
class EntryFinder {
public:
    explicit __device__ EntryFinder(const Readable& matrix) : m_matrix(matrix) {}

    __device__ double at(Index givenRow, Index givenCol)
    {
        const int row = m_matrix.placeOf ? m_matrix.placeOf[givenRow] : static_cast<int>(givenRow);
        const int col = m_matrix.placeOf ? m_matrix.placeOf[givenCol] : static_cast<int>(givenCol);
        if (m_matrix.form == Form::Dense) {
            const GpuArray& array = m_matrix.dense;
            return elementOf(array.first, m_matrix.type, row * array.rowStride + col * array.colStride);
        }
        if (m_matrix.form == Form::Csr) {
            const Index first = m_matrix.csr.starts[row];
            const auto length = static_cast<int>(m_matrix.csr.starts[row + 1] - first);
            const std::int32_t* columns = m_matrix.csr.columns + first;
            const int place = partitionPoint(0, length, [&](int tried) { return columns[tried] < col; });
            return place < length && columns[place] == col
                       ? elementOf(m_matrix.csr.values, m_matrix.type, first + place)
                       : 0.0;
        }
        const Patches patches(m_matrix);
        if (row / patchEdge != m_patchRow || col / patchEdge != m_patchCol) {
            m_patchRow = row / patchEdge;
            m_patchCol = col / patchEdge;
            m_patch = patches.at(m_patchRow, m_patchCol);
        }
        return m_patch < 0 ? 0.0 : patches.entry(m_patch, row % patchEdge, col % patchEdge);
    }

private:
    const Readable& m_matrix;
    int m_patchRow = -1;
    int m_patchCol = -1;
    int m_patch = -1;
};

/// For a whole warp. Calls visit(col, entry) in all lanes at once, from left to right, with zeros where there is none.
template <typename Visit>
__device__ void walkRow(const Readable& matrix, Index row, const Visit& visit)
{
    if (matrix.form == Form::Dense) {
        for (Index col = laneIndex(); col - laneIndex() < matrix.cols; col += lanesPerWarp) {
            visit(static_cast<int>(col), col < matrix.cols ? EntryFinder(matrix).at(row, col) : 0.0);
        }
        return;
    }
    if (matrix.form == Form::Csr) {
        const Index end = matrix.csr.starts[row + 1];
        for (Index place = matrix.csr.starts[row] + laneIndex(); place - laneIndex() < end; place += lanesPerWarp) {
            visit(place < end ? matrix.csr.columns[place] : 0,
                  place < end ? elementOf(matrix.csr.values, matrix.type, place) : 0.0);
        }
        return;
    }
    constexpr int entriesEach = patchEdge / lanesPerWarp;
    const Patches patches(matrix);
    const PatchRow own = patches.inRow(static_cast<int>(row / patchEdge));
    for (int patch = own.first; patch < own.first + own.count; ++patch) {
        double entries[entriesEach];
#pragma unroll
        for (int part = 0; part < entriesEach; ++part) {
            entries[part] = patches.entry(patch, static_cast<int>(row % patchEdge), part * lanesPerWarp + laneIndex());
        }
#pragma unroll
        for (int part = 0; part < entriesEach; ++part) {
            const int col = patches.colOf(patch) * patchEdge + part * lanesPerWarp + laneIndex();
            visit(col, col < matrix.cols ? entries[part] : 0.0);
        }
    }
}

__device__ Index rowOfWarp()
{
    return Index{blockIdx.x} * warps + warpIndex();
}

__device__ bool isKept(double entry, double least)
{
    return entry != 0.0 && fabs(entry) >= least;
}

/// One thread block for each quarter.
__global__ void __launch_bounds__(threads) readQuarters(const __grid_constant__ Readable matrix, QuarterBatch batch)
{
    const QuarterPlace place = batch.places[blockIdx.x];
    const Index col = Index{place.col} * quarterEdge + threadIdx.x % quarterEdge;
    EntryFinder finder(matrix);
    for (auto entry = static_cast<int>(threadIdx.x); entry < quarterEntries; entry += threads) {
        const Index row = Index{place.row} * quarterEdge + entry / quarterEdge;
        batch.entries[Index{blockIdx.x} * quarterEntries + entry] =
            row < matrix.rows && col < matrix.cols ? finder.at(row, col) : 0.0;
    }
}

/// One thread block for each square of a quarter's size.
__global__ void __launch_bounds__(threads)
    readBlock(const __grid_constant__ Readable matrix, Index firstRow, Index firstCol, GpuArray to)
{
    const Index across = ceilDiv(to.cols, quarterEdge);
    const Index top = blockIdx.x / across * quarterEdge;
    const Index col = blockIdx.x % across * quarterEdge + threadIdx.x % quarterEdge;
    const Index end = col < to.cols ? min(top + quarterEdge, to.rows) : 0;
    EntryFinder finder(matrix);
    for (Index row = top + threadIdx.x / quarterEdge; row < end; row += threads / quarterEdge) {
        setElement(to.first, to.type, row * to.rowStride + col * to.colStride,
                   finder.at(firstRow + row, firstCol + col));
    }
}

__global__ void __launch_bounds__(threads)
    readAtColumns(const __grid_constant__ Readable matrix, Interval rows, GpuCsr to)
{
    if (const Index row = rows.first + rowOfWarp(); row < rows.end()) {
        EntryFinder finder(matrix);
        for (Index place = to.starts[row] + laneIndex(); place < to.starts[row + 1]; place += lanesPerWarp) {
            setElement(to.values, to.type, place, finder.at(row, to.columns[place]));
        }
    }
}

__global__ void __launch_bounds__(threads)
    countNonzeros(const __grid_constant__ Readable matrix, double least, Index* counts)
{
    if (const Index row = rowOfWarp(); row < matrix.rows) {
        int count = 0;
        walkRow(matrix, row, [&](int, double entry) { count += isKept(entry, least) ? 1 : 0; });
        count = warpSum(count);
        if (laneIndex() == 0) {
            counts[row] = count;
        }
    }
}

__global__ void __launch_bounds__(threads)
    listNonzeros(const __grid_constant__ Readable matrix, double least, Interval rows, GpuCsr to)
{
    if (const Index row = rows.first + rowOfWarp(); row < rows.end()) {
        Index next = to.starts[row];
        walkRow(matrix, row, [&](int col, double entry) {
            const unsigned kept = ballotOf(isKept(entry, least));
            if (isKept(entry, least)) {
                to.columns[next + placeInBallot(kept)] = col;
                setElement(to.values, to.type, next + placeInBallot(kept), entry);
            }
            next += __popc(kept);
        });
    }
}

__global__ void __launch_bounds__(threads)
    countMagnitudes(const __grid_constant__ Readable matrix, MagnitudeBins bins, unsigned long long* counts)
{
    __shared__ unsigned ofBlock[MagnitudeBins::count];
    for (auto bin = static_cast<int>(threadIdx.x); bin < MagnitudeBins::count; bin += threads) {
        ofBlock[bin] = 0;
    }
    __syncthreads();
    if (const Index row = rowOfWarp(); row < matrix.rows) {
        walkRow(matrix, row, [&](int, double entry) {
            if (entry != 0.0) {
                atomicAdd(&ofBlock[bins.binOf(entry)], 1U);
            }
        });
    }
    __syncthreads();
    for (auto bin = static_cast<int>(threadIdx.x); bin < MagnitudeBins::count; bin += threads) {
        if (ofBlock[bin] != 0) {
            atomicAdd(&counts[bin], ofBlock[bin]);
        }
    }
}

} // namespace

void launchReadQuarters(const Readable& matrix, const QuarterBatch& batch, cudaStream_t stream)
{
    readQuarters<<<gridFor(batch.count, 1), threads, 0, stream>>>(matrix, batch);
    check(cudaGetLastError());
}

void launchReadBlock(const Readable& matrix, Index row, Index col, const GpuArray& to, cudaStream_t stream)
{
    readBlock<<<gridFor(to.rows, quarterEdge) * gridFor(to.cols, quarterEdge), threads, 0, stream>>>(matrix, row, col,
                                                                                                     to);
    check(cudaGetLastError());
}

void launchReadAtColumns(const Readable& matrix, const Interval& rows, const GpuCsr& to, cudaStream_t stream)
{
    readAtColumns<<<gridFor(rows.count, warps), threads, 0, stream>>>(matrix, rows, to);
    check(cudaGetLastError());
}

void launchCountNonzeros(const Readable& matrix, double least, Index* counts, cudaStream_t stream)
{
    countNonzeros<<<gridFor(matrix.rows, warps), threads, 0, stream>>>(matrix, least, counts);
    check(cudaGetLastError());
}

void launchListNonzeros(const Readable& matrix, double least, const Interval& rows, const GpuCsr& to,
                        cudaStream_t stream)
{
    listNonzeros<<<gridFor(rows.count, warps), threads, 0, stream>>>(matrix, least, rows, to);
    check(cudaGetLastError());
}

void launchCountMagnitudes(const Readable& matrix, const MagnitudeBins& bins, unsigned long long* counts,
                           cudaStream_t stream)
{
    countMagnitudes<<<gridFor(matrix.rows, warps), threads, 0, stream>>>(matrix, bins, counts);
    check(cudaGetLastError());
}

} // namespace spamm::cuda
