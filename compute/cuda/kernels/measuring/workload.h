#pragma once

#include "compute/core/norm.h"

#include <cuda_runtime_api.h>

#include <cstdint>

namespace spamm::cuda {

/// A norm map in compressed rows.
struct MapView {
    Index rows = 0;
    const Index* starts = nullptr;
    const std::int32_t* cols = nullptr;
    const double* norms = nullptr;
};

/// What one threshold gives for one piece of a tile row of C.
struct RowTally {
    Index valid = 0;
    SquareSum bounds;
    int workloadCells = 0;
    int boundCells = 0;
};

/// Room for the cells of a map of C. Both arrays are null if it is not wanted.
template <typename T>
struct CellsView {
    std::int32_t* cols = nullptr;
    T* values = nullptr;
    std::int32_t* colsOnHost = nullptr; ///< Gets a copy of each finished row.
    T* valuesOnHost = nullptr;
};

struct WorkloadView {
    static constexpr Index rowAlignment = 4; ///< Of the first cells.
    static constexpr int windowCols = 512;   ///< That a warp sums at a time.

    int pieces = 1;    ///< Of each row, so that even few rows keep the GPU busy.
    int pieceCols = 0; ///< A multiple of 32.
    RowTally* tallies = nullptr;
    const Index* firstCells = nullptr; ///< Where each piece's cells start. They need not follow one another.
    CellsView<std::int32_t> workload;
    CellsView<double> bounds;
};

void launchWorkload(const MapView& a, const MapView& b, double threshold, const WorkloadView& results,
                    cudaStream_t stream);

} // namespace spamm::cuda
