#include "compute/matrix/analysis/cut.h"

#include "compute/core/errors.h"

#include <fmt/format.h>

#include <cmath>

namespace spamm {

void validate(const Cut& cut)
{
    if (cut.kind == Cut::Kind::Ratio) {
        if (std::isnan(cut.value) || cut.value <= 0.0 || cut.value > 1.0) {
            throw InputError(fmt::format("the ratio must be above 0 and at most 1 (10% is 0.1), not {}", cut.value));
        }
    } else if (cut.kind == Cut::Kind::Error) {
        if (std::isnan(cut.value) || cut.value <= 0.0 || cut.value >= 1.0) {
            throw InputError(fmt::format("the relative error must be above 0 and below 1, not {}", cut.value));
        }
    } else if (!std::isfinite(cut.value) || cut.value < 0.0) {
        throw InputError(fmt::format("the {} must be finite and not negative, but is {}",
                                     cut.kind == Cut::Kind::Threshold ? "threshold" : "maximum error", cut.value));
    }
}

} // namespace spamm
