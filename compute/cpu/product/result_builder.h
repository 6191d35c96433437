#pragma once

#include "compute/cpu/kernels.h"
#include "compute/cpu/tile_matrix.h"

#include <atomic>

namespace spamm::cpu {

/// The memory of a result, for the next one. The result is empty afterwards.
HostBuffer takeStorage(DeviceResult& result);

/// Which tiles of a result are handed in.
enum class Given {
    All,
    UpperTriangle ///< Every one that the pattern has there. Each is also stored transposed, so the result is symmetric.
};

/// Turns sums into the tiles of a product, and keeps those that reach the drop tolerance.
template <typename Real>
class ResultBuilder {
public:
    /// `pattern` has a cell for each tile that may be kept, and `storage` is replaced unless it has room for them all.
    ResultBuilder(const MatrixLayout& layout, SparseGrid<double> pattern, HostBuffer storage,
                  const Finish<Real>& finish, double drop, Given given = Given::All);

    /// Takes the tiles of the pattern within a block, and leaves their sums changed. sumOf(i, j) is null for a tile
    /// without any product. May be called from many threads at once, but for each tile only once.
    void store(const Block& tiles, const std::function<Real*(Index i, Index j)>& sumOf);

    /// The tiles that have not been stored are left out. Fills all figures but the time and the arithmetic.
    DeviceResult finish() &&;

private:
    void storeTile(Index cell, Index i, Index j, Real* sum);

    /// Null for a tile that is dropped.
    Real* placeFor(Index cell, double squares);

    MatrixLayout m_layout;
    Index m_edge;
    SparseGrid<double> m_squares; ///< Of each tile's entries.
    HostBuffer m_storage;
    std::vector<const std::byte*> m_tiles; ///< Null for those that are dropped.
    Finish<Real> m_finish;
    double m_drop;
    Given m_given;
    std::atomic<Index> m_kept = 0;
    const TypedKernels<Real>& m_kernels = kernels().of<Real>();
};

} // namespace spamm::cpu
