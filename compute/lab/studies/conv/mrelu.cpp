#include "compute/lab/studies/conv/mrelu.h"

#include "compute/cpu/cpu_device.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

class ActivatedSource final : public MatrixSource {
public:
    ActivatedSource(const SourcePtr& product, Precision precision, double bias, double unit)
        : MatrixSource(product->name(), product->rows(), product->cols()),
          m_product(product),
          m_isWide(isWide(precision)),
          m_bias(bias),
          m_unit(unit)
    {
    }

    void read(const Block& block, double* out, Index stride) const override
    {
        m_product->read(block, out, stride);
        for (Index row = 0; row < block.rows; ++row) {
            for (double& y : std::span(out + row * stride, block.cols)) {
                y = std::max(y, 0.0);
                y = (m_isWide ? y + m_bias : static_cast<float>(y) + static_cast<float>(m_bias)) / m_unit;
            }
        }
    }

private:
    SourcePtr m_product;
    bool m_isWide;
    double m_bias;
    double m_unit;
};

} // namespace

Mrelu::Mrelu(const Analysis& analysis, double bias, const Progress& progress)
    : m_problem(analysis.problem()), m_bias(bias), m_host(makeCpuDevice())
{
    const Problem unrounded{m_problem.a, m_problem.b, m_problem.tile, Precision::Fp64};
    const ProductOutcome exact =
        Measurement(std::make_shared<const Analysis>(analysis.sharedDevice(), unrounded, progress), progress)
            .multiply({.measure = Measure::None, .keepResult = true}, progress);
    std::frexp(std::max(exact.figures.norm, std::abs(bias)), &m_exponent);
    m_exact = activatedTiles(exact.result, Precision::Fp64, progress);
}

SourcePtr Mrelu::appliedTo(const SourcePtr& product) const
{
    return std::make_shared<const ActivatedSource>(product, m_problem.precision, m_bias, 1.0);
}

MeasuredError Mrelu::errorAfter(const SourcePtr& product, bool mapErrors, const Progress& progress) const
{
    const Shape shape = m_problem.shape();
    std::vector<RowCells<double>> tileErrors(mapErrors ? m_problem.tiles().m : 0);
    const std::unique_ptr<DeviceMatrix> output = activatedTiles(product, m_problem.precision, progress);
    MeasuredError error = errorOf(
        m_host->instruments().compare(*output, *m_exact, {0, 0, shape.m, shape.n}, tileErrors, progress), shape);
    requireFinite(error.frobenius, m_problem.precision);
    error.perTile = {std::move(tileErrors), m_problem.tiles().n};
    return scaled(std::move(error), m_exponent);
}

std::unique_ptr<DeviceMatrix> Mrelu::activatedTiles(const SourcePtr& product, Precision precision,
                                                    const Progress& progress) const
{
    const ActivatedSource source(product, precision, m_bias, std::ldexp(1.0, m_exponent));
    const NormMap map = m_host->normMap(source, m_problem.tile, Precision::Fp64, progress);
    return m_host->load(source, map, m_problem.tile, Precision::Fp64, progress);
}

double Mrelu::thresholdFor(Measurement& measurement, const ErrorAim& aim, const Progress& progress) const
{
    return thresholdForError(measurement, aim, progress, [&](double threshold, const Progress& own) {
        ProductOutcome outcome = measurement.multiply(
            {.threshold = threshold, .drop = aim.drop, .measure = Measure::None, .keepResult = true}, own);
        outcome.error = errorAfter(outcome.result, false, own);
        return outcome;
    });
}

} // namespace spamm
