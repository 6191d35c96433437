#pragma once

#include "compute/cpu/cpu_device.h"
#include "compute/io/open_source.h"
#include "tests/support/eigenproblems.h"
#include "tests/support/tile_comparison.h"

#include <gmock/gmock.h>

namespace spamm::test {

class Iterations : public testing::Test {
protected:
    IterationOutcome density(const Matrix& fock, const Matrix* overlap, Index occupied, const Aim& aim,
                             const Progress& progress = {}) const
    {
        return densityMatrix(*device,
                             {loaded(*device, fock, tile),
                              overlap ? std::optional(loaded(*device, *overlap, tile)) : std::nullopt,
                              Filling::lowest(occupied)},
                             aim, watcher, progress);
    }

    IterationOutcome root(const Matrix& overlap, const Aim& aim) const
    {
        return inverseRoot(*device, loaded(*device, overlap, tile), aim, watcher, {});
    }

    /// Returns the true error. The eigensolver itself is only good to about 1e-15 times the condition number.
    static double expectPromise(IterationOutcome& outcome, const Matrix& exact, double aim, double condition = 100.0)
    {
        const double error = relativeDistance(resultOf(std::move(outcome.result)), exact);
        EXPECT_LE(error, aim);
        EXPECT_LE(outcome.errorEstimate, aim);
        EXPECT_GE(outcome.errorEstimate, error < 1e-15 * condition ? 0.0 : error);
        return error;
    }

    DevicePtr device = makeCpuDevice();
    TileSize tile = TileSize::T16;
    StepWatcher watcher;
};

inline Matrix water(const std::string& matrix)
{
    return readAll(*openSource("water:cells=4x1x1,matrix=" + matrix, {}, {}).source);
}

/// A chain whose bonds alternate by this share, which opens a gap of that share of the spectrum at half filling.
inline Matrix chain(Index size, double alternation, bool isRing = false)
{
    Matrix matrix(size, size);
    for (Index site = 0; site < (isRing ? size : size - 1); ++site) {
        matrix(site, (site + 1) % size) = matrix((site + 1) % size, site) =
            -1.0 - (site % 2 == 0 ? 1 : -1) * alternation;
    }
    return matrix;
}

inline Matrix shifted(Matrix matrix, double by)
{
    for (Index row = 0; row < matrix.rows(); ++row) {
        matrix(row, row) += by;
    }
    return matrix;
}

inline auto isRefusedWith(const std::string& text)
{
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

} // namespace spamm::test
