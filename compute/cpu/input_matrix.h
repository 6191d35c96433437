#pragma once

#include "compute/core/precision.h"
#include "compute/core/progress.h"
#include "compute/cpu/host_matrix.h"

#include <cstddef>
#include <cstdint>
#include <variant>

namespace spamm::cpu {

/// A rounded A or B. Entries of fp16 and bf16 take 16 bits, and are widened to Real as they are used.
template <typename Real>
class InputMatrix {
public:
    InputMatrix(Index rows, Index cols, Precision precision);

    static Index bytesFor(Index rows, Index cols, Precision precision);

    Index rows() const;
    Index cols() const;

    /// Stores entries that are already rounded, from this place on.
    void store(const View<double>& rounded, Index row, Index col);

    /// The whole array, or null if it holds 16 bits an entry.
    const HostMatrix<Real>* wide() const { return std::get_if<HostMatrix<Real>>(&m_entries); }

    /// As HostMatrix::view. Entries of 16 bits are widened into `scratch`, which must be as large as the block.
    View<Real> view(const Block& block, HostMatrix<Real>& scratch) const;

    /// A copy of a matrix that holds 16 bits an entry.
    HostMatrix<Real> widened(const Progress& progress) const;

    /// Where the block lies in memory.
    View<std::byte> bytes(const Block& block) const;

private:
    using Halves = HostMatrix<std::uint16_t>;
    using Entries = std::variant<HostMatrix<Real>, Halves>;

    void widen(const View<std::uint16_t>& halves, Real* out, Index stride) const;

    Precision m_precision;
    Entries m_entries;
};

} // namespace spamm::cpu
