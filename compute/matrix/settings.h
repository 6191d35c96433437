#pragma once

#include "compute/io/report/report.h"
#include "compute/matrix/analysis/cut.h"
#include "compute/matrix/matrix.h"
#include "compute/matrix/measuring/measured_error.h"

namespace spamm::engine {

/// How a call is to work. What is unset follows its first matrix.
struct Settings {
    DevicePtr device;
    Cut cut = Cut::threshold(0.0);
    std::optional<TileSize> tile = std::nullopt;
    std::optional<Precision> precision = std::nullopt;

    /// By default it reorders where a result to an error is asked for, and that pays.
    std::optional<bool> reorder = std::nullopt;

    // Of a product.
    Measuring measuring = {.measure = Measure::None};
    bool symmetric = false;
    bool needsReport = true; ///< Finding the bound for it takes longer than a small product.

    TileSize tileFor(const Matrix& first) const
    {
        return tile.value_or(first.isKept() ? first.resident()->tiles().layout().tile : TileSize::T32);
    }
};

struct Answer {
    Matrix matrix; ///< Kept, if the first matrix was.
    Report report = {};
    std::optional<Matrix> energyDensity = std::nullopt; ///< Beside a density matrix, where it was asked for.

    /// Of a density matrix's F and S: each norm, and that plus a random sum of the entries. A later call in which these
    /// differ by more than rounding has not seen the same matrices.
    std::vector<double> fingerprint = {};
};

/// A GPU that is named must be used. Otherwise Auto takes the device on which the first matrix lies, and else the
/// calling thread's current GPU if that works. Throws DeviceError where the back end must be a GPU that cannot run.
DevicePtr deviceFor(BackendChoice backend, std::optional<int> gpu, const Matrix* first = nullptr);

enum class Work { Product, Iteration };

/// The two matrices of a call, which may be one, in the order in which it works on them.
std::pair<Matrix, Matrix> inWorkingOrder(const Matrix& a, const Matrix& b, const Settings& settings, Work work,
                                         const Progress& progress);

} // namespace spamm::engine
