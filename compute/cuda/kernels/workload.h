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

/// What one threshold gives for one tile row of C.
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
};

struct WorkloadView {
    RowTally* tallies = nullptr;
    const Index* firstCells = nullptr; ///< Where each row's cells start. They need not follow one another.
    CellsView<std::int32_t> workload;
    CellsView<double> bounds;
};

void launchWorkload(const MapView& a, const MapView& b, double threshold, const WorkloadView& results,
                    cudaStream_t stream);

} // namespace spamm::cuda
