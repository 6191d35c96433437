#include "compute/algorithms/fiedler_vector.h"

#include <Eigen/SparseCholesky>
#include <Spectra/SymEigsSolver.h>

#include <functional>

namespace spamm {
namespace {

using Vector = Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;
using LinearMap = std::function<Vector(const Vector&)>;

/// A symmetric map, less its known leading eigenvector, in the form that Spectra takes.
struct Deflated {
    using Scalar = double;

    const LinearMap& map;
    const Vector& leading;
    const Progress& progress;

    Index rows() const { return leading.size(); }
    Index cols() const { return leading.size(); }

    // NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter): Spectra fixes the signature.
    void perform_op(const double* in, double* out) const
    {
        progress.throwIfStopped();
        const auto projected = [this](const Vector& x) -> Vector { return x - leading * leading.dot(x); };
        Vector::Map(out, rows()) = projected(map(projected(Vector::Map(in, rows()))));
    }
};

std::optional<Vector> largestEigenvector(Deflated map, double tolerance)
{
    constexpr Index basisSize = 24;
    constexpr Index restarts = 12;
    Spectra::SymEigsSolver<Deflated> solver(map, 1, std::min(basisSize, map.rows()));
    solver.init();
    if (solver.compute(Spectra::SortRule::LargestAlge, restarts, tolerance) == 0) {
        return std::nullopt;
    }
    return solver.eigenvectors().col(0);
}

class Cholesky : public Eigen::SimplicialLDLT<Sparse> {
public:
    /// The multiply-adds that factorize() will take, once the pattern is analysed.
    double work() const { return m_nonZerosPerCol.cast<double>().squaredNorm(); }
};

/// D^−½ · W · D^−½.
Sparse normalisedAdjacency(const Graph& graph, const Vector& rootDegrees)
{
    Sparse adjacency(std::ssize(graph), std::ssize(graph));
    for (Index node = 0; node < std::ssize(graph); ++node) {
        adjacency.startVec(node);
        for (const Edge& edge : graph[node]) {
            adjacency.insertBack(edge.to, node) = edge.weight / (rootDegrees[node] * rootDegrees[edge.to]);
        }
    }
    adjacency.finalize();
    return adjacency;
}

/// Lanczos converges quickly on a well-knit graph. A long, thin one has eigenvalues too close for it, but a Laplacian
/// that is cheap to factorise, and whose inverse spreads them out.
std::optional<Vector> secondEigenvector(const Sparse& adjacency, const Vector& leading, const Progress& progress)
{
    constexpr double tight = 1e-8;
    constexpr double loose = 1e-3;
    constexpr double shift = 1e-10;
    // A factorisation cannot be stopped, so it may cost only what a wide band does.
    const double affordableWork = std::max(2e8, 4e4 * static_cast<double>(adjacency.rows()));

    const LinearMap lazyWalk = [&](const Vector& x) -> Vector { return adjacency.transpose() * x + 2.0 * x; };
    if (std::optional<Vector> found = largestEigenvector({lazyWalk, leading, progress}, tight)) {
        return found;
    }
    std::optional<Vector> rough = largestEigenvector({lazyWalk, leading, progress}, loose);

    Sparse laplacian(adjacency.rows(), adjacency.cols());
    laplacian.setIdentity();
    laplacian = (1.0 + shift) * laplacian - adjacency;
    Cholesky cholesky;
    cholesky.analyzePattern(laplacian);
    if (cholesky.work() > affordableWork) {
        return rough;
    }
    cholesky.factorize(laplacian);
    const LinearMap inverse = [&](const Vector& x) -> Vector { return cholesky.solve(x); };
    return cholesky.info() == Eigen::Success ? largestEigenvector({inverse, leading, progress}, loose) : rough;
}

} // namespace

std::optional<std::vector<double>> fiedlerVector(const Graph& graph, const Progress& progress)
{
    Vector rootDegrees = Vector::Zero(std::ssize(graph));
    for (Index node = 0; node < std::ssize(graph); ++node) {
        for (const Edge& edge : graph[node]) {
            rootDegrees[node] += edge.weight;
        }
    }
    rootDegrees = rootDegrees.cwiseSqrt();
    const Sparse adjacency = normalisedAdjacency(graph, rootDegrees);
    const std::optional<Vector> eigenvector = secondEigenvector(adjacency, rootDegrees.normalized(), progress);
    if (!eigenvector) {
        return std::nullopt;
    }
    // One more product only scales an eigenvector, but it places a weakly linked node by its neighbours, where
    // dividing by its degree would magnify the solver's error.
    const Vector places = (adjacency * *eigenvector).cwiseQuotient(rootDegrees);
    return std::vector<double>(places.begin(), places.end());
}

} // namespace spamm
