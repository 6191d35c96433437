#pragma once

#include "compute/matrix/problem.h"

#include <cstdint>

namespace spamm::test {

using Matrix = Grid<double>;

/// Random entries of both signs that shrink by e^−rate from the diagonal to the far corners. They use all the bits of
/// a double, so every precision has to round them.
Matrix decaying(Index rows, Index cols, double rate, std::uint64_t seed);

Matrix scaled(Matrix matrix, double factor);

SourcePtr sourceOf(Matrix matrix);
SourcePtr generated(std::string_view spec);

Problem problemOf(Matrix a, Matrix b, TileSize tile = TileSize::T32, Precision precision = Precision::Fp32);

} // namespace spamm::test
