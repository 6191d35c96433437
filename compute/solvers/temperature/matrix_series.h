#pragma once

#include "compute/solvers/stepper.h"

namespace spamm {

/// Chebyshev series of one degree in a symmetric Y whose eigenvalues lie in [−1, 1]. It keeps T_i(Y) for i up to a
/// stride s, and T_js(Y). Their inner products give the trace of every series, with no product.
class MatrixSeries {
public:
    MatrixSeries(Stepper& stepper, DeviceResult y, Index degree, Index stride, double weight);

    double traceOf(std::span<const double> series) const;

    /// Takes a product for each multiple of the stride (Paterson and Stockmeyer, 1973).
    DeviceResult sumOf(std::vector<double> series) const;

private:
    /// T_k from T_⌈k/2⌉ and T_⌊k/2⌋, for a list that starts with I and some T.
    void extend(std::vector<std::shared_ptr<const DeviceResult>>& terms, Index last) const;

    /// Σ coefficients[i]·T_i.
    DeviceResult combination(std::span<const double> coefficients) const;

    Stepper& m_stepper;
    Index m_stride;
    double m_weight;
    std::vector<std::shared_ptr<const DeviceResult>> m_first;   ///< T_i. That for I is null.
    std::vector<std::shared_ptr<const DeviceResult>> m_strides; ///< T_js, likewise.
    std::vector<double> m_traces;                               ///< Of every T_k.
};

} // namespace spamm
