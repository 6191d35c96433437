#include "compute/matrix/product_report.h"

#include "compute/matrix/analysis/arithmetic_bands.h"
#include "compute/matrix/guards/tiny_products.h"
#include "compute/matrix/guards/widening.h"

#include <fmt/format.h>

namespace spamm {
namespace {

/// In what the cut leaves open: the bound for a ratio, the work for a maximum error, and both for a threshold.
bool isBetter(const CutSummary& one, const CutSummary& other, Cut::Kind kind)
{
    const bool lessError = one.errorBound < other.errorBound;
    const bool lessWork = one.validProducts < other.validProducts;
    switch (kind) {
    case Cut::Kind::Ratio: return lessError;
    case Cut::Kind::MaxError: return lessWork;
    case Cut::Kind::Error:
    case Cut::Kind::Threshold: break;
    }
    return (lessError || lessWork) && one.errorBound <= other.errorBound && one.validProducts <= other.validProducts;
}

} // namespace

void reportArithmetics(const ProductCounts& products, std::span<const Precision> arithmetics, double threshold,
                       Report& report)
{
    Table table("arithmetics",
                {{"arithmetic", "arithmetic"}, {"from", "norm products from"}, {"products", "products"}});
    for (const ArithmeticBand& band : arithmeticBands(products, arithmetics, threshold)) {
        table.add({std::string(nameOf(band.arithmetic)), band.from, band.products});
    }
    report.tables.push_back(std::move(table));
}

void reportSummary(const Cut& cut, const CutSummary& summary, Report& report)
{
    if (cut.kind == Cut::Kind::Ratio) {
        report.add({{"target_ratio", "target ratio", cut.value, Unit::Percent}});
    } else if (cut.kind == Cut::Kind::MaxError) {
        report.add({{"max_error", "maximum skipping error", cut.value}});
    } else if (cut.kind == Cut::Kind::Error) {
        report.add({{"error_aim", "aim for the relative error", cut.value}});
    }
    report.add({{"threshold", "threshold", summary.threshold},
                {"valid_products", "valid products", summary.validProducts},
                {"valid_ratio", "valid ratio", summary.validRatio, Unit::Percent},
                {"error_bound", "skipping-error bound", summary.errorBound}});
}

void reportFlushed(Precision precision, const MatrixSource& a, Index ofA, const MatrixSource& b, Index ofB,
                   Report& report)
{
    report.add({{"flushed_a", "", ofA}, {"flushed_b", "", ofB}});
    if (ofA > 0) {
        report.warnings.push_back(flushWarning(precision, ofA, a.name()));
    }
    if (ofB > 0 && &b != &a) {
        report.warnings.push_back(flushWarning(precision, ofB, b.name()));
    }
}

void reportProblem(const Analysis& analysis, const std::string& device, Report& report)
{
    const Problem& problem = analysis.problem();
    const Shape shape = problem.shape();
    report.add({{"a", "A", problem.a->name()},
                {"b", "B", problem.b->name()},
                {"m", "rows of A (m)", shape.m},
                {"k", "columns of A (k)", shape.k},
                {"n", "columns of B (n)", shape.n},
                {"tile", "tile", edgeOf(problem.tile)},
                {"precision", "precision", std::string(nameOf(problem.precision))},
                {"symmetric", problem.symmetric ? "one triangle" : "", problem.symmetric},
                {"backend", "back end", std::string(nameOf(analysis.device().kind()))},
                {"device", "device", device}});
    reportFlushed(problem.precision, *problem.a, analysis.maps().a->flushedEntries, *problem.b,
                  analysis.maps().b->flushedEntries, report);
    report.add({{"total_products", "tile products", analysis.products().total()},
                {"nonzero_ratio", "non-zero ratio", analysis.nonzeroRatio(), Unit::Percent}});
    if (const std::optional<std::string> warning = underflowWarning(analysis)) {
        report.warnings.push_back(*warning);
    }
}

Evaluation reportCut(PreparedProduct& prepared, const Cut& cut, const Measuring& measuring, CutMaps wanted,
                     Report& report, const Progress& progress, const std::optional<Cut>& known)
{
    const bool mustSearch = !known && cut.needsMatrices();
    Evaluation evaluation = prepared.evaluate(
        mustSearch ? Cut::threshold(prepared.thresholdFor(cut, measuring, progress)) : known.value_or(cut), wanted,
        progress);
    reportSummary(cut, evaluation.summary, report);
    if (const Analysis& analysis = *prepared.analysis(); analysis.problem().precision == Precision::Mixed) {
        reportArithmetics(analysis.products(), analysis.device().mixedArithmetics(analysis.problem().tile),
                          evaluation.summary.threshold, report);
    }
    if (prepared.reordering()) {
        report.add({orderField(prepared.reordering()->changesOrder())});
    }
    if (const std::optional<CutSummary>& given = evaluation.inGivenOrder) {
        report.add({{"given_valid_ratio", "valid ratio, given order", given->validRatio, Unit::Percent},
                    {"given_error_bound", "bound, given order", given->errorBound}});
        if (isBetter(*given, evaluation.summary, cut.kind)) {
            report.notes.emplace_back(
                "the new order is better over the whole range of ratios, but at this cut the given "
                "one is; leave out --reorder to use it");
        }
    }
    return evaluation;
}

void reportOutcome(const ProductOutcome& outcome, const Measuring& measuring, Report& report)
{
    const ResultFigures& figures = outcome.figures;
    report.add({{"measure", "measure", std::string(nameOf(measuring.measure))}});
    report.add(errorFields(outcome.error));
    report.add({{"norm_approx", "norm of result", outcome.error ? outcome.error->normApprox : figures.norm},
                {"drop", "drop tolerance", measuring.drop},
                {"drop_error", "drop error", figures.dropError},
                {"stored_tiles", "stored tiles of result", figures.storedTiles},
                {"arithmetic", "arithmetic", figures.arithmetic},
                {"seconds", "time of product", figures.seconds, Unit::Seconds},
                {"peak_bytes", "peak memory", outcome.peakBytes, Unit::Bytes}});
}

ProductOutcome reportProduct(PreparedProduct& prepared, const Cut& cut, MultiplyOptions options, Report& report,
                             const Progress& progress)
{
    options.mayReuseLast = true;
    ProductOutcome outcome = prepared.measurement(progress).multiply(options, progress);
    reportOutcome(outcome, {options.drop, options.measure}, report);
    if (!outcome.error) {
        warnIfBelowEstimatedFloor(*prepared.analysis(), cut, report, progress);
        return outcome;
    }
    warnIfAboveMaximum(*outcome.error, outcome.figures.dropError, prepared, cut, report, progress);
    // The search goes by probes, whose margin leaves this all but impossible.
    if (cut.kind == Cut::Kind::Error && outcome.error->relative > cut.value) {
        report.warnings.push_back(fmt::format("the error is above --error {:g}; ask for a smaller one", cut.value));
    }
    return outcome;
}

Field orderField(bool isChanged)
{
    return {"order", "order", std::string(isChanged ? "reordered" : "given")};
}

Fields errorFields(const std::optional<MeasuredError>& error)
{
    const MeasuredError unmeasured;
    const MeasuredError& known = error ? *error : unmeasured;
    const EntryErrors entries = known.entries.value_or(EntryErrors{});
    const bool isExact = known.entries.has_value();
    const std::string mark = isExact ? "" : " (estimate)";
    const auto field = [](bool exists, const char* key, const std::string& label, std::optional<double> figure) {
        return exists ? Field{key, label, figure} : Field{key, "", std::nullopt};
    };
    return {field(error.has_value(), "error_frobenius", "error, Frobenius" + mark, known.frobenius),
            field(error.has_value(), "error_relative", "error, relative" + mark, known.relative),
            field(isExact, "error_max", "error, largest", entries.max),
            field(isExact, "error_sum", "error, sum", entries.sum),
            field(isExact, "error_mean", "error, mean", entries.mean),
            field(error.has_value(), "norm_exact", "norm of exact product" + mark, known.normExact)};
}

void warnIfBelowEstimatedFloor(const Analysis& analysis, const Cut& cut, Report& report, const Progress& progress)
{
    if (cut.kind != Cut::Kind::MaxError) {
        return;
    }
    if (const double floor = estimatedFloor(analysis, progress); cut.value < floor) {
        report.warnings.push_back(
            fmt::format("--max-error {:g} limits the skipping error only, and may be below the rounding floor of {}, "
                        "which can reach {:.1g} here; a measured product shows it",
                        cut.value, nameOf(analysis.problem().precision), floor));
    }
}

void warnIfAboveMaximum(const MeasuredError& error, double dropError, PreparedProduct& prepared, const Cut& cut,
                        Report& report, const Progress& progress)
{
    if (cut.kind != Cut::Kind::MaxError || error.frobenius <= cut.value) {
        return;
    }
    const double floor = prepared.roundingFloor(error.entries ? Measure::Exact : Measure::Probe, progress);
    if (cut.value < floor) {
        report.warnings.push_back(fmt::format("--max-error {:g} limits the skipping error only, and is below the "
                                              "rounding floor of {}, which is {:.3g} here",
                                              cut.value, nameOf(prepared.analysis()->problem().precision), floor));
    } else {
        report.warnings.push_back(
            fmt::format("the {} error is above --max-error {:g}, which limits the skipping error only; the rounding "
                        "floor of {:.3g} adds to it{}",
                        error.entries ? "measured" : "estimated", cut.value, floor,
                        dropError > 0.0 ? fmt::format(", and so does the drop error of {:.3g}", dropError) : ""));
    }
}

} // namespace spamm
