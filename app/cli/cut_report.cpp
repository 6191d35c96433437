#include "app/cli/cut_report.h"

#include "app/cli/product_options.h"
#include "compute/run/result_csv.h"

#include <fmt/core.h>

#include <limits>

namespace spamm::cli {
namespace {

double unitRoundoff(Precision precision)
{
    switch (precision) {
    case Precision::Fp64: return 0x1p-53;
    case Precision::Fp32: return 0x1p-24;
    case Precision::Bf16: return 0x1p-8;
    case Precision::Fp16:
    case Precision::Tf32: break;
    }
    return 0x1p-11;
}

} // namespace

void CutOptions::addTo(Syntax& syntax)
{
    addCutOptions(syntax, m_cut);
    addPathOption(syntax, "--workload", m_workload, "Write the valid products of each tile of C, as CSV");
    addPathOption(syntax, "--norms-a", m_normsA, "Write the tile norms of A, as CSV");
    addPathOption(syntax, "--norms-b", m_normsB, "Write the tile norms of B, as CSV");
    syntax.footer += "Give one of --ratio, --threshold and --max-error.";
}

Cut CutOptions::cut() const
{
    if (!m_cut) {
        throw InputError("say how much to keep, with --ratio R, --threshold TAU or --max-error EPS");
    }
    return *m_cut;
}

CutResult CutOptions::evaluate(const Analysis& analysis, Report& report, Console& console) const
{
    const Cut chosen = cut();
    CutResult result = analysis.evaluate(chosen, console.progress());
    if (m_workload) {
        writeMapCsv(*m_workload, result.maps.workload);
    }
    if (m_normsA) {
        writeMapCsv(*m_normsA, analysis.maps().a->norms);
    }
    if (m_normsB) {
        writeMapCsv(*m_normsB, analysis.maps().b->norms);
    }
    report.add(problemFields(analysis));
    if (chosen.kind == Cut::Kind::Ratio) {
        report.add({{"target_ratio", "target ratio", chosen.value, Unit::Percent}});
    } else if (chosen.kind == Cut::Kind::MaxError) {
        report.add({{"max_error", "maximum skipping error", chosen.value}});
    }
    report.add(cutFields(result.summary));
    return result;
}

Fields cutFields(const CutSummary& summary)
{
    return {{"threshold", "threshold", summary.threshold},
            {"valid_products", "valid products", summary.validProducts},
            {"valid_ratio", "valid ratio", summary.validRatio, Unit::Percent},
            {"error_bound", "skipping-error bound", summary.errorBound}};
}

Fields errorFields(const MeasuredError& error)
{
    return {{"error_frobenius", "error, Frobenius", error.frobenius},
            {"error_relative", "error, relative", error.relative},
            {"error_max", "error, largest", error.max},
            {"error_sum", "error, sum", error.sum},
            {"error_mean", "error, mean", error.mean},
            {"norm_exact", "norm of exact product", error.normExact},
            {"norm_approx", "norm of result", error.normApprox}};
}

void warnIfBelowEstimatedFloor(const Cut& cut, const Analysis& analysis, Console& console)
{
    if (cut.kind != Cut::Kind::MaxError) {
        return;
    }
    // With every product skipped, the error bound is a bound on the norm of the product.
    const Cut nothing = Cut::threshold(std::numeric_limits<double>::max());
    const Precision precision = analysis.problem().precision;
    const double floor = unitRoundoff(precision) * analysis.evaluate(nothing, console.progress()).summary.errorBound;
    if (cut.value < floor) {
        console.warn(fmt::format("--max-error {:g} limits the skipping error only, and may be below the rounding floor "
                                 "of {}, which can reach {:.1g} here; 'spamm multiply' measures it",
                                 cut.value, nameOf(precision), floor));
    }
}

void warnIfBelowMeasuredFloor(const Cut& cut, const MeasuredError& error, Measurement& measurement, Console& console)
{
    if (cut.kind != Cut::Kind::MaxError || error.frobenius <= cut.value) {
        return;
    }
    const double floor = measurement.roundingFloor(console.progress()).frobenius;
    if (cut.value < floor) {
        console.warn(fmt::format("--max-error {:g} limits the skipping error only, and is below the rounding floor of "
                                 "{}, which is {:.3g} here",
                                 cut.value, nameOf(measurement.analysis().problem().precision), floor));
    } else {
        console.warn(fmt::format("the measured error is above --max-error {:g}, which limits the skipping error only; "
                                 "the rounding floor of {:.3g} adds to it",
                                 cut.value, floor));
    }
}

} // namespace spamm::cli
