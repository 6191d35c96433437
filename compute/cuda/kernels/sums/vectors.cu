#include "compute/cuda/kernels/sums/vectors.h"

#include "compute/cuda/kernels/sums/strip_sums.cuh"
#include "compute/device/gaussian.h"

#include <algorithm>

namespace spamm::cuda {
namespace {

constexpr int threads = 256;

// So a lane always has the same vector.
static_assert(vectorCount == lanesPerWarp);

constexpr int entriesPerThread = 8;

/// One thread block for each strip.
__global__ void __launch_bounds__(stripThreads)
    addVectors(const double* vectors, const __grid_constant__ UpdateOfEach each)
{
    // Lanes that read different parameters do so one after the other, so only one warp does.
    __shared__ double factors[2][vectorCount];
    if (threadIdx.x < vectorCount) {
        factors[0][threadIdx.x] = each.keep[threadIdx.x];
        factors[1][threadIdx.x] = each.factor[threadIdx.x];
    }
    const Index first = Index{blockIdx.x} * stripEntries;
    StripPart added = StripPart::from(vectors + first);
    __syncthreads();
    const double* keep = factors[0] + StripPart::firstVector();
    const double* factor = factors[1] + StripPart::firstVector();
    const bool keepsAny = keep[0] != 0.0 || keep[1] != 0.0 || keep[2] != 0.0 || keep[3] != 0.0;
    StripPart sums = keepsAny ? StripPart::from(each.sums.entries + first) : StripPart{};
#pragma unroll
    for (int own = 0; own < 8; ++own) {
        sums[own] = (keep[own % 4] == 0.0 ? 0.0 : keep[own % 4] * sums[own]) + factor[own % 4] * added[own];
    }
    sums.store(each.sums);
}

/// Likewise.
__global__ void __launch_bounds__(stripThreads) fillGaussian(VectorsView vectors, Index rows)
{
    StripPart part;
#pragma unroll
    for (int own = 0; own < 8; own += 2) {
        if (const Index entry = Index{blockIdx.x} * stripEntries + StripPart::placeOf(own / 4) + own % 4;
            entry < rows * vectorCount) {
            gaussianPair(entry / 2, &part[own]);
        }
    }
    part.store(vectors);
}

__global__ void dotVectors(const double* one, const double* other, Index entries, double* partials)
{
    __shared__ double ofThreads[threads];
    double sum = 0.0;
#pragma unroll 4
    for (Index entry = globalThreadIndex(); entry < entries; entry += Index{gridDim.x} * threads) {
        sum = fma(one[entry], other[entry], sum);
    }
    ofThreads[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x < vectorCount) {
        for (unsigned thread = threadIdx.x + vectorCount; thread < threads; thread += vectorCount) {
            sum += ofThreads[thread];
        }
        partials[blockIdx.x * vectorCount + threadIdx.x] = sum;
    }
}

/// `strip` is the first entry of the rows within their quarter, and `vectors` that of the quarter's first column.
template <typename Entry>
__device__ void addQuarter(const Entry* strip, const double* vectors, StripSums& sums)
{
    const int g = laneIndex() / 4;
#pragma unroll 2
    for (int col = laneIndex() % 4 * 4; col < quarterEdge; col += blockEdge) {
        Quad<Entry> a[4];
        Quad<double> b[4];
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            a[part] = *reinterpret_cast<const Quad<Entry>*>(strip + ((8 * part + g) * quarterEdge + col));
            b[part] = *reinterpret_cast<const Quad<double>*>(vectors + ((col + part) * vectorCount + 4 * g));
        }
#pragma unroll
        for (int at = 0; at < 4; at += 2) {
            sums.add({{a[0].values[at], a[1].values[at], a[0].values[at + 1], a[1].values[at + 1]},
                      {a[2].values[at], a[3].values[at], a[2].values[at + 1], a[3].values[at + 1]}},
                     b[at], b[at + 1]);
        }
    }
}

/// The warps of a strip take the quarters in turn.
template <typename Entry>
__global__ void __launch_bounds__(stripThreads)
    timesVectors(MatrixView matrix, const double* vectors, VectorUpdate update)
{
    const Index firstRow = Index{blockIdx.x} * stripRows;
    const PatchRow patches = matrix.patchRows[firstRow / patchEdge];
    const auto rowInPatch = static_cast<int>(firstRow % patchEdge);
    const int warp = warpIndex();
    StripSums sums;
    const auto step = static_cast<int>(stripWarps * gridDim.y);
    for (int half = warp + static_cast<int>(stripWarps * blockIdx.y); half < 2 * patches.count; half += step) {
        const PatchRecord patch = matrix.patches[patches.first + half / 2];
        const int col = half % 2 * quarterEdge;
        if (const Entry* strip = entryAt<Entry>(matrix.entries, patch.quarters, rowInPatch, col)) {
            addQuarter(strip, vectors + (Index{patch.col} * patchEdge + col) * vectorCount, sums);
        }
    }
    sums.finish(update);
}

/// As many runs of rows as the parameters of a launch hold, so that no list has to outlive it.
struct Runs {
    static constexpr int most = 224;

