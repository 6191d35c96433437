#pragma once

#include "compute/core/progress.h"
#include "compute/device/problem.h"

#include <span>
#include <vector>

namespace spamm {

/// The square of the error bound as a function of the largest skipped product, over a stretch of products.
struct BoundSteps {
    double base = 0.0;            ///< With every product up to the start of the stretch skipped.
    std::vector<double> products; ///< Those within it, ascending and distinct.
    std::vector<double> squares;  ///< With each of those skipped as well.
};

/// Sums the skipped products of each tile of C, one tile row at a time, without visiting the valid ones. Bounds are
/// given in a unit, so that their squares stay in range where they are near it. For one calling thread.
class SkippedSums {
public:
    SkippedSums(const NormMaps& maps, double unit);

    /// The share of these tile rows in the squared bound, with every product up to `skipped` left out.
    double squareOf(std::span<const Index> rows, double skipped, const Progress& progress);

    /// For the products strictly between `low` and `high`, of which there are at most `most`, in one pass.
    BoundSteps stepsBetween(double low, double high, Index most, const Progress& progress);

private:
    struct Product {
        double value = 0.0;
        Index col = 0;
    };

    /// A norm has 24 significant bits, which leaves room for its column below them. As integers, these sort by norm.
    using PlacedNorm = std::uint64_t;

    /// One thread's work on a row.
    struct alignas(64) Scratch {
        std::vector<double> sums;                       ///< For each tile column; zero between rows.
        std::vector<std::span<const PlacedNorm>> added; ///< The norms of b whose products are in them.
        std::vector<Product> listed;
    };

    /// Adds the products up to `low` to the thread's sums, and lists those between it and `high`.
    Scratch& addRow(Index row, double low, double high);

    /// Of the sums, which are cleared.
    double takeSquare(Scratch& scratch) const;

    std::span<const PlacedNorm> rowOfB(Index l) const;

    const SparseGrid<double>& m_a;
    const SparseGrid<double>& m_b;
    double m_perUnit;
    UnfilledVector<PlacedNorm> m_ascendingB; ///< Each row sorted, so that its skipped products come first.
    std::vector<Scratch> m_scratch;
};

} // namespace spamm
