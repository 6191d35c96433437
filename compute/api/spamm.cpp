#include "compute/api/callers_state.h"
#include "compute/api/held_solver.h"
#include "compute/api/mpi/entry.h"
#include "compute/io/open_source.h"
#include "compute/io/writers/matrix_writer.h"
#include "compute/matrix/multiply.h"
#include "compute/matrix/sums.h"
#include "compute/sources/dense_source.h"
#include "compute/sources/host_arrays.h"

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
    } catch (const ScatteredInput& error) {
        throw MemoryError(error.what());
    } catch (const InputError& error) {
        throw std::invalid_argument(error.what());
    }
}

void requireCount(Index rows, Index cols, Index values)
{
    if (rows < 1 || cols < 1 || values / rows != cols || values % rows != 0) {
        throw std::invalid_argument(fmt::format("{} values do not make a {}×{} matrix", values, rows, cols));
    }
}

SourcePtr checkedSource(Index rows, Index cols, std::vector<double> values)
{
    requireCount(rows, cols, std::ssize(values));
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        throw std::invalid_argument("the matrix has an entry that is not finite");
    }
    return std::make_shared<DenseSource>("the matrix", Grid<double>(rows, cols, std::move(values)));
}

} // namespace

struct [[gnu::visibility("hidden")]] Matrix::State {
    engine::Matrix matrix;
    std::vector<std::string> notes = {};
};

struct [[gnu::visibility("hidden")]] Density::State {
    api::DensityWithMore found;
};

struct [[gnu::visibility("hidden")]] Solver::State {
    api::HeldSolverPtr held;
};

struct MatrixAccess {
    static const engine::Matrix& of(const Matrix& matrix) { return matrix.m_state->matrix; }

    static std::optional<engine::Matrix> of(const std::optional<Matrix>& matrix)
    {
        return matrix ? std::optional(of(*matrix)) : std::nullopt;
    }

    static Matrix holding(engine::Matrix matrix)
    {
        return Matrix(std::make_shared<Matrix::State>(Matrix::State{std::move(matrix)}));
    }

    template <typename Call>
    static Result resultOf(const Call& call)
    {
        return forCaller([&]() -> Result {
            const engine::Answer answer = call();
            return {holding(answer.matrix), jsonOf(answer.report), answer.report.warnings};
        });
    }

    /// `find` returns an api::DensityWithMore.
    template <typename Find>
    static Density densityOf(const Find& find)
    {
        const auto state = std::make_shared<const Density::State>(forCaller(find));
        return {resultOf([&] { return state->found.answer; }), state};
    }

    static Solver solverOf(api::HeldSolverPtr held)
    {
        return Solver(std::make_shared<const Solver::State>(std::move(held)));
    }

    static Filling of(const Occupation& occupation)
    {
        return api::fillingOf(occupation.occupied, occupation.chemicalPotential, occupation.temperature);
    }
};

using Access = MatrixAccess;

