#include "spamm/spamm_c.h"

#include "compute/api/callers_state.h"
#include "compute/api/held_solver.h"
#include "compute/api/mpi/entry.h"
#include "compute/core/memory.h"
#include "compute/cuda/arrays/gpu_arrays.h"
#include "compute/matrix/sums.h"
#include "compute/sources/dense_source.h"
#include "compute/sources/host_arrays.h"
#include "spamm/spamm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <limits>

struct spamm_matrix {
    spamm::engine::Matrix matrix;
    std::string json; ///< Empty unless it was computed.
    std::optional<spamm::api::DensityWithMore> density = std::nullopt;
};

struct spamm_solver {
    spamm::api::HeldSolverPtr held;
};

namespace {

using namespace spamm;

thread_local std::string lastMessage;

spamm_status failure(spamm_status status, const char* reason) noexcept
{
    try {
        lastMessage = reason;
    } catch (const std::bad_alloc&) {
        return SPAMM_NO_MEMORY;
    }
    return status;
}

/// No exception may reach a caller in C.
template <typename Work>
spamm_status statusOf(const Work& work) noexcept
{
    try {
        const api::CallersStateKept kept;
        lastMessage.clear();
        work();
        return SPAMM_OK;
    } catch (const ScatteredInput& error) {
        return failure(SPAMM_NO_MEMORY, error.what());
    } catch (const InputError& error) {
        return failure(SPAMM_BAD_INPUT, error.what());
    } catch (const MemoryError& error) {
        return failure(SPAMM_NO_MEMORY, error.what());
    } catch (const std::bad_alloc&) {
        return failure(SPAMM_NO_MEMORY, "out of memory");
    } catch (const DeviceError& error) {
        return failure(SPAMM_NO_DEVICE, error.what());
    } catch (const std::exception& error) {
        return failure(SPAMM_FAILED, error.what());
    } catch (...) {
        return failure(SPAMM_FAILED, "an unknown failure");
    }
}

template <typename T>
T* given(T* pointer, std::string_view name)
{
    if (!pointer) {
        throw InputError(fmt::format("{} is NULL", name));
    }
    return pointer;
}

/// `make` returns an engine::Answer.
template <typename Make>
spamm_status create(spamm_matrix** result, const Make& make) noexcept
{
    std::unique_ptr<spamm_matrix> made;
    const spamm_status status = statusOf([&] {
        given(result, "the place for the result");
        const engine::Answer answer = make();
        lastMessage = fmt::to_string(fmt::join(answer.report.warnings, "\n"));
        made = std::make_unique<spamm_matrix>(answer.matrix, answer.report.fields.empty() ? "" : jsonOf(answer.report));
    });
    if (result) {
        *result = made.release();
    }
    return status;
}

const engine::Matrix& matrixOf(const spamm_matrix* matrix, std::string_view name = "the matrix")
{
    return given(matrix, name)->matrix;
}

std::optional<engine::Matrix> matrixUnlessNull(const spamm_matrix* matrix)
{
    return matrix ? std::optional(matrix->matrix) : std::nullopt;
}

void requireBase(int base)
{
    if (base != 0 && base != 1) {
        throw InputError(fmt::format("indices count from 0 or 1, not from {}", base));
    }
}

/// Refuses strides that would put two entries in one place, as a leading dimension that is too small does.
template <typename Real>
DenseView<Real> denseView(Real* values, Index rows, Index cols, Index rowStride, Index colStride)
{
    requireShape("the matrix", rows, cols);
    const bool byRows = colStride > 0 && (rows == 1 || rowStride / cols >= colStride);
    const bool byColumns = rowStride > 0 && (cols == 1 || colStride / rows >= rowStride);
    if (!byRows && !byColumns) {
        throw InputError(fmt::format("the strides {} and {} do not lay out a {}×{} matrix by rows or by columns",
                                     rowStride, colStride, rows, cols));
    }
    return {given(values, "values"), rows, cols, rowStride, colStride};
}

/// Of a view whose strides count complex numbers.
template <typename Real>
std::array<DenseView<Real>, 2> partsOf(const DenseView<Real>& array)
{
    const auto [first, rows, cols, rowStride, colStride] = array;
    return {{{first, rows, cols, 2 * rowStride, 2 * colStride}, {first + 1, rows, cols, 2 * rowStride, 2 * colStride}}};
}

SourcePtr copyOf(const DenseView<const double>& array)
{
    constexpr Index mostCountable = std::numeric_limits<Index>::max() / Index{sizeof(double)};
    requireRoom("a copy of the matrix", std::min(array.rows * array.cols, mostCountable) * Index{sizeof(double)},
                availableHostBytes(), "host");
    const SourcePtr borrowed = borrowDense("the matrix", array, nullptr, {});
    return std::make_shared<const DenseSource>(borrowed->name(), readAll(*borrowed));
}

/// `width` is the number of values in an entry.
CsrArrays csrArrays(Index rows, Index cols, const int64_t* starts, const int32_t* columns, const double* values,
                    std::size_t width, int base)
{
    requireShapeOfCsr("the matrix", rows, cols);
    requireBase(base);
    CsrArrays arrays{rows, cols, std::span(given(starts, "row_starts"), rows + 1), {}, {}, base};
    if (starts[rows] > base) {
        arrays.columns = std::span(given(columns, "columns"), starts[rows] - base);
        arrays.values = std::span(given(values, "values"), width * arrays.columns.size());
    }
    return arrays;
}

void copyOut(const SparseGrid<double>& places, std::span<const double> entries, Index capacity, int64_t* starts,
             int32_t* columns, double* values, int base)
{
    requireBase(base);
    if (places.count() > capacity) {
        throw InputError(fmt::format("the matrix has {} non-zero entries, but the arrays have room for {}",
                                     places.count(), capacity));
    }
    const auto fromBase = [base](auto index) { return index + base; };
    std::ranges::transform(places.starts(), given(starts, "row_starts"), fromBase);
    if (places.count() > 0) {
        std::ranges::transform(places.columns(), given(columns, "columns"), fromBase);
        std::ranges::copy(entries, given(values, "values"));
    }
}

/// The names are in the order of the header's constants.
const char* nameAmong(std::span<const char* const> names, int constant, std::string_view member)
{
    if (constant < 0 || constant >= std::ssize(names)) {
        throw InputError(fmt::format("{} is not one of the constants for the option '{}'", constant, member));
    }
    return names[constant];
}

std::optional<int> gpuNamedBy(int member)
{
    if (member != SPAMM_CURRENT_GPU && member < SPAMM_GPU_0) {
        throw InputError(fmt::format("the option 'gpu' is {}, but GPU n is named as SPAMM_GPU_0 + n", member));
    }
    return member == SPAMM_CURRENT_GPU ? std::nullopt : std::optional(member - SPAMM_GPU_0);
}

static_assert(sizeof(spamm_options) == 256, "compiled programs pass this much: take a new member out of `reserved`");

Options optionsOf(const spamm_options* pointer)
{
    constexpr std::array precisions{"", "fp64", "fp32", "mixed", "tf32", "fp16", "bf16"};
    constexpr std::array backends{"auto", "cpu", "cuda"};
    constexpr std::array measures{"none", "probe", "exact"};
    constexpr std::array methods{"auto", "spamm", "dense"};
    const auto unlessZero = [](double value) { return value == 0.0 ? std::nullopt : std::optional(value); };
    const spamm_options& plain = *given(pointer, "options");
    if (std::ranges::any_of(plain.reserved, [](int word) { return word != 0; })) {
        throw InputError("the options have a member that this version of the library does not know, or did not start "
                         "from zeros");
    }
    if (plain.reorder != 0 && plain.no_reorder != 0) {
        throw InputError("the options 'reorder' and 'no_reorder' exclude each other");
    }
    Options options{.error = unlessZero(plain.error),
                    .threshold = unlessZero(plain.threshold),
                    .ratio = unlessZero(plain.ratio),
                    .maxError = unlessZero(plain.max_error),
                    .backend = nameAmong(backends, plain.backend, "backend"),
                    .reorder = plain.reorder != 0 || plain.no_reorder != 0 ? std::optional(plain.no_reorder == 0)
                                                                           : std::nullopt,
                    .drop = plain.drop,
                    .measure = nameAmong(measures, plain.measure, "measure"),
                    .symmetric = plain.symmetric != 0,
                    .gpu = gpuNamedBy(plain.gpu),
                    .method = nameAmong(methods, plain.method, "method")};
    if (!options.error && !options.ratio && !options.maxError) {
        options.threshold = plain.threshold;
    }
    if (plain.tile != 0) {
        options.tile = plain.tile;
    }
    if (plain.precision != SPAMM_DEFAULT_PRECISION) {
        options.precision = nameAmong(precisions, plain.precision, "precision");
    }
    return options;
}

std::optional<engine::Matrix> patternIn(const spamm_options* options)
{
    return matrixUnlessNull(given(options, "options")->pattern);
}

Options productOptionsOf(const spamm_options* options)
{
    if (patternIn(options)) {
        throw InputError("a pattern is for the result of an iteration");
    }
    return optionsOf(options);
}

/// `find` returns an api::DensityWithMore.
template <typename Find>
spamm_status createDensity(spamm_matrix** density, const Find& find) noexcept
{
    std::optional<api::DensityWithMore> found;
    const spamm_status status = create(density, [&] { return found.emplace(find()).answer; });
    if (status == SPAMM_OK) {
        (*density)->density = std::move(found);
    }
    return status;
}

spamm_status solveWith(const spamm_solver* solver, const spamm_matrix* fock, const Filling& filling,
                       spamm_matrix** density) noexcept
{
    return createDensity(density, [&] {
        return given(solver, "solver")->held->density([&] { return std::pair(matrixUnlessNull(fock), filling); }, {});
    });
}

const api::DensityWithMore& densityIn(const spamm_matrix* matrix)
{
    const std::optional<api::DensityWithMore>& found = given(matrix, "density")->density;
    if (!found) {
        throw InputError("the matrix was not computed as a density matrix");
    }
    return *found;
}

} // namespace