    int firstRows[most] = {};
    int starts[most + 1] = {}; ///< Among the rows that are written.
};

/// The runs along y.
__global__ void __launch_bounds__(threads)
    packRows(const double* vectors, const __grid_constant__ Runs runs, double* out)
{
    const Index start = runs.starts[blockIdx.y] * vectorCount;
    const Index entries = runs.starts[blockIdx.y + 1] * vectorCount - start;
    const double* from = vectors + runs.firstRows[blockIdx.y] * vectorCount;
    for (Index at = globalThreadIndex(); at < entries; at += Index{gridDim.x} * threads) {
        out[start + at] = from[at];
    }
}

} // namespace

void launchPackRows(const double* vectors, std::span<const Interval> runs, double* out, cudaStream_t stream)
{
    constexpr unsigned threadBlocksOfRun = 32;
    while (!runs.empty()) {
        Runs some;
        unsigned count = 0;
        for (; count < Runs::most && count < runs.size(); ++count) {
            some.firstRows[count] = static_cast<int>(runs[count].first);
            some.starts[count + 1] = some.starts[count] + static_cast<int>(runs[count].count);
        }
        packRows<<<dim3(threadBlocksOfRun, count), threads, 0, stream>>>(vectors, some, out);
        check(cudaGetLastError());
        out += some.starts[count] * vectorCount;
        runs = runs.subspan(count);
    }
}

void launchGaussian(const VectorsView& vectors, Index rows, cudaStream_t stream)
{
    fillGaussian<<<gridFor(rows, stripRows), stripThreads, 0, stream>>>(vectors, rows);
    check(cudaGetLastError());
}

void launchAddVectors(const double* vectors, Index rows, const UpdateOfEach& update, cudaStream_t stream)
{
    addVectors<<<gridFor(rows, stripRows), stripThreads, 0, stream>>>(vectors, update);
    check(cudaGetLastError());
}

void launchTimesVectors(const MatrixView& matrix, Precision precision, const double* vectors,
                        const VectorUpdate& update, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Entry>(Entry) {
        timesVectors<Entry>
            <<<stripGridFor(matrix.rows, matrix.cols), stripThreads, 0, stream>>>(matrix, vectors, update);
    });
    check(cudaGetLastError());
}

int launchDots(const double* one, const double* other, Index entries, double* partials, cudaStream_t stream)
{
    const auto rows = static_cast<int>(std::min<Index>(ceilDiv(entries, threads * entriesPerThread), mostPartialDots));
    dotVectors<<<rows, threads, 0, stream>>>(one, other, entries, partials);
    check(cudaGetLastError());
    return rows;
}

} // namespace spamm::cuda
