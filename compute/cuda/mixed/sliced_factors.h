#pragma once

#include "compute/cuda/kernels/mixed/slices.h"
#include "compute/cuda/mixed/mixed_matrix.h"

#include <array>

namespace spamm::cuda::mixed {

/// Copies of the factors of a nearly dense product, from which Hopper's tensor cores give each job a head start.
class SlicedFactors {
public:
    /// None where they would save no time, or would take the memory that the result needs. The jobs have been listed
    /// on this stream.
    static std::optional<SlicedFactors> ifWorthIt(const MixedMatrix& left, const MixedMatrix& right,
                                                  const SliceProduct& product, Index jobs, Index bytesOfResult,
                                                  const Stream& stream);

    /// The most jobs that have their head start at one time.
    Index jobsAtOnce() const { return m_jobsAtOnce; }

    /// Returns the formula for the rest of these jobs.
    const Formula& launchHeadStart(const Interval& jobs, const Stream& stream);

private:
    struct Counts {
        unsigned long long saved = 0;
        int ofLeft = 0;
        int ofRight = 0;
        int ticket = 0;
    };

    SlicedFactors(const MixedMatrix& left, const MixedMatrix& right, const SliceProduct& product, Index jobs,
                  const Stream& stream);

    bool isOneFactor() const { return m_product.left.patches == m_product.right.patches; }
    void fill(const Counts& counts, const Stream& stream);

    SliceProduct m_product;
    unsigned m_multiprocessors;
    Index m_jobsAtOnce;
    DeviceArray<Counts> m_counts{1};
    std::array<DeviceArray<SlicedPatch>, 2> m_patches;
    DeviceArray<std::byte> m_entries;
    DeviceArray<float4> m_sums;
    DeviceArray<unsigned> m_taken;
    DeviceArray<HeadStart::Counts> m_countsOfJobs;
    DeviceArray<SliceSteps> m_steps;
};

} // namespace spamm::cuda::mixed