spamm_status spamm::createSolverOnRanks(const MakeTransport& makeTransport, std::int64_t count,
                                        const std::int64_t* rows, int base, const spamm_matrix* overlap,
                                        const spamm_options* options, spamm_solver** solver) noexcept
{
    if (solver) {
        *solver = nullptr;
    }
    const auto parts = [&]() -> api::SolverParts {
        given(solver, "the place for the solver");
        requireBase(base);
        if (count < 0) {
            throw InputError(fmt::format("a rank cannot have {} rows", count));
        }
        const std::span own(count > 0 ? given(rows, "rows") : rows, count);
        return {optionsOf(options), matrixUnlessNull(overlap), patternIn(options), {own.begin(), own.end()}, base};
    };
    return statusOf(
        [&] { *solver = std::make_unique<spamm_solver>(api::solverOnRanks(makeTransport(), parts, {})).release(); });
}

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header

const char* spamm_message()
{
    return lastMessage.c_str();
}

spamm_status spamm_from_dense(int64_t rows, int64_t cols, const double* values, int64_t row_stride, int64_t col_stride,
                              spamm_matrix** matrix)
{
    return create(matrix, [&] {
        return engine::Answer{engine::Matrix(copyOf(denseView(values, rows, cols, row_stride, col_stride)))};
    });
}

