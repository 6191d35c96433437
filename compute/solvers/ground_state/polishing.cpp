#include "compute/solvers/ground_state/polishing.h"

#include <algorithm>
#include <cmath>

namespace spamm {
namespace {

constexpr double strictness = 100.0;

/// For products whose result has rows of unit length. None where the step is left out.
std::optional<ProductOptions> optionsFor(const DeviceResult& density, const Basis& basis, const Stepper& stepper)
{
    const ErrorBudget& budget = stepper.budget();
    const MatrixLayout layout = density.matrix->layout();
    const Precision coarsest = stepper.device().mixedArithmetics(layout.tile).back();
    // In a nearly dependent basis, the rounding of these products would exceed what they correct.
    const bool isSafe =
        1e3 * unitRoundoff(Precision::Fp64) * std::pow(basis.condition(), 2) < budget.goal() && !budget.isFinest();
    // Its matrices are denser, and the check that follows must fit too.
    const Index tileBytes = edgeOf(layout.tile) * edgeOf(layout.tile) * Index{sizeof(double)};
    const auto hasRoom = [&] {
        constexpr Index neverShort = Index{1} << 28;
        const Index bytes = 3 * density.figures.storedTiles * tileBytes / 2;
        return bytes <= neverShort || bytes <= stepper.device().roomForResults(layout.tile);
    };
    if (!budget.promises() || budget.isHeldToFp32() || !isSafe || !hasRoom()) {
        return std::nullopt;
    }
    constexpr double neverFelt = 10'000;
    const auto tiles = static_cast<double>(density.figures.storedTiles);
    const double products = 2.5 * tiles * tiles / static_cast<double>(tilesAlong(layout.rows, layout.tile));
    // No one threshold suits basis functions of very different lengths.
    if (products <= neverFelt || !basis.isEven()) {
        const bool isCheap = products <= std::max(neverFelt, static_cast<double>(stepper.productsOfAttempt()) / 4);
        return isCheap ? std::optional(ProductOptions()) : std::nullopt;
    }
    const bool mayMix = budget.precision() == Precision::Mixed ||
                        (coarsest == Precision::Fp32 && budget.precision() != Precision::Fp64);
    return ProductOptions{.threshold = budget.threshold(1.0 / strictness / stepper.crowding()),
                          .precision = mayMix ? Precision::Mixed : Precision::Fp64,
                          .mayAddMore = true};
}

/// With U = 2·D·S − I and R = D − D·S·D, the step is D + U·R. R is small, so that product skips nearly all.
///
/// An error reaches the energy through its inner product with F or with D·F. Those have decayed where U and the result
/// are small, so these two drop their tiles as any step of this weight does.
DeviceResult stepFrom(const DeviceResult& density, const DeviceMatrix* overlap, const ProductOptions& ofUnitRows,
                      double weight, const Stepper& stepper)
{
    const Device& device = stepper.device();
    const Progress progress = stepper.progress();
    const DeviceMatrix* d = density.matrix.get();
    const double asAnyStep = std::max(1.0, strictness * weight);
    const auto kept = [](Combination sum, const ProductOptions& by, double looseness = 1.0) {
        sum.drop = looseness * by.threshold;
        sum.mixedThreshold = by.precision == Precision::Mixed ? std::optional(by.threshold) : std::nullopt;
        sum.isSymmetric = by.upperTriangle;
        return sum;
    };
    ProductOptions options = ofUnitRows;
    options.threshold *= density.figures.norm / std::sqrt(static_cast<double>(stepper.size()));
    options.upperTriangle = true;
    DeviceResult u;
    DeviceResult work;
    DeviceResult result;
    Combination plusD{.first = {}, .second = {d}};
    if (overlap) {
        device.multiplyAdd(*d, *overlap, ofUnitRows,
                           kept({.first = {nullptr, 2.0}, .identity = -1.0}, ofUnitRows, asAnyStep), work, u, progress);
        device.multiplyAdd(*u.matrix, *d, options, kept({.first = {nullptr, -0.5}, .second = {d, 0.5}}, options), work,
                           result, progress);
    } else {
        // D is (U + I)/2, so it needs no copy in fp64.
        device.combine(kept({.first = {d, 2.0}, .identity = -1.0}, options), u, progress);
        ProductOptions ofSquare = options;
        ofSquare.threshold *= 2;
        device.multiplyAdd(*u.matrix, *u.matrix, ofSquare, kept({.first = {nullptr, -0.25}, .identity = 0.25}, options),
                           work, result, progress);
        plusD = {.first = {}, .second = {u.matrix.get(), 0.5}, .identity = 0.5};
    }
    device.multiplyAdd(*u.matrix, *result.matrix, options, kept(plusD, options, asAnyStep), work, result, progress);
    return result;
}

} // namespace

DeviceResult polished(DeviceResult density, double weight, const Basis& basis, const Stepper& stepper)
{
    const std::optional<ProductOptions> options = optionsFor(density, basis, stepper);
    if (!options) {
        return density;
    }
    try {
        if (basis.overlap() != nullptr && density.matrix->layout().precision != Precision::Fp64) {
            DeviceResult wide;
            stepper.device().combine({.first = {density.matrix.get()}}, wide, stepper.progress());
            density = std::move(wide);
        }
        return stepFrom(density, basis.overlap(), *options, weight, stepper);
    } catch (const MemoryError&) {
        return density;
    }
}

} // namespace spamm
