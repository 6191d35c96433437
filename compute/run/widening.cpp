#include "compute/run/widening.h"

#include "compute/studies/tiny_products.h"

#include <fmt/format.h>

#include <limits>

namespace spamm {
namespace {

std::optional<std::string> whyFp32FallsShort(const Request& request, const Analysis& analysis, const Progress& progress)
{
    if (underflowWarning(analysis)) {
        return "the product underflows in fp32";
    }
    const std::optional<Cut>& cut = request.cut;
    if (cut && cut->kind == Cut::Kind::MaxError && cut->value < estimatedFloor(analysis, progress)) {
        return fmt::format("rounding in fp32 may exceed the maximum error of {:g}", cut->value);
    }
    return std::nullopt;
}

} // namespace

double estimatedFloor(const Analysis& analysis, const Progress& progress)
{
    // With every product skipped, the error bound is a bound on the norm of the product.
    const Cut nothing = Cut::threshold(std::numeric_limits<double>::max());
    return unitRoundoff(analysis.problem().precision) *
           analysis.evaluate(nothing, CutMaps::None, progress).summary.errorBound;
}

WideEnough prepareWideEnough(Request& request, const Prepare& prepare, const Progress& progress)
{
    const std::shared_ptr<Prepared> prepared = prepare(request.problem);
    const bool mayWiden = !request.namesPrecision && request.problem.precision == Precision::Fp32;
    const std::optional<std::string> reason =
        mayWiden ? whyFp32FallsShort(request, *prepared->analysis(), progress) : std::nullopt;
    if (!reason) {
        return {prepared, std::nullopt};
    }
    request.problem.precision = Precision::Fp64;
    return {prepare(request.problem), *reason + ", so the precision is fp64"};
}

} // namespace spamm