spamm_status spamm_from_dense_complex(int64_t rows, int64_t cols, const double* values, int64_t row_stride,
                                      int64_t col_stride, spamm_matrix** matrix)
{
    return create(matrix, [&] {
        const auto [real, imaginary] = partsOf(denseView(values, rows, cols, row_stride, col_stride));
        return engine::Answer{engine::Matrix(complexOf(copyOf(real), copyOf(imaginary), {}))};
    });
}

spamm_status spamm_from_csr(int64_t rows, int64_t cols, const int64_t* row_starts, const int32_t* columns,
                            const double* values, int base, spamm_matrix** matrix)
{
    return create(matrix, [&] {
        const CsrArrays arrays = csrArrays(rows, cols, row_starts, columns, values, 1, base);
        return engine::Answer{engine::Matrix(copyCsr("the matrix", arrays, {}))};
    });
}

spamm_status spamm_from_csr_complex(int64_t rows, int64_t cols, const int64_t* row_starts, const int32_t* columns,
                                    const double* values, int base, spamm_matrix** matrix)
{
    return create(matrix, [&] {
        const CsrArrays arrays = csrArrays(rows, cols, row_starts, columns, values, 2, base);
        return engine::Answer{engine::Matrix(copyComplexCsr("the matrix", arrays, {}))};
    });
}

