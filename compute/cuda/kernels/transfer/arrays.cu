#include "compute/cuda/kernels/transfer/arrays.h"

#include "compute/cuda/kernels/patch_rows.cuh"

// A thread block takes a quarter, and each of its threads one entry of every fourth line.
namespace spamm::cuda {
namespace {

constexpr int threads = 256;
constexpr int linesAtOnce = threads / quarterEdge;
constexpr int entriesEach = quarterEdge / linesAtOnce;

/// Within a quarter.
struct Place {
    int row;
    int col;
};

__device__ Place ownPlace(int entry, bool byRows = true)
{
    const int line = entry * linesAtOnce + static_cast<int>(threadIdx.x) / quarterEdge;
    const int along = static_cast<int>(threadIdx.x) % quarterEdge;
    return byRows ? Place{line, along} : Place{along, line};
}

/// Null beyond the edges.
template <typename Element>
__device__ Element* elementAt(const GpuArray& array, QuarterPlace quarter, Place place)
{
    const Index row = Index{quarter.row} * quarterEdge + place.row;
    const Index col = Index{quarter.col} * quarterEdge + place.col;
    Element* element = static_cast<Element*>(array.first) + row * array.rowStride + col * array.colStride;
    return row < array.rows && col < array.cols ? element : nullptr;
}

__device__ QuarterPlace quarterNumbered(Index number, const GpuArray& array)
{
    const Index across = ceilDiv(array.cols, quarterEdge);
    return {static_cast<int>(number / across), static_cast<int>(number % across)};
}

/// Calls visit(place, value) for a thread's entries. Neighbouring threads go along the shorter stride.
template <typename Element, typename Visit>
__device__ void forOwnEntries(const GpuArray& array, QuarterPlace quarter, const Visit& visit)
{
    const bool byRows = llabs(array.colStride) <= llabs(array.rowStride);
    Element values[entriesEach];
#pragma unroll
    for (int entry = 0; entry < entriesEach; ++entry) {
        const Element* element = elementAt<Element>(array, quarter, ownPlace(entry, byRows));
        values[entry] = element ? *element : static_cast<Element>(0.0F);
    }
#pragma unroll
    for (int entry = 0; entry < entriesEach; ++entry) {
        visit(ownPlace(entry, byRows), static_cast<SumOf<Element>>(values[entry]));
    }
}

/// Turns a quarter that was read by columns into rows. The padding spreads a column over the banks of shared memory.
template <typename Entry>
struct Staged {
    Entry entries[quarterEdge][quarterEdge + (sizeof(Entry) == 2 ? 2 : 1)];

