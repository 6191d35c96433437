#include "compute/lab/widening.h"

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

std::optional<std::string> whyToWiden(const Request& request, const Analysis& analysis,
                                      const std::function<double()>& floorOf)
{
    if (request.namesPrecision || request.problem.precision != Precision::Fp32) {
        return std::nullopt;
    }
    if (underflowWarning(analysis)) {
        return "the product underflows in fp32, so the precision is fp64";
    }
    const std::optional<Cut>& cut = request.cut;
    if (cut && cut->kind == Cut::Kind::MaxError && cut->value < floorOf()) {
        return fmt::format("rounding in fp32 may exceed the maximum error of {:g}, so the precision is fp64",
                           cut->value);
    }
    return std::nullopt;
}

WideEnough prepareWideEnough(Request& request, const Prepare& prepare, const Progress& progress)
{
    const std::shared_ptr<Prepared> prepared = prepare(request.problem);
    const Analysis& analysis = *prepared->analysis();
    const std::optional<std::string> reason =
        whyToWiden(request, analysis, [&] { return estimatedFloor(analysis, progress); });
    if (!reason) {
        return {prepared, std::nullopt};
    }
    request.problem.precision = Precision::Fp64;
    return {prepare(request.problem), reason};
}

} // namespace spamm
