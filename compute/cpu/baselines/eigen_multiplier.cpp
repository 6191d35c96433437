#include "compute/cpu/baselines/eigen_multiplier.h"

#include "compute/core/memory.h"
#include "compute/core/parallel.h"
#include "compute/cpu/subnormals.h"

#include <Eigen/SparseCore>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <numeric>

namespace spamm::cpu {
namespace {

template <typename Real>
using Sparse = Eigen::SparseMatrix<Real, Eigen::RowMajor, std::int32_t>;

/// The multiply-adds that each row of C takes.
std::vector<Index> workOfRows(const CsrMatrix& a, const CsrMatrix& b)
{
    std::vector<Index> work(a.rows);
    for (Index row = 0; row < a.rows; ++row) {
        for (Index at = a.rowStarts[row]; at < a.rowStarts[row + 1]; ++at) {
            work[row] += b.rowStarts[a.columns[at] + 1] - b.rowStarts[a.columns[at]];
        }
    }
    return work;
}

void requireRoomForResult(const std::vector<Index>& work, Index cols)
{
    // Eigen's copy and ours, each with a column and a value.
    constexpr Index bytesPerEntry = 24;
    const Index entries = std::transform_reduce(work.begin(), work.end(), Index{0}, std::plus(),
                                                [cols](Index ofRow) { return std::min(ofRow, cols); });
    if (entries > std::min<Index>(availableHostBytes() / bytesPerEntry, std::numeric_limits<std::int32_t>::max())) {
        throw MemoryError(fmt::format("a sparse product of up to {} entries does not fit in host memory", entries));
    }
}

/// Eigen multiplies on one thread and cannot be stopped, so it gets bands of rows. Returns their limits.
std::vector<Index> bandsOf(const std::vector<Index>& work)
{
    constexpr Index mostWork = Index{1} << 24;
    const Index share = std::min(mostWork, std::reduce(work.begin(), work.end()) / (Index{4} * threadCount()) + 1);
    std::vector<Index> limits{0};
    Index gathered = 0;
    for (Index row = 0; row < std::ssize(work); ++row) {
        gathered += work[row];
        if (gathered >= share || row + 1 == std::ssize(work)) {
            limits.push_back(row + 1);
            gathered = 0;
        }
    }
    return limits;
}

template <typename Real>
Sparse<Real> toEigen(const CsrMatrix& matrix)
{
    const Eigen::Map<const Sparse<double>> view(matrix.rows, matrix.cols, std::ssize(matrix.values),
                                                matrix.rowStarts.data(), matrix.columns.data(), matrix.values.data());
    return view.cast<Real>();
}

template <typename Real>
void append(const Sparse<Real>& band, CsrMatrix& matrix)
{
    for (Index row = 0; row < band.rows(); ++row) {
        for (typename Sparse<Real>::InnerIterator entry(band, row); entry; ++entry) {
            matrix.columns.push_back(entry.index());
            matrix.values.push_back(entry.value());
        }
        matrix.rowStarts.push_back(static_cast<std::int32_t>(matrix.values.size()));
    }
}

template <typename Real>
SparseProduct multiplyAs(const CsrMatrix& a, const CsrMatrix& b, const Progress& progress)
{
    const std::vector<Index> work = workOfRows(a, b);
    requireRoomForResult(work, b.cols);
    const std::vector<Index> limits = bandsOf(work);
    const Sparse<Real> left = toEigen<Real>(a);
    const Sparse<Real> right = toEigen<Real>(b);
    std::vector<Sparse<Real>> bands(limits.size() - 1);

    const auto start = std::chrono::steady_clock::now();
    parallelFor(std::ssize(bands), progress, "Multiplying sparse matrices", [&](Index band) {
        const FlushSubnormals flush(Flush::Results);
        bands[band] = left.middleRows(limits[band], limits[band + 1] - limits[band]) * right;
    });
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    SparseProduct product{{a.rows, b.cols, {0}, {}, {}}, elapsed.count()};
    const Index entries = std::transform_reduce(bands.begin(), bands.end(), Index{0}, std::plus(),
                                                [](const Sparse<Real>& band) { return band.nonZeros(); });
    product.c.columns.reserve(entries);
    product.c.values.reserve(entries);
    for (const Sparse<Real>& band : bands) {
        progress.throwIfStopped();
        append(band, product.c);
    }
    return product;
}

class EigenMultiplier final : public SparseMultiplier {
public:
    std::string library() const override { return "Eigen"; }

    SparseProduct multiply(const CsrMatrix& a, const CsrMatrix& b, Precision precision,
                           const Progress& progress) const override
    {
        return precision == Precision::Fp64 ? multiplyAs<double>(a, b, progress) : multiplyAs<float>(a, b, progress);
    }
};

} // namespace

std::unique_ptr<SparseMultiplier> makeEigenMultiplier()
{
    return std::make_unique<EigenMultiplier>();
}

} // namespace spamm::cpu
