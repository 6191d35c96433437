#pragma once

#include "compute/matrix/measuring/error_aim.h"

namespace spamm {

/// The activation max(y, 0) + bias of one layer. It is applied on the host, which holds the exact product for that.
class Mrelu {
public:
    /// Computes the product in fp64. Throws MemoryError.
    Mrelu(const Analysis& analysis, double bias, const Progress& progress);

    /// To a computed product, in the precision of its sums.
    SourcePtr appliedTo(const SourcePtr& product) const;

    /// Of a computed product, once both it and the exact one are activated.
    MeasuredError errorAfter(const SourcePtr& product, bool mapErrors, const Progress& progress) const;

    /// As thresholdForError(), for that error.
    double thresholdFor(Measurement& measurement, const ErrorAim& aim, const Progress& progress) const;

private:
    std::unique_ptr<DeviceMatrix> activatedTiles(const SourcePtr& product, Precision precision,
                                                 const Progress& progress) const;

    Problem m_problem;
    double m_bias;
    DevicePtr m_host;
    int m_exponent = 0; ///< The tiles are in this power of two, so that the squares of their errors stay in range.
    std::unique_ptr<DeviceMatrix> m_exact;
};

} // namespace spamm
