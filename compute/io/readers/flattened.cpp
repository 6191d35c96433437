#include "compute/io/readers/flattened.h"

#include "compute/sources/dense_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace spamm {

OpenedSource readFlattened(const Input& input, Index n, std::span<const double> values, std::vector<std::string> notes)
{
    // A program that computes both triangles and prints every digit leaves them this far apart.
    constexpr double roundingNoise = 1e-12;
    const auto [least, most] = std::ranges::minmax(values);
    const double tolerance = roundingNoise * std::max(-least, most);
    Grid<double> matrix(n, n, std::vector(values.begin(), values.end()));
    for (Index i = 0; i < n; ++i) {
        input.progress().throwIfStopped();
        for (Index j = 0; j < i; ++j) {
            if (std::abs(matrix(i, j) - matrix(j, i)) > tolerance) {
                input.fail(fmt::format("this looks like the size {} and then the values of a matrix, which may go by "
                                       "rows or by columns, and which is not symmetric: elements ({}, {}) and ({}, {}) "
                                       "differ; save a line for each row, or give --format table for a single column",
                                       n, i + 1, j + 1, j + 1, i + 1));
            }
        }
    }
    notes.push_back(input.message(fmt::format("read as the size {} and then the values of a symmetric matrix", n)));
    return {std::make_shared<DenseSource>(input.name(), std::move(matrix)), std::move(notes)};
}

} // namespace spamm
