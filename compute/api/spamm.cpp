#include "compute/api/callers_state.h"
#include "compute/api/calls.h"
#include "compute/api/placement.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/lab/run.h"
#include "compute/sources/dense_source.h"
#include "compute/sources/host_arrays.h"

// After the engine's headers, which have a Product of their own.
#include "spamm/spamm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace spamm::inline v1 {
namespace {

/// All work for a caller passes through here. Callers cannot name the engine's own exceptions.
template <typename Work>
auto forCaller(const Work& work)
{
    const api::CallersStateKept kept;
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
        throw std::invalid_argument("the matrix has an entry that is not finite");
    }
    return std::make_shared<DenseSource>("the matrix", Grid<double>(rows, cols, std::move(values)));
}

} // namespace

struct [[gnu::visibility("hidden")]] Matrix::State {
    OpenedSource opened;
};

struct MatrixAccess {
    static Matrix matrixOf(SourcePtr source)
    {
        return Matrix(std::make_shared<Matrix::State>(Matrix::State{{std::move(source), {}}}));
    }

    static const OpenedSource& opened(const Matrix& matrix) { return matrix.m_state->opened; }
    static const SourcePtr& sourceOf(const Matrix& matrix) { return opened(matrix).source; }

    template <typename Call>
    static Result resultOf(const Call& call)
    {
        api::Answer answer = forCaller(call);
        return {matrixOf(std::move(answer.matrix)), std::move(answer.json), std::move(answer.warnings)};
    }
};

Matrix::Matrix(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Matrix::Matrix(std::int64_t rows, std::int64_t cols, std::vector<double> values)
    : Matrix(
          std::make_shared<State>(State{{forCaller([&] { return checkedSource(rows, cols, std::move(values)); }), {}}}))
{
}

Matrix Matrix::fromCsr(std::int64_t rows, std::int64_t cols, const Csr& entries)
{
    const api::CsrView arrays{rows, cols, entries.rowStarts, entries.columns, entries.values};
    return MatrixAccess::matrixOf(forCaller([&] { return api::copyCsr("the matrix", arrays, {}); }));
}

Matrix Matrix::open(const std::string& source)
{
    return Matrix(std::make_shared<State>(State{forCaller([&] { return openSource(source, {}, {}); })}));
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
    std::vector<double> entries(rows() * cols());
    forCaller([&] { m_state->opened.source->read({0, 0, rows(), cols()}, entries.data(), cols()); });
    return entries;
}

Csr Matrix::csr() const
{
    const SparseGrid<double> entries = forCaller([&] { return api::nonzerosOf(*m_state->opened.source, {}); });
    return {{entries.starts().begin(), entries.starts().end()},
            {entries.columns().begin(), entries.columns().end()},
            {entries.values().begin(), entries.values().end()}};
}

const std::vector<std::string>& Matrix::notes() const
{
    return m_state->opened.notes;
}

void Matrix::save(const std::string& path) const
{
    forCaller([&] { writeMatrix(path, *m_state->opened.source, {}); });
}

struct [[gnu::visibility("hidden")]] Product::State {
    ProblemSettings settings;
    std::shared_ptr<const Prepared> prepared;

    Record run(const std::string& study, const Cut& cut, Measure measure = Measure::None) const
    {
        const Request request{study, settings, cut, {.measure = measure}, {}, {.result = true}};
        return forCaller([&] {
            // Each call loads the matrices into a copy, so that threads do not meet and no device memory stays taken.
            Prepared own = *prepared;
            return spamm::run(request, own, {});
        });
    }
};

Product::Product(const Matrix& a, const Matrix& b, const ProductSettings& settings)
    : m_state(forCaller([&] {
          ProblemSettings problem;
          problem.tile = tileSizeOf(settings.tile);
          problem.precision = parsePrecision(settings.precision);
          const api::Placement placement = api::placementOf(settings.backend, settings.gpu);
          problem.backend = placement.backend;
          Preparation preparation([&](BackendChoice) { return placement.device(); });
          const Operands operands{MatrixAccess::opened(a), MatrixAccess::opened(b)};
          return std::make_shared<State>(State{problem, preparation.prepare(problem, operands, Reach::NormMaps, {})});
      }))
{
}

std::string Product::backend() const
{
    return std::string(nameOf(m_state->prepared->analysis()->device().kind()));
}

double Product::thresholdForRatio(double ratio) const
{
    return m_state->run("analyze", Cut::ratio(ratio)).cut.summary.threshold;
}

double Product::thresholdForMaxError(double maxError) const
{
    return m_state->run("analyze", Cut::maxError(maxError)).cut.summary.threshold;
}

Estimate Product::estimate(double threshold) const
{
    const CutSummary cut = m_state->run("analyze", Cut::threshold(threshold)).cut.summary;
    return {cut.validProducts, m_state->prepared->analysis()->products().total(), cut.errorBound};
}

Matrix Product::multiply(double threshold) const
{
    return MatrixAccess::matrixOf(m_state->run("multiply", Cut::threshold(threshold)).result);
}

MeasuredProduct Product::measure(double threshold) const
{
    Record record = m_state->run("multiply", Cut::threshold(threshold), Measure::Exact);
    const MeasuredError error = record.found<ProductOutcome>().error.value_or(MeasuredError{});
    return {MatrixAccess::matrixOf(record.result), error.frobenius, error.relative};
}

double Result::figure(const std::string& key) const
{
    return forCaller([&] { return api::figureIn(json, key); });
}

Result analyze(const Matrix& a, const Matrix& b, const Options& options)
{
    return MatrixAccess::resultOf(
        [&] { return api::analyze(MatrixAccess::sourceOf(a), MatrixAccess::sourceOf(b), options, {}); });
}

Result multiply(const Matrix& a, const Matrix& b, const Options& options)
{
    return MatrixAccess::resultOf(
        [&] { return api::multiply(MatrixAccess::sourceOf(a), MatrixAccess::sourceOf(b), options, {}); });
}

Result inverseRoot(const Matrix& overlap, const Options& options)
{
    return MatrixAccess::resultOf([&] { return api::inverseRoot(MatrixAccess::sourceOf(overlap), options, {}); });
}

Result density(const Matrix& fock, const std::optional<Matrix>& overlap, std::int64_t occupied, const Options& options)
{
    const SourcePtr metric = overlap ? MatrixAccess::sourceOf(*overlap) : nullptr;
    return MatrixAccess::resultOf(
        [&] { return api::density(MatrixAccess::sourceOf(fock), metric, occupied, options, {}); });
}

} // namespace spamm::inline v1