    __device__ void storeTo(Entry* quarter) const
    {
#pragma unroll
        for (int entry = 0; entry < entriesEach; ++entry) {
            const auto [row, col] = ownPlace(entry);
            quarter[row * quarterEdge + col] = entries[row][col];
        }
    }
};

template <typename Element>
__global__ void __launch_bounds__(threads)
    surveyQuarters(GpuArray array, Index firstQuarter, unsigned long long* first, std::uint8_t* isOccupied)
{
    const QuarterPlace quarter = quarterNumbered(firstQuarter + blockIdx.x, array);
    unsigned long long own = allFinite;
    bool hasEntry = false;
    forOwnEntries<Element>(array, quarter, [&](Place place, SumOf<Element> value) {
        hasEntry = hasEntry || value != 0;
        if (!isfinite(value)) {
            const NotFinite infinity = value > 0 ? NotFinite::Infinity : NotFinite::MinusInfinity;
            const Index row = Index{quarter.row} * quarterEdge + place.row;
            const Index col = Index{quarter.col} * quarterEdge + place.col;
            own = min(own, 4ULL * (row * array.cols + col) +
                               static_cast<unsigned>(isnan(value) ? NotFinite::Nan : infinity));
        }
    });
    if (own != allFinite) {
        atomicMin(first, own);
    }
    const int anyHasEntry = __syncthreads_or(hasEntry ? 1 : 0);
    if (threadIdx.x == 0) {
        isOccupied[firstQuarter + blockIdx.x] = anyHasEntry != 0 ? 1 : 0;
    }
}

template <typename Element>
__global__ void __launch_bounds__(threads) gather(GpuArray array, QuarterBatch batch)
{
    __shared__ Staged<double> staged;
    forOwnEntries<Element>(array, batch.places[blockIdx.x],
                           [&](Place place, SumOf<Element> value) { staged.entries[place.row][place.col] = value; });
    __syncthreads();
    staged.storeTo(batch.entries + Index{blockIdx.x} * quarterEntries);
}

/// For a whole warp.
__device__ void addTo(EntryStatistics& statistics, double largest, unsigned flushed)
{
    raiseTo(&statistics.largest, largest, __ldcg(&statistics.largest));
    flushed = warpSum(flushed);
    if (flushed != 0 && laneIndex() == 0) {
        atomicAdd(&statistics.flushed, flushed);
    }
}

/// For one thread of each of a patch's four quarters, which each write their own part of the record.
__device__ void recordQuarter(const MatrixView& matrix, int record, int patchesAcross, int quarter, int slot)
{
    PatchRecord& patch = matrix.patches[record];
    Quarters& slots = patch.quarters;
    int& upper = quarter == 0 ? slots.upperLeft : slots.upperRight;
    int& lower = quarter == 2 ? slots.lowerLeft : slots.lowerRight;
    (quarter < 2 ? upper : lower) = slot;
    if (quarter == 0) {
        patch.row = record / patchesAcross;
        patch.col = record % patchesAcross;
        if (record % patchesAcross == 0) {
            matrix.patchRows[record / patchesAcross] = {record, patchesAcross};
        }
    }
}

/// A thread block's number is its slot.
template <typename Element, typename Input>
__global__ void __launch_bounds__(threads)
    pack(GpuArray array, MatrixView matrix, bool storesZeros, EntryStatistics* statistics)
{
    using Real = SumOf<Element>;
    __shared__ Staged<Input> staged;
    const auto slot = static_cast<int>(blockIdx.x);
    const int record = slot / 4;
    const auto across = static_cast<int>(ceilDiv(array.cols, patchEdge));
    const QuarterPlace quarter{record / across * 2 + slot % 4 / 2, record % across * 2 + slot % 2};

    Real largest = 0;
    unsigned flushed = 0;
    bool hasEntries = storesZeros;
    forOwnEntries<Element>(array, quarter, [&](Place place, Real value) {
        const auto rounded = static_cast<Input>(value);
        const bool isZero = static_cast<SumOf<Input>>(rounded) == 0;
        staged.entries[place.row][place.col] = rounded;
        largest = isnan(value) ? Real{INFINITY} : fmax(largest, fabs(value));
        flushed += isZero && value != 0 ? 1 : 0;
        hasEntries = hasEntries || !isZero;
    });
    const bool isStored = __syncthreads_or(hasEntries ? 1 : 0) != 0;
    if (isStored) {
        staged.storeTo(entryAt<Input>(matrix.entries, slot, 0, 0));
    }
    if (threadIdx.x == 0) {
        recordQuarter(matrix, record, across, slot % 4, isStored ? slot : -1);
    }
    addTo(*statistics, largest, flushed);
}

template <typename Sum, typename Element>
__global__ void __launch_bounds__(threads) unpack(MatrixView matrix, GpuArray array)
{
    const QuarterPlace quarter = quarterNumbered(blockIdx.x, array);
    const int record = findPatch(matrix.patches, matrix.patchRows[quarter.row / 2], quarter.col / 2);
    const int slot = record < 0 ? -1 : matrix.patches[record].quarters.at(quarter.row % 2, quarter.col % 2);
    Sum values[entriesEach];
#pragma unroll
    for (int entry = 0; entry < entriesEach; ++entry) {
        const auto [row, col] = ownPlace(entry);
        values[entry] = slot < 0 ? Sum{0} : *entryAt<Sum>(matrix.entries, slot, row, col);
    }
#pragma unroll
    for (int entry = 0; entry < entriesEach; ++entry) {
        if (auto* element = elementAt<Element>(array, quarter, ownPlace(entry))) {
            *element = static_cast<Element>(values[entry]);
        }
    }
}

/// One warp for each row of patches.
template <typename Sum>
__global__ void sumDiagonals(MatrixView matrix, double* ofPatchRows)
{
    const auto row = static_cast<int>(blockIdx.x);
    const int record = findPatch(matrix.patches, matrix.patchRows[row], row);
    const Quarters quarters = record < 0 ? Quarters{} : matrix.patches[record].quarters;
    double sum = 0.0;
#pragma unroll
    for (int first = 0; first < patchEdge; first += lanesPerWarp) {
        const Sum* entry = entryAt<Sum>(matrix.entries, quarters, first + laneIndex(), first + laneIndex());
        sum += entry ? *entry : Sum{0};
    }
    sum = warpSum(sum);
    if (laneIndex() == 0) {
        ofPatchRows[row] = sum;
    }
}

/// A thread block takes a tile column of A, and the tile row of B that it meets.
__global__ void __launch_bounds__(threads)
    findLargestProduct(MatrixView a, MatrixView b, TileSize tile, double* largest)
{
    __shared__ double ofWarps[2][threads / lanesPerWarp];
    const int side = tilesPerPatchEdge(tile);
    const auto normAt = [&](const MatrixView& matrix, int row, int col) {
        const Index record = row / side * ceilDiv(matrix.cols, patchEdge) + col / side;
        return matrix.norms[(record * side + row % side) * side + col % side];
    };
    const auto inner = static_cast<int>(blockIdx.x);
    const Index rows = ceilDiv(a.rows, patchEdge) * side;
    const Index cols = ceilDiv(b.cols, patchEdge) * side;
    double ofA = 0.0;
    double ofB = 0.0;
    for (auto outer = static_cast<int>(threadIdx.x); outer < rows || outer < cols; outer += threads) {
        ofA = fmax(ofA, outer < rows ? normAt(a, outer, inner) : 0.0);
        ofB = fmax(ofB, outer < cols ? normAt(b, inner, outer) : 0.0);
    }
    ofA = warpMax(ofA);
    ofB = warpMax(ofB);
    if (laneIndex() == 0) {
        ofWarps[0][threadIdx.x / lanesPerWarp] = ofA;
        ofWarps[1][threadIdx.x / lanesPerWarp] = ofB;
    }
    __syncthreads();
    if (threadIdx.x < lanesPerWarp) {
        const int warp = laneIndex() % (threads / lanesPerWarp);
        raiseTo(largest, warpMax(ofWarps[0][warp]) * ofWarps[1][warp]);
    }
}

} // namespace

void launchSurvey(const GpuArray& array, const Interval& quarters, unsigned long long* first, std::uint8_t* isOccupied,
                  cudaStream_t stream)
{
    withInputType(array.type, [&]<typename Element>(Element) {
        surveyQuarters<Element>
            <<<gridFor(quarters.count, 1), threads, 0, stream>>>(array, quarters.first, first, isOccupied);
    });
    check(cudaGetLastError());
}

void launchGather(const GpuArray& array, const QuarterBatch& batch, cudaStream_t stream)
{
    withInputType(array.type, [&]<typename Element>(Element) {
        gather<Element><<<gridFor(batch.count, 1), threads, 0, stream>>>(array, batch);
    });
    check(cudaGetLastError());
}

void launchPack(const GpuArray& array, const MatrixView& matrix, TileSize tile, Precision precision,
                EntryStatistics* statistics, cudaStream_t stream)
{
    withInputType(array.type, [&]<typename Element>(Element) {
        withInputType(precision, [&]<typename Input>(Input) {
            pack<Element, Input>
                <<<gridFor(matrix.slots, 1), threads, 0, stream>>>(array, matrix, tile == TileSize::T128, statistics);
        });
    });
    check(cudaGetLastError());
}

void launchLargestProduct(const MatrixView& a, const MatrixView& b, TileSize tile, double* largest, cudaStream_t stream)
{
    findLargestProduct<<<gridFor(a.cols, static_cast<int>(tile)), threads, 0, stream>>>(a, b, tile, largest);
    check(cudaGetLastError());
}

void launchUnpack(const MatrixView& matrix, Precision precision, const GpuArray& array, cudaStream_t stream)
{
    const unsigned grid = gridFor(ceilDiv(array.rows, quarterEdge) * ceilDiv(array.cols, quarterEdge), 1);
    withResultType(precision, [&]<typename Sum>(Sum) {
        withResultType(array.type, [&]<typename Element>(Element) {
            unpack<Sum, Element><<<grid, threads, 0, stream>>>(matrix, array);
        });
    });
    check(cudaGetLastError());
}

void launchDiagonalSums(const MatrixView& matrix, Precision precision, double* ofPatchRows, cudaStream_t stream)
{
    withResultType(precision, [&]<typename Sum>(Sum) {
        sumDiagonals<Sum><<<gridFor(matrix.rows, patchEdge), lanesPerWarp, 0, stream>>>(matrix, ofPatchRows);
    });
    check(cudaGetLastError());
}

} // namespace spamm::cuda