Matrix::Matrix(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Matrix::Matrix(std::int64_t rows, std::int64_t cols, std::vector<double> values)
    : Matrix(Access::holding(engine::Matrix(forCaller([&] { return checkedSource(rows, cols, std::move(values)); }))))
{
}

Matrix Matrix::fromCsr(std::int64_t rows, std::int64_t cols, const Csr& entries)
{
    const CsrArrays arrays{rows, cols, entries.rowStarts, entries.columns, entries.values};
    return Access::holding(engine::Matrix(forCaller([&] { return copyCsr("the matrix", arrays, {}); })));
}

Matrix Matrix::fromComplex(std::int64_t rows, std::int64_t cols, std::vector<std::complex<double>> values)
{
    requireCount(rows, cols, std::ssize(values));
    const auto owner = std::make_shared<const std::vector<std::complex<double>>>(std::move(values));
    const DenseView<const double> array{reinterpret_cast<const double*>(owner->data()), rows, cols, 2 * cols, 2};
    return Access::holding(
        engine::Matrix(forCaller([&] { return borrowComplexDense("the matrix", array, owner, {}); })));
}

Matrix Matrix::fromComplexCsr(std::int64_t rows, std::int64_t cols, const ComplexCsr& entries)
{
    const std::span pairs(reinterpret_cast<const double*>(entries.values.data()), 2 * entries.values.size());
    const CsrArrays arrays{rows, cols, entries.rowStarts, entries.columns, pairs};
    return Access::holding(engine::Matrix(forCaller([&] { return copyComplexCsr("the matrix", arrays, {}); })));
}

bool Matrix::isComplex() const
{
    return m_state->matrix.isComplex();
}

Matrix Matrix::open(const std::string& source)
{
    const OpenedSource opened = forCaller([&] { return openSource(source, {}, {}); });
    return Matrix(std::make_shared<State>(State{engine::Matrix(opened.source), opened.notes}));
}

Matrix Matrix::resident(const Options& options) const
{
    return Access::holding(forCaller([&] { return api::keep(m_state->matrix, options, {}); }));
}

bool Matrix::isResident() const
{
    return m_state->matrix.isKept();
}

double Matrix::norm() const
{
    return forCaller([&] { return engine::normOf(m_state->matrix, {}); });
}

double Matrix::trace() const
{
    return forCaller([&] { return engine::traceOf(m_state->matrix, {}); });
}

std::int64_t Matrix::rows() const
{
    return m_state->matrix.rows();
}

std::int64_t Matrix::cols() const
{
    return m_state->matrix.cols();
}

std::vector<double> Matrix::values() const
{
    std::vector<double> entries(rows() * cols());
    forCaller([&] {
        fillDense<double>(*m_state->matrix.inOrder(nullptr, {}).entries(), {entries.data(), rows(), cols(), cols(), 1},
                          {});
    });
    return entries;
}

Csr Matrix::csr() const
{
    const SparseGrid<double> entries = forCaller([&] { return m_state->matrix.nonzeros({}); });
    return {{entries.starts().begin(), entries.starts().end()},
            {entries.columns().begin(), entries.columns().end()},
            {entries.values().begin(), entries.values().end()}};
}

std::vector<std::complex<double>> Matrix::complexValues() const
{
    std::vector<std::complex<double>> entries(rows() * cols());
    forCaller([&] {
        fillDense<double>(*m_state->matrix.pairs({}).entries(),
                          {reinterpret_cast<double*>(entries.data()), rows(), 2 * cols(), 2 * cols(), 1}, {});
    });
    return entries;
}

ComplexCsr Matrix::complexCsr() const
{
    return forCaller([&] {
        const SparseGrid<double> pairs = m_state->matrix.pairs({}).nonzeros({});
        const SparseGrid<double> places = placesOfPairs(pairs);
        ComplexCsr entries{{places.starts().begin(), places.starts().end()},
                           {places.columns().begin(), places.columns().end()},
                           std::vector<std::complex<double>>(places.count())};
        std::ranges::copy(pairs.values(), reinterpret_cast<double*>(entries.values.data()));
        return entries;
    });
}

const std::vector<std::string>& Matrix::notes() const
{
    return m_state->notes;
}

void Matrix::save(const std::string& path) const
{
    forCaller([&] { writeMatrix(path, *m_state->matrix.inOrder(nullptr, {}).entries(), {}); });
}

struct [[gnu::visibility("hidden")]] Product::State {
    PreparedProduct prepared;

    CutSummary summaryOf(const Cut& cut) const
    {
        return forCaller([&] { return prepared.evaluate(cut, CutMaps::None, {}).summary; });
    }

    MeasuredProduct multiply(double threshold, Measure measure) const
    {
        return forCaller([&]() -> MeasuredProduct {
            // Each call loads the matrices into a copy, so that threads do not meet and no device memory stays taken.
            const ProductOutcome outcome = PreparedProduct(prepared).measurement({}).multiply(
                {.threshold = threshold, .measure = measure, .keepResult = true}, {});
            const MeasuredError error = outcome.error.value_or(MeasuredError{});
            return {Access::holding(engine::Matrix(outcome.result).onHost({})), error.frobenius, error.relative};
        });
    }
};

Product::Product(const Matrix& a, const Matrix& b, const ProductSettings& settings)
    : m_state(forCaller([&] {
          const Options options{
              .tile = settings.tile, .precision = settings.precision, .backend = settings.backend, .gpu = settings.gpu};
          const engine::Settings placement = api::placementFrom(options, &Access::of(a));
          return std::make_shared<State>(State{engine::prepare(Access::of(a), Access::of(b), placement, {})});
      }))
{
}

std::string Product::backend() const
{
    return std::string(nameOf(m_state->prepared.analysis()->device().kind()));
}

double Product::thresholdForRatio(double ratio) const
{
    return m_state->summaryOf(Cut::ratio(ratio)).threshold;
}

double Product::thresholdForMaxError(double maxError) const
{
    return m_state->summaryOf(Cut::maxError(maxError)).threshold;
}

Estimate Product::estimate(double threshold) const
{
    const CutSummary cut = m_state->summaryOf(Cut::threshold(threshold));
    return {cut.validProducts, m_state->prepared.analysis()->products().total(), cut.errorBound};
}

Matrix Product::multiply(double threshold) const
{
    return m_state->multiply(threshold, Measure::None).matrix;
}

MeasuredProduct Product::measure(double threshold) const
{
    return m_state->multiply(threshold, Measure::Exact);
}

double Result::figure(const std::string& key) const
{
    return forCaller([&] { return figureIn(json, key); });
}

Result analyze(const Matrix& a, const Matrix& b, const Options& options)
{
    return Access::resultOf([&] { return api::analyze(Access::of(a), Access::of(b), options); });
}

Result multiply(const Matrix& a, const Matrix& b, const Options& options)
{
    return Access::resultOf([&] { return api::multiply(Access::of(a), Access::of(b), options); });
}

Matrix add(double alpha, const Matrix& a, double beta, const Matrix& b)
{
    return Access::holding(forCaller([&] { return engine::sum(alpha, Access::of(a), beta, &Access::of(b), {}); }));
}

Matrix scale(double factor, const Matrix& a)
{
    return Access::holding(forCaller([&] { return engine::sum(factor, Access::of(a), 0.0, nullptr, {}); }));
}

void releaseMemory()
{
    forCaller(releaseGpuMemory);
}

Result inverseRoot(const Matrix& overlap, const Options& options)
{
    return Access::resultOf(
        [&] { return api::inverseRoot(Access::of(overlap), Access::of(options.pattern), options); });
}

Density::Density(Result result, std::shared_ptr<const State> state)
    : Result(std::move(result)), m_state(std::move(state))
{
}

Matrix Density::energyDensity() const
{
    return Access::holding(forCaller(m_state->found.energyDensity));
}

std::vector<double> Density::populations() const
{
    return forCaller(m_state->found.populations);
}

Density density(const Matrix& fock, const std::optional<Matrix>& overlap, std::int64_t occupied, const Options& options)
{
    return density(fock, overlap, Occupation{.occupied = static_cast<double>(occupied)}, options);
}

Density density(const Matrix& fock, const std::optional<Matrix>& overlap, const Occupation& occupation,
                const Options& options)
{
    const auto solver = [=] { return api::solverFrom(options, Access::of(overlap), &Access::of(fock)); };
    return Access::densityOf(
        [&] { return api::density(solver, Access::of(fock), Access::of(occupation), Access::of(options.pattern)); });
}

Solver::Solver(std::shared_ptr<const State> state) : m_state(std::move(state)) {}

Solver::Solver(const std::optional<Matrix>& overlap, const Options& options)
    : Solver(Access::solverOf(
          forCaller([&] { return api::loneSolver({options, Access::of(overlap), Access::of(options.pattern)}); })))
{
}

Density Solver::density(const Matrix& fock, const Occupation& occupation) const
{
    return Access::densityOf([&] {
        return m_state->held->density(
            [&] { return std::pair(std::optional(Access::of(fock)), Access::of(occupation)); }, {});
    });
}

void Solver::update(const Matrix& overlap, const std::optional<Matrix>& pattern)
{
    *this = Access::solverOf(forCaller([&] {
        return m_state->held->movedTo(
            [&] { return std::pair(std::optional(Access::of(overlap)), Access::of(pattern)); }, {});
    }));
}

} // namespace spamm::inline v1

spamm::Solver spamm::solverOnRanks(const MakeTransport& makeTransport, const std::vector<std::int64_t>& rows,
                                   const std::optional<Matrix>& overlap, const Options& options)
{
    const auto parts = [&] {
        return api::SolverParts{options, Access::of(overlap), Access::of(options.pattern), rows};
    };
    return Access::solverOf(forCaller([&] { return api::solverOnRanks(makeTransport(), parts, {}); }));
}
