#pragma once

#include "compute/matrix/measuring/measurement.h"

namespace spamm {

struct ErrorAim {
    double relative = 0.0;
    double drop = 0.0;

    bool operator==(const ErrorAim&) const = default;
};

/// Computes the product at one threshold, with the error that is to meet the aim.
using MeasureAt = std::function<ProductOutcome(double threshold, const Progress& progress)>;

/// No cut reaches the aim in this precision, or with this drop tolerance.
class AimOutOfReach : public InputError {
public:
    using InputError::InputError;
};

/// The threshold at which the norm maps expect this relative error. It is good for comparing settings, and as a start.
double guessedThreshold(const ProductCounts& products, double relativeError);

/// Exact for small products, since that costs next to nothing and their few cuts lie far apart.
Measure measureForSearch(const ProductCounts& products, TileSize tile);

/// A threshold whose measured relative error, with rounding and dropping, is at most the aim, and above a third of it
/// wherever a cut gives that. It usually takes one cheap product and one at the threshold that it returns.
/// Throws AimOutOfReach, naming the remedy. Without `measureAt`, the error is that of the product itself.
double thresholdForError(Measurement& measurement, const ErrorAim& aim, const Progress& progress,
                         const MeasureAt& measureAt = {});

/// All that this search needs of a product.
struct AimedProduct {
    const ProductCounts& products;
    Precision precision;
    std::function<double(double threshold)> boundAt; ///< On the skipping error.
    MeasureAt measureAt;
};

double thresholdForError(const AimedProduct& product, const ErrorAim& aim, const Progress& progress);

} // namespace spamm
