#include "compute/matrix/analysis/skipped_sums.h"

#include "compute/core/sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <atomic>
#include <bit>

namespace spamm {
namespace {

constexpr std::uint64_t columnBits = (std::uint64_t{1} << 29U) - 1;

/// Positive doubles are in the order of their bits.
std::uint64_t bitsOf(double value)
{
    return std::bit_cast<std::uint64_t>(value);
}

double normIn(std::uint64_t placed)
{
    return std::bit_cast<double>(placed & ~columnBits);
}

Index columnIn(std::uint64_t placed)
{
    return static_cast<Index>(placed & columnBits);
}

/// In extended precision, since millions of terms would otherwise blur a single step.
double sumOf(std::span<const double> terms)
{
    return static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L));
}

} // namespace

SkippedSums::SkippedSums(const NormMaps& maps, double unit)
    : m_a(maps.a->norms),
      m_b(maps.b->norms),
      m_perUnit(1.0 / unit),
      m_ascendingB(unfilledVector<PlacedNorm>(m_b.count())),
      m_scratch(threadCount())
{
    m_b.forEachRow([&](Index l) {
        const SparseLine<double> line = m_b.row(l);
        PlacedNorm* placed = m_ascendingB.data() + m_b.starts()[l];
        std::ranges::transform(line.values, line.cols, placed,
                               [](double norm, std::uint32_t col) { return bitsOf(norm) | col; });
        sortAscending({placed, line.cols.size()});
    });
}

std::span<const SkippedSums::PlacedNorm> SkippedSums::rowOfB(Index l) const
{
    return std::span(m_ascendingB).subspan(m_b.starts()[l], m_b.row(l).size());
}

SkippedSums::Scratch& SkippedSums::addRow(Index row, double low, double high)
{
    // Scattered tiles call for the rows of b in no order that the processor could foresee.
    constexpr Index lookAhead = 4;
    Scratch& scratch = m_scratch[threadIndex()];
    scratch.sums.resize(m_b.cols());
    scratch.added.clear();
    scratch.listed.clear();
    double* const sums = scratch.sums.data();
    const SparseLine<double> ofA = m_a.row(row);
    for (Index at = 0; at < ofA.size(); ++at) {
        __builtin_prefetch(rowOfB(ofA.cols[std::min(at + lookAhead, ofA.size() - 1)]).data());
        const double factor = ofA.values[at];
        const std::span<const PlacedNorm> ofB = rowOfB(ofA.cols[at]);
        auto next = ofB.begin();
        for (; next != ofB.end() && factor * normIn(*next) <= low; ++next) {
            sums[columnIn(*next)] += factor * normIn(*next);
        }
        scratch.added.emplace_back(ofB.begin(), next);
        for (; next != ofB.end() && factor * normIn(*next) < high; ++next) {
            scratch.listed.push_back({factor * normIn(*next), columnIn(*next)});
        }
    }
    return scratch;
}

double SkippedSums::takeSquare(Scratch& scratch) const
{
    double square = 0.0;
    const auto take = [&square, perUnit = m_perUnit](double& sum) {
        const double inUnits = std::exchange(sum, 0.0) * perUnit;
        square += inUnits * inUnits;
    };
    // Either every column, or the columns of the products again: whichever are fewer.
    if (std::transform_reduce(scratch.added.begin(), scratch.added.end(), Index{0}, std::plus(), std::ranges::ssize) >=
        m_b.cols()) {
        std::ranges::for_each(scratch.sums, take);
        return square;
    }
    for (const std::span<const PlacedNorm> line : scratch.added) {
        for (const PlacedNorm placed : line) {
            take(scratch.sums[columnIn(placed)]);
        }
    }
    return square;
}

double SkippedSums::squareOf(std::span<const Index> rows, double skipped, const Progress& progress)
{
    std::vector<double> squares(rows.size());
    parallelFor(std::ssize(rows), progress.silent(), {},
                [&](Index at) { squares[at] = takeSquare(addRow(rows[at], skipped, skipped)); });
    return sumOf(squares);
}

BoundSteps SkippedSums::stepsBetween(double low, double high, Index most, const Progress& progress)
{
    // The key is a product, and the value what skipping it adds to the square once the smaller ones are skipped.
    auto steps = unfilledVector<hwy::K64V64>(most);
    std::atomic<Index> stepCount = 0;
    std::vector<double> bases(m_a.rows());
    parallelFor(m_a.rows(), progress, "Finding the threshold", [&](Index row) {
        Scratch& scratch = addRow(row, low, high);
        std::vector<Product>& listed = scratch.listed;
        std::ranges::sort(listed, {}, [](const Product& product) { return std::pair(product.col, product.value); });
        auto step = steps.begin() + stepCount.fetch_add(std::ssize(listed));
        double sum = 0.0;
        for (Index col = -1; const Product& product : listed) {
            if (std::exchange(col, product.col) != product.col) {
                sum = scratch.sums[col] * m_perUnit;
            }
            const double added = product.value * m_perUnit;
            *step++ = {.value = bitsOf(added * (2.0 * sum + added)), .key = bitsOf(product.value)};
            sum += added;
        }
        bases[row] = takeSquare(scratch);
    });
    steps.resize(stepCount);
    hwy::Sorter()(steps.data(), steps.size(), hwy::SortAscending());

    BoundSteps result{sumOf(bases), {}, {}};
    reserveLarge(result.products, steps.size());
    reserveLarge(result.squares, steps.size());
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
