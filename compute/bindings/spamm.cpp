#include "spamm/spamm.h"

#include "compute/io/matrix_writer.h"
#include "compute/io/open_source.h"
#include "compute/studies/measurement.h"
#include "compute/matrix/dense_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace spamm::inline v1 {
namespace {

/// Callers cannot name the engine's own exceptions.
template <typename Work>
auto withStandardErrors(const Work& work)
{
    try {
        return work();
    } catch (const InputError& error) {
        throw std::invalid_argument(error.what());
    }
}

SourcePtr checkedSource(Index rows, Index cols, std::vector<double> values)
{
    if (rows < 1 || cols < 1 || std::ssize(values) / rows != cols || std::ssize(values) % rows != 0) {
        throw std::invalid_argument(fmt::format("{} values do not make a {}×{} matrix", values.size(), rows, cols));
    }
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        throw std::invalid_argument("the matrix has an entry that is not finite, or has overflowed its precision");
    }
    return std::make_shared<DenseSource>("the matrix", Grid<double>(rows, cols, std::move(values)));
}

std::vector<double> valuesOf(const MatrixSource& source)
{
    std::vector<double> values(source.rows() * source.cols());
    source.read({0, 0, source.rows(), source.cols()}, values.data(), source.cols());
    return values;
}

} // namespace

struct [[gnu::visibility("hidden")]] Matrix::State {
    OpenedSource opened;
};

Matrix::Matrix(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Matrix::Matrix(std::int64_t rows, std::int64_t cols, std::vector<double> values)
    : Matrix(std::make_shared<State>(State{{checkedSource(rows, cols, std::move(values)), {}}}))
{
}

Matrix Matrix::open(const std::string& source)
{
    return Matrix(std::make_shared<State>(State{withStandardErrors([&] { return openSource(source, {}, {}); })}));
}

std::int64_t Matrix::rows() const
{
    return m_state->opened.source->rows();
}

std::int64_t Matrix::cols() const
{
    return m_state->opened.source->cols();
}

std::vector<double> Matrix::values() const
{
    return valuesOf(*m_state->opened.source);
}

const std::vector<std::string>& Matrix::notes() const
{
    return m_state->opened.notes;
}

void Matrix::save(const std::string& path) const
{
    withStandardErrors([&] { writeMatrix(path, *m_state->opened.source, {}); });
}

struct [[gnu::visibility("hidden")]] Product::State {
    std::shared_ptr<const Analysis> analysis;

    double thresholdFor(const Cut& cut) const
    {
        return withStandardErrors([&] { return analysis->thresholdFor(cut, {}); });
    }
};

Product::Product(const Matrix& a, const Matrix& b, const ProductSettings& settings)
    : m_state(withStandardErrors([&] {
          const Problem problem{a.m_state->opened.source, b.m_state->opened.source, tileSizeOf(settings.tile),
                                parsePrecision(settings.precision)};
          const DevicePtr chosen = makeDevice(parseBackendChoice(settings.backend));
          return std::make_shared<State>(State{std::make_shared<Analysis>(chosen, problem, Progress())});
      }))
{
}

std::string Product::backend() const
{
    return std::string(nameOf(m_state->analysis->device().kind()));
}

double Product::thresholdForRatio(double ratio) const
{
    return m_state->thresholdFor(Cut::ratio(ratio));
}

double Product::thresholdForMaxError(double maxError) const
{
    return m_state->thresholdFor(Cut::maxError(maxError));
}

Estimate Product::estimate(double threshold) const
{
    const Analysis& analysis = *m_state->analysis;
    const CutSummary cut = withStandardErrors([&] { return analysis.evaluate(Cut::threshold(threshold), {}).summary; });
    return {cut.validProducts, analysis.products().total(), cut.errorBound};
}

Matrix Product::multiply(double threshold) const
{
    return withStandardErrors([&] {
        validate(Cut::threshold(threshold));
        const Analysis& analysis = *m_state->analysis;
        const std::unique_ptr<Multiplier> multiplier = analysis.device().load(analysis.problem(), analysis.maps(), {});
        multiplier->multiply(threshold, {}, {});
        const Shape shape = analysis.problem().shape();
        std::vector<double> values(shape.m * shape.n);
        multiplier->readResult({0, 0, shape.m, shape.n}, values.data(), shape.n);
        return Matrix(shape.m, shape.n, std::move(values));
    });
}

MeasuredProduct Product::measure(double threshold) const
{
    return withStandardErrors([&] {
        validate(Cut::threshold(threshold));
        Measurement measurement(m_state->analysis, {});
        const MeasuredError error = measurement.multiply(threshold, {});
        const SourcePtr result = measurement.result();
        return MeasuredProduct{{result->rows(), result->cols(), valuesOf(*result)}, error.frobenius, error.relative};
    });
}

} // namespace spamm::inline v1
