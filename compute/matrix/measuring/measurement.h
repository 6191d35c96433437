#pragma once

#include "compute/matrix/analysis/analysis.h"
#include "compute/matrix/measuring/measured_error.h"
#include "compute/matrix/measuring/timing.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spamm {

class LoadedProblem;
class ProductScale;

struct MultiplyOptions {
    double threshold = 0.0;
    double drop = 0.0;
    Measure measure = Measure::Exact;
    bool mapErrors = false; ///< Fills MeasuredError::perTile, where the measure is exact.

    /// Returns C̃, which must then fit. Otherwise one that does not fit is formed and measured in panels.
    bool keepResult = false;

    /// Times the norm maps with the product, and takes the median of several runs after a warm-up.
    bool benchmark = false;

    /// If the last call computed this very product, as the search for a cut does, its result and its time may serve.
    bool mayReuseLast = false;
};

struct ProductOutcome {
    /// Outside a benchmark, its seconds are those of the one run as the host saw it, with its allocations.
    ResultFigures figures;
    Timing timing;                      ///< Of a benchmark.
    Index peakBytes = 0;                ///< The most that the back end held, the reference included.
    std::optional<MeasuredError> error; ///< None for Measure::None.
    SourcePtr result;                   ///< Sparse, and still on the device. Null unless it was to be kept.
};

/// What a speed-up is stated over.
struct DenseTiming {
    std::string name;              ///< Such as "cuBLAS SYRK" or "our own dense product".
    std::optional<double> seconds; ///< None where no dense product fits.
};

/// Throws InputError unless the drop tolerance is finite and not negative.
void validateDrop(double drop);

/// Stage 3: everything that needs the matrices themselves. For one thread at a time; usable again after an exception.
/// A result that overflows the precision is an InputError, never a number.
class Measurement {
public:
    /// Loads A and B onto the analysis' device. Throws MemoryError if they do not fit.
    Measurement(std::shared_ptr<const Analysis> analysis, const Progress& progress);

    ~Measurement();

    const Analysis& analysis() const { return *m_analysis; }

    ProductOutcome multiply(const MultiplyOptions& options, const Progress& progress);

    /// The error that remains with every product valid.
    MeasuredError roundingFloor(const Progress& progress);

    /// As Instruments::skippingErrors.
    std::vector<double> skippingErrors(std::span<const double> thresholds, const Progress& progress);

    /// The faster of the library's dense product and our own, by the median time after a warm-up.
    DenseTiming fastestDense(const Progress& progress);

private:
    struct LastProduct {
        MultiplyOptions options;
        ResultFigures figures;
        Index peakBytes = 0;
    };

    bool canReuse(const LastProduct& last, const MultiplyOptions& options) const;
    ProductOutcome multiplyLoaded(const MultiplyOptions& options, const Progress& progress);
    ResultFigures runOnce(const MultiplyOptions& options, const Progress& progress);
    std::optional<MeasuredError> errorOfLast(const MultiplyOptions& options, const Progress& progress);

    std::shared_ptr<const Analysis> m_analysis;
    std::unique_ptr<const ProductScale> m_scale; ///< Of all that is loaded.
    std::unique_ptr<LoadedProblem> m_loaded;
    std::optional<LastProduct> m_last; ///< Of use only while the device holds its result.
};

} // namespace spamm
