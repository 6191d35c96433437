#pragma once

#include "compute/cuda/gpu_arrays.h"
#include "compute/cuda/kernel_choice.h"
#include "compute/cuda/kernels/entries.h"
#include "compute/cuda/kernels/norms.h"

namespace spamm::cuda {

/// None unless the array holds these entries in rows that the copy engine can address.
std::optional<BorrowedEntries> borrowedAs(Precision precision, const GpuArray& array);

/// A caller's A and B as matrices: where they lie if that can be, and else as copies in memory that is kept from one
/// product to the next. Until takeStatistics(), they have the largest entry and the uneven tiles of the last product.
class ArrayOperands {
public:
    /// For the current GPU.
    explicit ArrayOperands(int gpu) : m_a({}, gpu), m_b({}, gpu) {}

    const PatchMatrix& a() const { return m_a; }
    const PatchMatrix& b() const { return m_product.b == m_product.a ? m_a : m_b; }
    Index bytes() const { return m_a.entries.bytes() + m_b.entries.bytes(); }

    /// Makes room, and queues nothing.
    void prepare(const ArrayProduct& product, bool mayBorrow);

    /// These two queue their work on the arrays' stream.
    void queueLoading() const;
    void queueFetchingStatistics() const;

    /// Once they have been fetched.
    FlushedEntries takeStatistics();

    /// That the new entries are as fit for the split product as the last ones were.
    Premise premise() const;
    bool confirms(const Premise& premise) const;

private:
    NormJob queueEntries(const GpuArray& array, const PatchMatrix& matrix, EntryStatistics* statistics) const;

    ArrayProduct m_product;
    PatchMatrix m_a;
    PatchMatrix m_b;
    DeviceArray<EntryStatistics> m_statistics{2};
    PinnedArray<EntryStatistics> m_found{2};
};

} // namespace spamm::cuda
