#pragma once

#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/cuda/kernels/norms.h"
#include "compute/cuda/kernels/transfer/entries.h"
#include "compute/cuda/product/kernel_choice.h"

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

    /// Makes room, and queues nothing.
    void prepare(const ArrayProduct& product, bool mayBorrow);

    /// These two queue their work on the arrays' stream.
    void queueLoading() const;
    void queueFetchingStatistics() const;

    /// Once they have been fetched.
    FlushedEntries takeStatistics();
    double largestProduct() const { return m_found.data()->largestProduct; }

    /// That the new entries are as fit for the split product as the last ones were.
    Premise premise() const;
    bool confirms(const Premise& premise) const;

private:
    struct Statistics {
        EntryStatistics ofA;
        EntryStatistics ofB;
        double largestProduct = 0.0; ///< Of two tile norms.
    };

    NormJob queueEntries(const GpuArray& array, const PatchMatrix& matrix, EntryStatistics* statistics) const;

    ArrayProduct m_product;
    PatchMatrix m_a;
    PatchMatrix m_b;
    DeviceArray<Statistics> m_statistics{1};
    PinnedArray<Statistics> m_found{1};
};

} // namespace spamm::cuda
