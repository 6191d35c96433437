#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Sparse approximate matrix multiplication, for other programs: find_package(Spamm), and link Spamm::engine.
///
/// Unusable input throws std::invalid_argument. Other failures, such as a lack of memory, an absent GPU or a failed
/// write, throw other kinds of std::exception. Objects are cheap to copy and safe to share among threads, but for
/// Solver::update(). A call leaves its thread's current GPU and floating-point environment as they were.
namespace spamm { // NOLINT(modernize-concat-nested-namespaces): callers may use C++17
inline namespace v1 {

/// Compressed sparse rows. Row i has the entries from rowStarts[i] up to rowStarts[i + 1]. All indices count from 0.
struct Csr {
    std::vector<std::int64_t> rowStarts;
    std::vector<std::int32_t> columns;
    std::vector<double> values;
};

struct ComplexCsr {
    std::vector<std::int64_t> rowStarts;
    std::vector<std::int32_t> columns;
    std::vector<std::complex<double>> values;
};

struct Options;

class [[gnu::visibility("default")]] Matrix {
public:
    /// From rows × cols finite values, row by row.
    Matrix(std::int64_t rows, std::int64_t cols, std::vector<double> values);

    /// The columns of a row may come in any order, and entries at one place are summed.
    static Matrix fromCsr(std::int64_t rows, std::int64_t cols, const Csr& entries);

    /// Likewise. A complex matrix serves in multiply(), inverseRoot(), density() and a Solver, with Hermitian in place
    /// of symmetric. Their result is complex if one of the matrices is, and is never resident.
    static Matrix fromComplex(std::int64_t rows, std::int64_t cols, std::vector<std::complex<double>> values);
    static Matrix fromComplexCsr(std::int64_t rows, std::int64_t cols, const ComplexCsr& entries);
    bool isComplex() const;

    /// Reads a Matrix Market, CSV, .npy or .npz file, or opens a generator such as "exp:n=4096,v=0.95".
    static Matrix open(const std::string& source);

    /// A copy that stays on the device, with the options' tile, precision (fp32 or fp64), back end, GPU and order. A
    /// call whose first matrix is resident follows those by default, and returns a resident matrix.
    Matrix resident(const Options& options) const;
    bool isResident() const;

    /// The Frobenius norm, to about seven digits, and the trace. A matrix that is not resident is loaded for them.
    double norm() const;
    double trace() const;

    std::int64_t rows() const;
    std::int64_t cols() const;

    /// A dense copy, row by row.
    std::vector<double> values() const;

    /// A copy of the non-zero entries, with the columns of each row ascending. A result on a pattern keeps its zeros.
    Csr csr() const;

    /// Those two are for a real matrix, and these for a complex one.
    std::vector<std::complex<double>> complexValues() const;
    ComplexCsr complexCsr() const;

    /// What the reader of a file assumed, such as that its first line is a header.
    const std::vector<std::string>& notes() const;

    /// As .npy, .npz, .mtx or .csv, by the extension, without loss. As .npz or .mtx, a sparse matrix stays sparse.
    void save(const std::string& path) const;

private:
    friend struct MatrixAccess;
    struct State;
    explicit Matrix(std::shared_ptr<const State> state);

    std::shared_ptr<const State> m_state;
};

struct ProductSettings {
    int tile = 32;                  ///< 16, 32, 64 or 128.
    std::string precision = "fp32"; ///< Or fp64, mixed, fp16, bf16 or tf32.
    std::string backend = "auto";   ///< Or cuda or cpu.
    std::optional<int> gpu = {};    ///< As in Options.
};

/// What a threshold keeps, known from the tile norms alone.
struct Estimate {
    std::int64_t validProducts = 0;
    std::int64_t totalProducts = 0;
    double errorBound = 0.0; ///< On the Frobenius norm of what is skipped. Rounding adds to it.
};

/// A computed product, held against the exact one in fp64.
struct MeasuredProduct {
    Matrix matrix;
    double errorFrobenius = 0.0;
    std::optional<double> errorRelative; ///< None where the exact product is zero and this one is not.
};

/// A·B, cut into tiles. A tile product is computed if the norms of its two tiles multiply to the threshold or more.
class [[gnu::visibility("default")]] Product {
public:
    /// Computes the tile norms, in one pass over each matrix.
    Product(const Matrix& a, const Matrix& b, const ProductSettings& settings = {});

    /// The back end that runs: "cuda" or "cpu".
    std::string backend() const;

    /// Keeps this share of the tile products, in (0, 1], or more where some tie.
    double thresholdForRatio(double ratio) const;

    /// The largest threshold whose error bound is within `maxError`.
    double thresholdForMaxError(double maxError) const;

    Estimate estimate(double threshold) const;

    /// The result holds only the tiles that have a valid product.
    Matrix multiply(double threshold) const;

    /// As multiply(), and also measures the error, which costs a product in fp64 with nothing skipped.
    MeasuredProduct measure(double threshold) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

/// For the functions below. Set exactly one of the first four; an iteration takes only `error` or `threshold`.
struct Options {
    std::optional<double> error = {};     ///< The most that the relative error of the result may be.
    std::optional<double> threshold = {}; ///< Skips the tile products whose norms multiply to less.
    std::optional<double> ratio = {};     ///< The share of the tile products to keep, in (0, 1].
    std::optional<double> maxError = {};  ///< The most that the bound on the skipping error may be.

    std::optional<int> tile = {};              ///< 16, 32, 64 or 128. Unset: 32.
    std::optional<std::string> precision = {}; ///< As in ProductSettings. Unset: fp64, but an iteration chooses.
    std::string backend = "auto";              ///< Or cuda or cpu.

    /// Works in an order that gathers the large entries. Unset: for an `error`, where that pays. Results keep the given
    /// order.
    std::optional<bool> reorder = {};

    double drop = 0.0;            ///< Of a product: tiles of the result with a smaller norm are not kept.
    std::string measure = "none"; ///< Of a product: "exact" or "probe" also finds its error.
    bool symmetric = false;       ///< Of a product of one symmetric matrix with itself: computes one triangle.

    std::optional<int> gpu = {}; ///< The GPU that must be used. Unset: the calling thread's current one.

    /// Of an iteration: its result has exactly the places of this matrix's entries, and lies on the host.
    std::optional<Matrix> pattern = {};

    /// Of a density matrix: "spamm", "dense" for the eigensolver, or whichever should be faster. A threshold, a tile or
    /// a precision means "spamm".
    std::string method = "auto";
};

struct [[gnu::visibility("default")]] Result {
    Matrix matrix;
    std::string json; ///< The report that the command of the same name prints with --json.
    std::vector<std::string> warnings;

    /// A number of the report, such as "band_energy". NaN where the report has null.
    double figure(const std::string& key) const;
};

/// What a product would keep, known from the tile norms alone. The result's matrix is the workload: for each tile of
/// A·B, the number of its valid products.
[[gnu::visibility("default")]] Result analyze(const Matrix& a, const Matrix& b, const Options& options);

/// A·B.
[[gnu::visibility("default")]] Result multiply(const Matrix& a, const Matrix& b, const Options& options);

/// alpha·A + beta·B, and factor·A, for square matrices. The result is resident.
[[gnu::visibility("default")]] Matrix add(double alpha, const Matrix& a, double beta, const Matrix& b);
[[gnu::visibility("default")]] Matrix scale(double factor, const Matrix& a);

/// Frees the memory that the library keeps on GPUs for later calls, which is at most 1/16 of each.
[[gnu::visibility("default")]] void releaseMemory();

/// S^-1/2, for a symmetric positive definite S.
[[gnu::visibility("default")]] Result inverseRoot(const Matrix& overlap, const Options& options);

/// How the orbitals are occupied, each by at most 1. Set exactly one of the first two.
struct Occupation {
    std::optional<double> occupied = {};          ///< Their number. With a temperature it may be any fraction.
    std::optional<double> chemicalPotential = {}; ///< Without a temperature it must lie in a gap.
    double temperature = 0.0;                     ///< kT of the Fermi function, in the units of F.
};

/// A density matrix D = C·f·Cᵀ, where F·C = S·C·ε. It keeps F and S for the functions below.
class [[gnu::visibility("default")]] Density : public Result {
public:
    /// W = C·f·ε·Cᵀ, which forces need, to the same error and on the same pattern. It may cost as much as D.
    Matrix energyDensity() const;

    /// The diagonal of D·S, or its real part.
    std::vector<double> populations() const;

private:
    friend struct MatrixAccess;
    struct State;
    Density(Result result, std::shared_ptr<const State> state);

    std::shared_ptr<const State> m_state;
};

/// Without an overlap, S is the identity. With no occupied orbital, D is zero.
[[gnu::visibility("default")]] Density density(const Matrix& fock, const std::optional<Matrix>& overlap,
                                               std::int64_t occupied, const Options& options);
[[gnu::visibility("default")]] Density density(const Matrix& fock, const std::optional<Matrix>& overlap,
                                               const Occupation& occupation, const Options& options);

/// For the many density matrices of one calculation. It keeps S on the device, with its factor and what earlier calls
/// have learnt. The promised error holds in every call.
class [[gnu::visibility("default")]] Solver {
public:
    Solver(const std::optional<Matrix>& overlap, const Options& options);

    Density density(const Matrix& fock, const Occupation& occupation) const;

    /// After the atoms have moved. Without a pattern, the last one stays.
    void update(const Matrix& overlap, const std::optional<Matrix>& pattern = {});

private:
    friend struct MatrixAccess;
    struct State;
    explicit Solver(std::shared_ptr<const State> state);

    std::shared_ptr<const State> m_state;
};

} // namespace v1
} // namespace spamm
