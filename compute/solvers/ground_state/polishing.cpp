#include "compute/solvers/ground_state/polishing.h"

namespace spamm {
namespace {

bool isCheap(const DeviceResult& density, const Stepper& stepper)
{
    constexpr double neverFelt = 10'000;
    const MatrixLayout layout = density.matrix->layout();
    const auto tiles = static_cast<double>(density.figures.storedTiles);
    const double products = 2.5 * tiles * tiles / static_cast<double>(tilesAlong(layout.rows, layout.tile));
    const bool usesFp16 = stepper.budget().precision() == Precision::Mixed &&
                          stepper.device().mixedArithmetics(layout.tile).back() == Precision::Fp16;
    return products <= (usesFp16 ? 0.0 : std::max(neverFelt, static_cast<double>(stepper.productsOfAttempt()) / 4));
}

} // namespace

DeviceResult polishedIfCheap(DeviceResult density, const DeviceMatrix* overlap, double condition,
                             const Stepper& stepper)
{
    const ErrorBudget& budget = stepper.budget();
    // In a nearly dependent basis, the rounding of these products would exceed what they correct.
    const bool isSafe =
        1e3 * unitRoundoff(Precision::Fp64) * condition * condition < budget.goal() && !budget.isFinest();
    if (!budget.promises() || budget.isHeldToFp32() || !isSafe || !isCheap(density, stepper)) {
        return density;
    }
    const Device& device = stepper.device();
    const Progress progress = stepper.progress();
    DeviceResult wide;
    DeviceResult timesOverlap;
    DeviceResult square;
    DeviceResult work;
    DeviceResult polished;
    device.combine({.first = {density.matrix.get()}}, wide, progress);
    if (overlap) {
        device.multiply(*wide.matrix, *overlap, {}, timesOverlap, progress);
    }
    const DeviceMatrix& left = overlap ? *timesOverlap.matrix : *wide.matrix;
    device.multiplyAdd(left, *wide.matrix, {.upperTriangle = true}, {.first = {}, .isSymmetric = true}, work, square,
                       progress);
    device.multiplyAdd(left, *square.matrix, {.upperTriangle = true},
                       {.first = {nullptr, -2.0}, .second = {square.matrix.get(), 3.0}, .isSymmetric = true}, work,
                       polished, progress);
    return polished;
}

} // namespace spamm
