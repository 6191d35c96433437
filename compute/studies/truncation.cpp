#include "compute/studies/truncation.h"

#include "compute/core/norm.h"
#include "compute/core/parallel.h"
#include "compute/core/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

/// The fp64 product, formed once on the back end and then held on the host, which leaves the device to the library.
class ExactProduct {
public:
    ExactProduct(const Analysis& analysis, const Progress& progress)
    {
        Problem problem = analysis.problem();
        problem.precision = Precision::Fp64;
        const Device& backend = analysis.device();
        const auto mapOf = [&](const MatrixSource& source) {
            return std::make_shared<const NormMap>(backend.normMap(source, problem.tile, problem.precision, progress));
        };
        const auto multiplier = backend.load(problem, {mapOf(*problem.a), mapOf(*problem.b)}, progress);
        multiplier->multiply(0.0, {}, progress);

        const auto [m, k, n] = problem.shape();
        if (m * n > availableHostBytes() / Index{sizeof(double)}) {
            throw MemoryError(fmt::format(
                "the exact {}×{} product, which truncation is measured against, does not fit in host memory", m, n));
        }
        m_entries = Grid<double>(m, n);
        constexpr Index rowsAtOnce = 256;
        for (Index row = 0; row < m; row += rowsAtOnce) {
            progress.throwIfStopped();
            multiplier->readResult({row, 0, std::min(rowsAtOnce, m - row), n}, &m_entries(row, 0), n);
        }
        m_norm = distanceTo({m, n, std::vector<std::int32_t>(m + 1), {}, {}}, progress);
    }

    double norm() const { return m_norm; }

    double distanceTo(const CsrMatrix& approx, const Progress& progress) const
    {
        std::vector<double> ofRows(approx.rows);
        parallelFor(approx.rows, progress.silent(), "", [&](Index row) {
            std::vector<double> difference(m_entries.row(row).begin(), m_entries.row(row).end());
            for (Index at = approx.rowStarts[row]; at < approx.rowStarts[row + 1]; ++at) {
                difference[approx.columns[at]] -= approx.values[at];
            }
            ofRows[row] = euclideanNorm(difference);
        });
        return euclideanNorm(ofRows);
    }

private:
    Grid<double> m_entries;
    double m_norm = 0.0;
};

TruncatedProduct measure(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                         const SparseMultiplier& multiplier, const ExactProduct& exact, const Progress& progress)
{
    TruncatedProduct measured;
    {
        const SparseProduct first = multiplier.multiply(a, b, precision, progress);
        if (!std::ranges::all_of(first.c.values, [](double value) { return std::isfinite(value); })) {
            throw InputError(fmt::format("the sparse product overflows the fp32 sums of a product in {}; use fp64, or "
                                         "scale the matrices down",
                                         nameOf(precision)));
        }
        measured.seconds = first.seconds;
        measured.errorFrobenius = exact.distanceTo(first.c, progress);
    }
    if (exact.norm() > 0.0 || measured.errorFrobenius == 0.0) {
        measured.errorRelative = exact.norm() > 0.0 ? measured.errorFrobenius / exact.norm() : 0.0;
    }

    // A long run needs neither a warm-up nor a median.
    constexpr double longRunSeconds = 0.5;
    if (measured.seconds < longRunSeconds) {
        std::array<double, 3> seconds{};
        std::ranges::generate(seconds, [&] { return multiplier.multiply(a, b, precision, progress).seconds; });
        std::ranges::sort(seconds);
        measured.seconds = seconds[1];
    }
    return measured;
}

TruncationPoint pointAt(double delta, const Problem& problem, const SparseMultiplier& multiplier,
                        const ExactProduct& exact, const Progress& progress)
{
    const TruncatedMatrix a(problem.a, delta, problem.precision, progress);
    const TruncatedMatrix b =
        problem.b == problem.a ? a : TruncatedMatrix(problem.b, delta, problem.precision, progress);
    const auto [m, k, n] = problem.shape();
    TruncationPoint point{delta,
                          a.counts(),
                          b.counts(),
                          static_cast<double>(a.counts().kept + b.counts().kept) / static_cast<double>((m + n) * k),
                          static_cast<double>(a.workWith(b)) / static_cast<double>(m * k) / static_cast<double>(n),
                          std::nullopt};
    try {
        point.product =
            measure(a.compressed(progress), b.compressed(progress), problem.precision, multiplier, exact, progress);
    } catch (const MemoryError&) {
        point.product = std::nullopt;
    }
    return point;
}

} // namespace

std::unique_ptr<SparseMultiplier> sparseMultiplierFor(const Device& backend)
{
    return backend.kind() == BackendChoice::Cuda ? makeCudaSparseMultiplier() : makeCpuSparseMultiplier();
}

std::vector<TruncationPoint> truncationCurve(const Analysis& analysis, const SparseMultiplier& multiplier,
                                             std::span<const double> deltas, const Progress& progress)
{
    for (const double delta : deltas) {
        if (delta < 0.0 || !std::isfinite(delta)) {
            throw InputError(fmt::format("δ must be a finite number of at least 0, not {}", delta));
        }
    }
    const ExactProduct exact(analysis, progress);
    std::vector<TruncationPoint> points;
    for (const double delta : deltas) {
        progress.report("Timing truncation", static_cast<double>(points.size()) / static_cast<double>(deltas.size()));
        points.push_back(pointAt(delta, analysis.problem(), multiplier, exact, progress.silent()));
    }
    return points;
}

TruncationStudy studyTruncation(const std::shared_ptr<const Analysis>& analysis, std::span<const double> deltas,
                                std::span<const double> targetRatios, const Progress& progress)
{
    const std::unique_ptr<SparseMultiplier> multiplier = sparseMultiplierFor(analysis->device());
    return {multiplier->library(), truncationCurve(*analysis, *multiplier, deltas, progress),
            Measurement(analysis, progress).bench(targetRatios, progress)};
}

} // namespace spamm
