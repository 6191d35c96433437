#pragma once

#include "compute/core/grid.h"
#include "compute/core/progress.h"
#include "compute/matrix/problem.h"

#include <span>
#include <vector>

namespace spamm {

/// The square of the error bound as a function of the largest skipped product, over a stretch of products.
struct BoundSteps {
    double base = 0.0;            ///< With every product up to the start of the stretch skipped.
    std::vector<double> products; ///< Those within it, ascending and distinct.
    std::vector<double> squares;  ///< With each of those skipped as well.
};

/// Sums the skipped products of each tile of C, one tile row at a time. Bounds are given in a unit, so that their
/// squares stay in range where they are near it. For one calling thread.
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
        std::int32_t col = 0;
    };

    /// Adds the products up to `low` to the sums, and lists those between it and `high`.
    std::vector<Product> addRow(Index row, double low, double high, std::span<double> sums) const;

    /// Of the sums that the row has touched, which are cleared.
    double takeSquare(Index row, std::span<double> sums) const;

    const SparseGrid<double>& m_a;
    const SparseGrid<double>& m_b;
    double m_perUnit;
    Grid<double> m_sums; ///< For each thread and tile column; zero between rows.
};

} // namespace spamm
