#pragma once

#include "compute/core/grid.h"
#include "compute/matrix/matrix_source.h"

#include <memory>

namespace spamm::benchmarks {

/// A matrix in one library's own form, with its last square.
class Square {
public:
    virtual ~Square() = default;

    /// Frees the last square, then forms a new one with all that takes: norms, scheduling and allocations.
    virtual void compute(double tolerance) = 0;

    /// The last square times the vectors.
    virtual Grid<double> times(const Grid<double>& vectors) const = 0;
};

/// Starts MPI and DBCSR on this one process, and ends them.
class DbcsrLibrary {
public:
    DbcsrLibrary();
    ~DbcsrLibrary();
    DbcsrLibrary(const DbcsrLibrary&) = delete;
    DbcsrLibrary& operator=(const DbcsrLibrary&) = delete;
};

/// The tolerance is DBCSR's filter. A symmetric one holds and forms a triangle only.
std::unique_ptr<Square> makeDbcsrSquare(const MatrixSource& source, Index block, bool symmetric);

} // namespace spamm::benchmarks
