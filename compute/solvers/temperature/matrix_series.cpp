#include "compute/solvers/temperature/matrix_series.h"

#include <numeric>

namespace spamm {

MatrixSeries::MatrixSeries(Stepper& stepper, DeviceResult y, Index degree, Index stride, double weight)
    : m_stepper(stepper),
      m_stride(stride),
      m_weight(weight),
      m_first{nullptr, std::make_shared<const DeviceResult>(std::move(y))},
      m_traces{static_cast<double>(stepper.size())}
{
    extend(m_first, std::min(stride, degree));
    m_strides = {nullptr, m_first.back()};
    extend(m_strides, degree / stride);
    for (Index order = 1; order <= degree; ++order) {
        const Index j = order / stride;
        const Index i = order % stride;
        if (i == 0 || j == 0) {
            m_traces.push_back((j == 0 ? m_first[i] : m_strides[j])->figures.trace);
        } else {
            m_traces.push_back(2 * stepper.innerProduct(*m_strides[j]->matrix, *m_first[i]->matrix) -
                               m_traces[order - 2 * i]);
        }
    }
}

double MatrixSeries::traceOf(std::span<const double> series) const
{
    return std::transform_reduce(series.begin(), series.end(), m_traces.begin(), 0.0);
}

DeviceResult MatrixSeries::sumOf(std::vector<double> series) const
{
    // T_(js+i) = 2·T_js·T_i − T_(js−i).
    for (Index order = std::ssize(series) - 1; order > m_stride; --order) {
        if (const Index i = order % m_stride; i > 0) {
            series[order - 2 * i] -= series[order];
            series[order] *= 2;
        }
    }
    const auto coefficientsOf = [&](Index j) {
        return std::span<const double>(series).subspan(j * m_stride,
                                                       std::min(m_stride, std::ssize(series) - j * m_stride));
    };
    DeviceResult sum = combination(coefficientsOf(0));
    DeviceResult spare;
    for (Index j = 1; j * m_stride < std::ssize(series); ++j) {
        m_stepper.report("Summing the Fermi function");
        const DeviceResult factor = combination(coefficientsOf(j));
        m_stepper.take({.kind = StepKind::Series,
                        .left = m_strides[j]->matrix.get(),
                        .right = factor.matrix.get(),
                        .weight = m_weight,
                        .isSymmetric = true,
                        .addend = {sum.matrix.get()}},
                       spare);
        std::swap(sum, spare);
    }
    return sum;
}

void MatrixSeries::extend(std::vector<std::shared_ptr<const DeviceResult>>& terms, Index last) const
{
    for (Index order = 2; order <= last; ++order) {
        m_stepper.report("Expanding the Fermi function");
        const bool isEven = order % 2 == 0;
        DeviceResult next;
        m_stepper.take({.kind = StepKind::Chebyshev,
                        .left = terms[order / 2]->matrix.get(),
                        .right = terms[order - order / 2]->matrix.get(),
                        .weight = m_weight,
                        .isSymmetric = true,
                        .factor = 2.0,
                        .addend = {isEven ? nullptr : terms[1]->matrix.get(), -1.0},
                        .identity = isEven ? -1.0 : 0.0},
                       next);
        terms.push_back(std::make_shared<const DeviceResult>(std::move(next)));
    }
}

DeviceResult MatrixSeries::combination(std::span<const double> coefficients) const
{
    // The sums are many, and each drops and rounds.
    const double weight = m_weight / 4;
    DeviceResult sum;
    DeviceResult spare;
    m_stepper.combine({.first = {m_first[1]->matrix.get(), coefficients.size() > 1 ? coefficients[1] : 0.0},
                       .identity = coefficients.front(),
                       .isSymmetric = true},
                      weight, sum);
    for (std::size_t i = 2; i < coefficients.size(); ++i) {
        m_stepper.combine(
            {.first = {sum.matrix.get()}, .second = {m_first[i]->matrix.get(), coefficients[i]}, .isSymmetric = true},
            weight, spare);
        std::swap(sum, spare);
    }
    return sum;
}

} // namespace spamm
