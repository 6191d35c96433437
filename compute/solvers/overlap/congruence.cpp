#include "compute/solvers/overlap/congruence.h"

namespace spamm {

DeviceResult inOneGo(Stepper& stepper, const DeviceMatrix& middle, const Congruence& by)
{
    DeviceResult result;
    stepper.take({by.firstKind, &middle, by.right, by.firstWeight}, result);
    stepper.take({by.secondKind, by.transposed, result.matrix.get(), by.secondWeight, true}, result);
    return result;
}

std::vector<DeviceResult> panelsOf(Stepper& stepper, const DeviceMatrix& middle, const Congruence& by)
{
    constexpr Index count = 8;
    const Index height = roundUp(ceilDiv(stepper.size(), count), panelUnit);
    std::vector<DeviceResult> panels;
    DeviceResult half;
    for (Index first = 0; first < stepper.size(); first += height) {
        const Interval rows{first, std::min(height, stepper.size() - first)};
        stepper.take(
            {.kind = by.firstKind, .left = by.transposed, .right = &middle, .weight = by.firstWeight, .panel = rows},
            half);
        stepper.take({.kind = by.secondKind,
                      .left = half.matrix.get(),
                      .right = by.right,
                      .weight = by.secondWeight,
                      .isSymmetric = true,
                      .panel = rows},
                     panels.emplace_back());
    }
    return panels;
}

DeviceResult sumOfPanels(const Stepper& stepper, std::vector<DeviceResult> panels, double weight)
{
    for (; panels.size() > 1; panels.pop_back()) {
        DeviceResult& before = panels[panels.size() - 2];
        DeviceResult sum;
        stepper.combine({.first = {before.matrix.get()}, .second = {panels.back().matrix.get()}, .isSymmetric = true},
                        weight, sum);
        before = std::move(sum);
    }
    return std::move(panels.front());
}

} // namespace spamm