spamm_status spamm_resident(const spamm_matrix* matrix, const spamm_options* options, spamm_matrix** resident)
{
    return create(resident, [&] { return engine::Answer{api::keep(matrixOf(matrix), optionsOf(options), {})}; });
}

spamm_status spamm_release_memory()
{
    return statusOf(releaseGpuMemory);
}

void spamm_free(spamm_matrix* matrix)
{
    delete matrix;
}

spamm_status spamm_shape(const spamm_matrix* matrix, int64_t* rows, int64_t* cols)
{
    return statusOf([&] {
        *given(rows, "rows") = matrixOf(matrix).rows();
        *given(cols, "cols") = matrixOf(matrix).cols();
    });
}

spamm_status spamm_nonzeros(const spamm_matrix* matrix, int64_t* count)
{
    return statusOf([&] { *given(count, "count") = matrixOf(matrix).entries()->countNonzeros(); });
}

spamm_status spamm_to_dense(const spamm_matrix* matrix, double* values, int64_t row_stride, int64_t col_stride)
{
    return statusOf([&] {
        const auto array = denseView(values, matrixOf(matrix).rows(), matrixOf(matrix).cols(), row_stride, col_stride);
        fillDense(*matrixOf(matrix).inOrder(nullptr, {}).entries(), array, {});
    });
}

spamm_status spamm_to_csr(const spamm_matrix* matrix, int64_t capacity, int64_t* row_starts, int32_t* columns,
                          double* values, int base)
{
    return statusOf([&] {
        const SparseGrid<double> entries = matrixOf(matrix).nonzeros({});
        copyOut(entries, entries.values(), capacity, row_starts, columns, values, base);
    });
}

spamm_status spamm_to_dense_complex(const spamm_matrix* matrix, double* values, int64_t row_stride, int64_t col_stride)
{
    return statusOf([&] {
        const SourcePtr pairs = matrixOf(matrix).pairs({}).entries();
        const auto parts = partsOf(denseView(values, pairs->rows(), pairs->cols() / 2, row_stride, col_stride));
        constexpr Index height = 64;
        parallelFor(ceilDiv(pairs->rows(), height), [&](Index band) {
            Grid<double> entries(std::min(height, pairs->rows() - band * height), pairs->cols());
            pairs->read({band * height, 0, entries.rows(), entries.cols()}, entries.cells().data(), entries.cols());
            for (Index col = 0; col < entries.cols(); ++col) {
                for (Index row = 0; row < entries.rows(); ++row) {
                    parts[col % 2](band * height + row, col / 2) = entries(row, col);
                }
            }
        });
    });
}

spamm_status spamm_to_csr_complex(const spamm_matrix* matrix, int64_t capacity, int64_t* row_starts, int32_t* columns,
                                  double* values, int base)
{
    return statusOf([&] {
        const SparseGrid<double> pairs = matrixOf(matrix).pairs({}).nonzeros({});
        copyOut(placesOfPairs(pairs), pairs.values(), capacity, row_starts, columns, values, base);
    });
}

