#include "compute/matrix/guards/widening.h"

#include "compute/matrix/guards/tiny_products.h"

#include <fmt/format.h>

#include <limits>

namespace spamm {
double estimatedFloor(const Analysis& analysis, const Progress& progress)
{
    // With every product skipped, the error bound is a bound on the norm of the product.
    const Cut nothing = Cut::threshold(std::numeric_limits<double>::max());
    return unitRoundoff(analysis.problem().precision) *
           analysis.evaluate(nothing, CutMaps::None, progress).summary.errorBound;
}

std::optional<std::string> whyToWiden(const Analysis& analysis, const std::optional<Cut>& cut,
                                      const std::function<double()>& floorOf)
{
    if (analysis.problem().precision != Precision::Fp32) {
        return std::nullopt;
    }
    if (underflowWarning(analysis)) {
        return "the product underflows in fp32, so the precision is fp64";
    }
    if (cut && cut->kind == Cut::Kind::MaxError && cut->value < floorOf()) {
        return fmt::format("rounding in fp32 may exceed the maximum error of {:g}, so the precision is fp64",
                           cut->value);
    }
    return std::nullopt;
}

} // namespace spamm
