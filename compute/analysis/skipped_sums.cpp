#include "compute/analysis/skipped_sums.h"

#include <hwy/contrib/sort/vqsort.h>

#include <atomic>
#include <bit>

namespace spamm {
namespace {

/// Positive doubles are in the order of their bits, and integers are compared without branches.
std::uint64_t bitsOf(double value)
{
    return std::bit_cast<std::uint64_t>(value);
}

/// In extended precision, since millions of terms would otherwise blur a single step.
double sumOf(std::span<const double> terms)
{
    return static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
}

/// Scattered tiles call for the rows of b in no order that the processor could foresee.
void prefetch(const SparseLine<double>& line)
{
    constexpr Index most = 256;
    for (Index at = 0; at < std::min(line.size(), most); at += 8) {
        __builtin_prefetch(&line.cols[at]);
        __builtin_prefetch(&line.values[at]);
    }
}

/// From the place `from` on, adds each product below `firstListed` to the sum of its column. Stops at the first that is
/// among the `listedValues` from there on, and returns its place. Both count in bits.
Index addUntilListed(double factor, SparseLine<double> line, Index from, std::uint64_t firstListed,
                     std::uint64_t listedValues, std::span<double> sums)
{
    for (; from < line.size(); ++from) {
        const std::uint64_t product = bitsOf(factor * line.values[from]);
        const std::uint64_t beyond = product - firstListed;
        if (beyond < listedValues) {
            break;
        }
        const std::uint64_t skippedMask = -(beyond >> 63U);
        sums[line.cols[from]] += std::bit_cast<double>(product & skippedMask);
    }
    return from;
}

} // namespace

SkippedSums::SkippedSums(const NormMaps& maps, double unit)
    : m_a(maps.a->norms), m_b(maps.b->norms), m_perUnit(1.0 / unit), m_sums(threadCount(), roundUp(m_b.cols(), 8) + 8)
{
}

std::vector<SkippedSums::Product> SkippedSums::addRow(Index row, double low, double high, std::span<double> sums) const
{
    const std::uint64_t firstListed = bitsOf(low) + 1;
    const std::uint64_t listedValues = high > low ? bitsOf(high) - firstListed : 0;
    std::vector<Product> listed;
    const SparseLine<double> ofA = m_a.row(row);
    for (Index at = 0; at < ofA.size(); ++at) {
        const double factor = ofA.values[at];
        const SparseLine<double> ofB = m_b.row(ofA.cols[at]);
        prefetch(m_b.row(ofA.cols[std::min(at + 1, ofA.size() - 1)]));
        for (Index other = 0; (other = addUntilListed(factor, ofB, other, firstListed, listedValues, sums)) < ofB.size(); ++other) {
            listed.push_back({factor * ofB.values[other], ofB.cols[other]});
        }
    }
    return listed;
}

double SkippedSums::takeSquare(Index row, std::span<double> sums) const
{
    double square = 0.0;
    const auto take = [&square, perUnit = m_perUnit](double& sum) {
        const double inUnits = std::exchange(sum, 0.0) * perUnit;
        square += inUnits * inUnits;
    };
    // Either every column from the first to the last, or the columns of the products again: whichever are fewer.
    Index products = 0;
    Index first = m_b.cols();
    Index end = 0;
    for (const std::int32_t l : m_a.row(row).cols) {
        if (const std::span<const std::int32_t> cols = m_b.row(l).cols; !cols.empty()) {
            products += std::ssize(cols);
            first = std::min<Index>(first, cols.front());
            end = std::max<Index>(end, cols.back() + 1);
        }
    }
    if (products > 0 && end - first <= products) {
        std::ranges::for_each(sums.subspan(first, end - first), take);
        return square;
    }
    for (const std::int32_t l : m_a.row(row).cols) {
        for (const std::int32_t col : m_b.row(l).cols) {
            take(sums[col]);
        }
    }
    return square;
}

double SkippedSums::squareOf(std::span<const Index> rows, double skipped, const Progress& progress)
{
    std::vector<double> squares(rows.size());
    parallelFor(std::ssize(rows), progress.silent(), {}, [&](Index at) {
        const std::span<double> sums = m_sums.row(threadIndex());
        addRow(rows[at], skipped, skipped, sums);
        squares[at] = takeSquare(rows[at], sums);
    });
    return sumOf(squares);
}

BoundSteps SkippedSums::stepsBetween(double low, double high, Index most, const Progress& progress)
{
    // The key is a product, and the value what skipping it adds to the square once the smaller ones are skipped.
    auto steps = unfilledVector<hwy::K64V64>(most);
    std::atomic<Index> stepCount = 0;
    std::vector<double> bases(m_a.rows());
    parallelFor(m_a.rows(), progress, "Finding the threshold", [&](Index row) {
        const std::span<double> sums = m_sums.row(threadIndex());
        std::vector<Product> listed = addRow(row, low, high, sums);
        std::ranges::sort(listed, {}, [](const Product& product) { return std::pair(product.col, product.value); });
        auto step = steps.begin() + stepCount.fetch_add(std::ssize(listed));
        double sum = 0.0;
        for (std::int32_t col = -1; const Product& product : listed) {
            if (std::exchange(col, product.col) != product.col) {
                sum = sums[col] * m_perUnit;
            }
            const double added = product.value * m_perUnit;
            *step++ = {.value = bitsOf(added * (2.0 * sum + added)), .key = bitsOf(product.value)};
            sum += added;
        }
        bases[row] = takeSquare(row, sums);
    });
    steps.resize(stepCount);
    hwy::Sorter()(steps.data(), steps.size(), hwy::SortAscending());

    BoundSteps result{sumOf(bases), {}, {}};
    long double added = 0.0L;
    for (std::size_t at = 0; at < steps.size(); ++at) {
        added += std::bit_cast<double>(steps[at].value);
        if (at + 1 == steps.size() || steps[at + 1].key != steps[at].key) {
            result.products.push_back(std::bit_cast<double>(steps[at].key));
            result.squares.push_back(result.base + static_cast<double>(added));
        }
    }
    return result;
}

} // namespace spamm