spamm_status spamm_analyze(const spamm_matrix* a, const spamm_matrix* b, const spamm_options* options,
                           spamm_matrix** workload)
{
    return create(workload,
                  [&] { return api::analyze(matrixOf(a, "a"), matrixOf(b, "b"), productOptionsOf(options)); });
}

spamm_status spamm_multiply(const spamm_matrix* a, const spamm_matrix* b, const spamm_options* options,
                            spamm_matrix** product)
{
    return create(product,
                  [&] { return api::multiply(matrixOf(a, "a"), matrixOf(b, "b"), productOptionsOf(options)); });
}

spamm_status spamm_add(double alpha, const spamm_matrix* a, double beta, const spamm_matrix* b, spamm_matrix** sum)
{
    return create(
        sum, [&] { return engine::Answer{engine::sum(alpha, matrixOf(a, "a"), beta, b ? &b->matrix : nullptr, {})}; });
}

spamm_status spamm_norm(const spamm_matrix* matrix, double* norm)
{
    return statusOf([&] { *given(norm, "norm") = engine::normOf(matrixOf(matrix), {}); });
}

spamm_status spamm_trace(const spamm_matrix* matrix, double* trace)
{
    return statusOf([&] { *given(trace, "trace") = engine::traceOf(matrixOf(matrix), {}); });
}

spamm_status spamm_inverse_root(const spamm_matrix* overlap, const spamm_options* options, spamm_matrix** root)
{
    return create(
        root, [&] { return api::inverseRoot(matrixOf(overlap, "overlap"), patternIn(options), optionsOf(options)); });
}

spamm_status spamm_density(const spamm_matrix* fock, const spamm_matrix* overlap, int64_t occupied,
                           const spamm_options* options, spamm_matrix** density)
{
    return createDensity(density, [&] {
        const auto solver = [settings = optionsOf(options), metric = matrixUnlessNull(overlap),
                             first = matrixOf(fock, "fock")] { return api::solverFrom(settings, metric, &first); };
        return api::density(solver, fock->matrix, Filling::lowest(occupied), patternIn(options));
    });
}

spamm_status spamm_solver_create(const spamm_matrix* overlap, const spamm_options* options, spamm_solver** solver)
{
    return statusOf([&] {
        *given(solver, "the place for the solver") = nullptr;
        *solver =
            new spamm_solver{api::loneSolver({optionsOf(options), matrixUnlessNull(overlap), patternIn(options)})};
    });
}

spamm_status spamm_solver_update(spamm_solver* solver, const spamm_matrix* overlap, const spamm_matrix* pattern)
{
    return statusOf([&] {
        solver->held =
            given(solver, "solver")
                ->held->movedTo([&] { return std::pair(matrixUnlessNull(overlap), matrixUnlessNull(pattern)); }, {});
    });
}

spamm_status spamm_solver_density(const spamm_solver* solver, const spamm_matrix* fock, double occupied,
                                  double temperature, spamm_matrix** density)
{
    return solveWith(solver, fock, {occupied, temperature}, density);
}

spamm_status spamm_solver_density_at(const spamm_solver* solver, const spamm_matrix* fock, double chemical_potential,
                                     double temperature, spamm_matrix** density)
{
    return solveWith(solver, fock, {0.0, temperature, chemical_potential}, density);
}

void spamm_solver_free(spamm_solver* solver)
{
    delete solver;
}

spamm_status spamm_energy_density(const spamm_matrix* density, spamm_matrix** energy_density)
{
    return create(energy_density, [&] { return engine::Answer{densityIn(density).energyDensity()}; });
}

spamm_status spamm_populations(const spamm_matrix* density, double* populations)
{
    return statusOf([&] { std::ranges::copy(densityIn(density).populations(), given(populations, "populations")); });
}

spamm_status spamm_figure(const spamm_matrix* result, const char* key, double* value)
{
    return statusOf([&] {
        if (given(result, "result")->json.empty()) {
            throw InputError("the matrix was not computed, so it has no figures");
        }
        *given(value, "value") = figureIn(result->json, given(key, "key"));
    });
}

// NOLINTEND(readability-identifier-naming)
