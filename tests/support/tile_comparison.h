#pragma once

#include "compute/device/device.h"
#include "tests/support/reference.h"

#include <gtest/gtest.h>

#include <optional>
#include <ostream>

namespace spamm {

/// How GoogleTest shows a grid.
template <typename T>
std::ostream& operator<<(std::ostream& out, const Grid<T>& grid)
{
    return out << grid.rows() << "×" << grid.cols() << ' ' << testing::PrintToString(grid.cells());
}

template <typename T>
std::ostream& operator<<(std::ostream& out, const SparseGrid<T>& grid)
{
    return out << grid.rows() << "×" << grid.cols() << " with starts " << testing::PrintToString(grid.starts())
               << ", columns " << testing::PrintToString(grid.columns()) << " and values "
               << testing::PrintToString(grid.values());
}

namespace test {

/// The entries, read through a stride wider than the rows.
Matrix resultOf(DeviceResult product);

/// Whether every tile of the result is the sum of its valid products, up to the rounding of that tile alone.
/// One global figure would hide wrong small tiles.
testing::AssertionResult isSumOfValidProducts(const Matrix& result, const Reference& reference, double threshold);

} // namespace test
} // namespace spamm
