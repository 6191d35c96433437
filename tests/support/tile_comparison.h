#pragma once

#include "compute/matrix/device.h"
#include "tests/support/reference.h"

#include <gtest/gtest.h>

#include <ostream>

namespace spamm {

/// How GoogleTest shows a grid.
template <typename T>
std::ostream& operator<<(std::ostream& out, const Grid<T>& grid)
{
    return out << grid.rows() << "×" << grid.cols() << ' ' << testing::PrintToString(grid.cells());
}

namespace test {

/// The last result, read through a stride wider than its rows.
Matrix resultOf(const Multiplier& multiplier, const Shape& shape);

/// Whether every tile of the result is the sum of its valid products, up to the rounding of that tile alone.
/// One global figure would hide wrong small tiles.
testing::AssertionResult isSumOfValidProducts(const Matrix& result, const Reference& reference, double threshold,
                                              const Epilogue& epilogue = {});

} // namespace test
} // namespace spamm
