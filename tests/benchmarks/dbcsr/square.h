#pragma once

#include "compute/core/grid.h"
#include "compute/mpi/ranks.h"
#include "compute/sources/matrix_source.h"

#include <memory>
#include <optional>

namespace spamm::benchmarks {

/// A matrix in one library's own form, with what was last computed of it: its square, or a projector.
class Square {
public:
    virtual ~Square() = default;

    /// Frees the last result, then forms a new one with all that takes: norms, scheduling and allocations.
    virtual void compute(double tolerance) = 0;

    /// The last result times the vectors.
    virtual Grid<double> times(const Grid<double>& vectors) const = 0;
};

/// Starts MPI and DBCSR on all ranks, and ends them.
class DbcsrLibrary {
public:
    DbcsrLibrary();
    ~DbcsrLibrary();
    DbcsrLibrary(const DbcsrLibrary&) = delete;
    DbcsrLibrary& operator=(const DbcsrLibrary&) = delete;

    static mpi::RanksPtr allRanks();
};

/// What SP2 needs to know. DBCSR gets the bounds of the spectrum for free.
struct Purification {
    Index occupied = 0;
    double lowerBound = 0.0;
    double upperBound = 0.0;
};

/// The tolerance is DBCSR's filter. A symmetric one holds and forms a triangle only.
std::unique_ptr<Square> makeDbcsrSquare(const MatrixSource& source, Index block, bool symmetric,
                                        const std::optional<Purification>& purification);

} // namespace spamm::benchmarks
